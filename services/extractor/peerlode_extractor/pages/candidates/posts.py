"""Position and affiliation: the person's own, and today's."""

import re
from collections.abc import Iterator
from functools import lru_cache

from peerlode_extractor.pages.candidates.candidate import Candidate, declared, place_of
from peerlode_extractor.pages.lexicon import WORDS
from peerlode_extractor.pages.mentions import Mention
from peerlode_extractor.pages.names import letters_of
from peerlode_extractor.pages.reading import Reading, Span
from peerlode_extractor.pages.sections import ELSEWHERE
from peerlode_extractor.pages.tagging import Tagged

_SELF = {"i", "i'm", "he", "she", "my", "his", "her", "he's", "she's"}
_RANKS = {
    "faculty": r"professor|professeur|profesor|lecturer|教授|^reader|instructor|hoogleraar",
    "research": (
        r"researcher|scientist|engineer|post-?doc|research (?:fellow|associate|staff)|technical staff|economist"
    ),
    "student": r"student|candidate|do[ck]toran|undergrad",
    "office": r"director|dean|chair|head|president|manager|founder|cto|ceo|lead",
}
_CUE_SCORES = {
    "present": 1.0,
    "arrival": 0.2,
    "past": -2.0,
    "earned": -1.5,
    "others": -2.0,
    "honour": -1.0,
    "seeking": -2.5,
    "future": -0.7,
}
_ACADEMY = re.compile(r"\b(?:american|national|royal) academy|american college of")  # they elect, and do not employ
_MOST_JOBS = 40


def candidates(tagged: Tagged) -> Iterator[Candidate]:
    reading = tagged.reading
    dates: dict[int, list[Mention]] = {}
    for mention in tagged.mentions:
        if mention.kind == "date":
            dates.setdefault(reading.line_at[mention.span.start], []).append(mention)
    jobs = [Span(*match.span()) for match in re.finditer("J", reading.codes)]
    jobs = [span for span in jobs if not _is_honour(reading, span) and not reading.is_about_another(span.start)]
    jobs = sorted(jobs, key=lambda span: reading.section(span.start) in ELSEWHERE)[:_MOST_JOBS]
    jobs += [span for span in tagged.spans("position") if "J" not in reading.codes[span.start : span.end]]
    positions = [_position(tagged, span, dates) for span in jobs if reading.tokens[span.start].word != "prof"]
    yield from positions
    yield from _affiliations(tagged, positions, dates)
    yield from (
        declared(prop, tagged.declared[prop]) for prop in ("position", "affiliation") if prop in tagged.declared
    )


def _is_honour(reading: Reading, job: Span) -> bool:
    """As in "Fellow of the ACM", which is no post."""
    words = reading.words(job.start - 1, min(job.end + 4, reading.sentence(job.start).end))
    is_beside = reading.code(job.end, job.start) == "o" or reading.code(job.start - 1, job.start) == "A"
    return is_beside and bool(WORDS["society"].intersection(words) or _ACADEMY.search(" ".join(words)))


@lru_cache(maxsize=1 << 12)
def _rank(title: str) -> str:
    return next((rank for rank, pattern in _RANKS.items() if re.search(pattern, title)), "vague")


def _timing(reading: Reading, span: Span, dates: dict[int, list[Mention]]) -> tuple[float, dict[str, float]]:
    """Whether the phrase is said of the person and of the present: the rules' score, and its grounds."""
    sentence, line, section = reading.sentence(span.start), reading.line_at[span.start], reading.section(span.start)
    is_short = len(reading.line(span.start).text) < 110
    near = [date for date in dates.get(line, ()) if sentence.start <= date.span.start < sentence.end]
    if not near and is_short and section not in ("top", "contact"):
        beside = (number for number in (line - 1, line + 1, line + 2, line - 2) if number in dates)
        near = next((dates[n] for n in beside if len(reading.document.lines[n].text) < 40), [])
    is_open = any(date.is_open for date in near)
    is_closed = bool(near) and not is_open and (is_short or any(date.span.end - date.span.start > 2 for date in near))
    opening, cue = reading.words(sentence.start, span.start), reading.cues[span.start]
    is_self = not _SELF.isdisjoint(opening[:6]) or "X" in reading.codes[sentence.start : span.start][:6]
    is_header = is_short and reading.after_name(line) < 8 and section not in ELSEWHERE
    is_former = not {"previously", "formerly", "before", "prior", "former", "until"}.isdisjoint(opening)
    score = (
        _CUE_SCORES.get(cue, 0) * (1 if is_self or cue != "present" else 0.3) + is_header + is_open - 1.5 * is_closed
    )
    score -= 1.5 * (section in ELSEWHERE or section in ("staff", "education")) + is_former + line / (line + 60)
    grounds = {"open": is_open, "closed": is_closed, "self": is_self, "header": is_header, "former": is_former}
    return score, {"timing": score, "currently": "currently" in opening or "now" in opening, **grounds}


def _position(tagged: Tagged, span: Span, dates: dict[int, list[Mention]]) -> Candidate:
    reading = tagged.reading
    text, rank = reading.text(span), _rank(reading.tokens[span.end - 1].word)
    score, grounds = _timing(reading, span, dates)
    after = reading.codes[span.end : reading.sentence(span.start).end]
    is_anothers = bool(re.match(r"C{2,3}(?![CAFUVD])", after)) or bool(
        re.fullmatch(r"C{2,3},", reading.codes[reading.sentence(span.start).start : span.start])
    )
    features = place_of(reading, span) | grounds
    features |= {
        "crf": tagged.probability("position", span),
        f"rank={rank}": 1,
        "bare_job": " " not in text and text.islower() and rank != "faculty",
        "words": text.count(" "),
        "capitalised": text[0].isupper(),
        "anothers": is_anothers,
        "article": bool({"a", "an", "the", "am", "is"} & set(reading.words(span.start - 2, span.start))),
        "in_summary": text.lower() in tagged.summary,
        "secondary": bool(re.search(r"(?i)visiting|adjunct|affiliate|honorary|guest|courtesy|intern\b", text)),
    }
    score += {"faculty": 0.7, "research": 0.6, "student": 0.4, "office": 0, "vague": -1}[rank]
    score += 0.2 * (" " in text) - 2 * is_anothers - 0.3 * features["secondary"] - 0.6 * after.startswith("X")
    return Candidate("position", text, score, features, span, reading.line_at[span.start])


def _affiliations(tagged: Tagged, positions: list[Candidate], dates: dict[int, list[Mention]]) -> Iterator[Candidate]:
    reading = tagged.reading
    bodies = [mention for mention in tagged.mentions if mention.kind != "date" and _may_employ(reading, mention)]
    taken = {mention.span for mention in bodies}
    bodies += [Mention("tagged", span, reading.text(span)) for span in tagged.spans("affiliation") if span not in taken]
    bodies.sort(key=lambda mention: reading.section(mention.span.start) in ELSEWHERE)
    hosts = [token.text.partition("@")[2] for token in reading.tokens if token.code == "E"][:3]
    hosts += re.findall(r"@([\w.-]+)", " ".join(link.href for link in reading.document.links if "@" in link.href))[:3]
    labels = set(letters_of(" ".join([*hosts, *reading.document.url.split("/")[2:3]]))) - {"edu", "com", "ac", "www"}
    institutions = {mention.text for mention in bodies[:60] if mention.kind == "institution"}
    best = max((position.rule for position in positions), default=0)
    for mention in bodies[:60]:
        span, line = mention.span, reading.line_at[mention.span.start]
        if reading.is_about_another(span.start):
            continue
        score, grounds = _timing(reading, span, dates)
        sentence, codes = reading.sentence(span.start), reading.codes[span.start : span.end]
        before = reading.codes[sentence.start : span.start]
        held = [(position.rule, position, at) for position in positions if (at := _follows(reading, position, span))]
        _, post, distance = max(held, key=lambda found: found[0], default=(0, None, 99))
        features = place_of(reading, span) | grounds
        features |= {
            "crf": tagged.probability("affiliation", span),
            "crf_university": tagged.probability("university", span),
            "crf_address": tagged.probability("address", span),
            f"kind={mention.kind}": 1,
            "known": "K" in codes,
            "seat": "U" in codes or "Q" in codes,
            "part_of_longer": mention.kind != "institution" and any(mention.text in other for other in institutions),
            "place": not codes.strip("L"),
            "small_unit": bool(re.search(r"(?i)\b(?:lab|laboratory|group|cent(?:er|re)|program)\b", mention.text)),
            "post_rule": post.rule if post else -5,
            "post_behind": best - post.rule if post else 9,
            "post_crf": post.features["crf"] if post else 0,
            "post_distance": distance,
            "after_degree": bool(re.search("[PMB][^J]*$", before)),
            "at": before.rstrip("t").endswith("a"),
            "in_summary": mention.text.lower() in tagged.summary,
            "in_host": _is_in(mention.text, labels),
        }
        score = 0.5 * score + (0.5 * post.rule - 0.01 * distance if post else 0) + 0.5 * features["in_host"]
        score += {"institution": 0.9, "unit": 0.3}.get(mention.kind, 0.5 if "K" in codes else -0.6)
        score += 0.5 * (mention.kind == "name" and features["at"]) - 1.5 * features["after_degree"]
        score -= 0.7 * features["part_of_longer"]
        yield Candidate("affiliation", mention.text, score, features, span, line)


def _may_employ(reading: Reading, mention: Mention) -> bool:
    start, end = mention.span
    if _ACADEMY.search(mention.text.lower()) or not WORDS["society"].isdisjoint(reading.words(start, end)):
        return False
    if mention.kind != "name":
        return mention.kind != "subject"
    before, codes = reading.codes[max(0, start - 3) : start], reading.codes[start:end]
    follows_job = bool(re.search(r"(?:at?|J[,oi|-]t?)$", before)) or reading.words(start - 1, start) in (
        ["with"],
        ["joined"],
    )
    follows_job |= bool(re.search("J[,o][FC]$", before)) and reading.code(start - 1, start) == "$"
    stands_alone = reading.code(start - 1, start) == "$" and (before.endswith("J") or "A" in codes)
    return "K" in codes or follows_job or (stands_alone and reading.code(end, start) in "$,")


def _follows(reading: Reading, position: Candidate, span: Span) -> int:
    """How many tokens after a job the phrase comes, in its sentence or in the short lines around it; else 0."""
    job, lines = position.span or span, reading.line_at[span.start] - position.line
    if not -1 <= lines <= 5:
        return 0
    if reading.sentence(job.start) == reading.sentence(span.start):
        return span.start - job.start if span.start > job.start else 15 + job.start - span.start
    is_list = lines and position.features["line_length"] < 110 and len(reading.line(span.start).text) < 110
    return abs(span.start - job.start) + 10 * (lines < 0) if is_list else 0


def _is_in(name: str, labels: set[str]) -> bool:
    """Whether a part of a host's name could be made from the institution's."""
    words = [word for word in letters_of(name) if word not in ("of", "the", "at", "and", "for")]
    initials = "".join(word[0] for word in words)
    own = [word for word in words if len(word) > 2 and not word.startswith(("univ", "comput", "scien", "depart"))]
    return any(
        (len(label) > 1 and initials.startswith(label))
        or (len(label) > 3 and any(word[:4] in label for word in own))
        or label in own
        for label in labels
    )
