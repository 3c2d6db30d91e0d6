"""Research interests: a sentence's list of them, or the lines under a heading."""

import re
from collections.abc import Iterator

from peerlode_extractor.pages.candidates.candidate import Candidate, declared, place_of
from peerlode_extractor.pages.lexicon import word_set
from peerlode_extractor.pages.reading import Reading, Span
from peerlode_extractor.pages.sections import ELSEWHERE
from peerlode_extractor.pages.tagging import Tagged, trimmed

_INTRODUCTION = re.compile(
    r"(?i)(?:(?:interests?|research(?: areas?| topics| fields| focus)?|areas? of \w+|expertise|keywords)"
    r"(?: \w+ly| also| currently)?(?: ?:| (?:includes?|are|is|lies?|spans?|covers?|focus(?:es)?|cent(?:er"
    r"|re)s|concerns|revolves)\b)"
    r"|\binterested in|\b(?:i|he|she|we)(?: \w+ly)? (?:works? on|stud(?:y|ies)|speciali[sz]es? in"
    r"|do research (?:on|in)))"
    r"(?:,? (?:\w+ly|but (?:are )?not limited to,?|focused|in|on|at|around|with|within|the|broad|general|following|"
    r"(?:areas?|fields?|intersection|aspects|topics)(?: of)?|:)(?= |:|$))*:?"
)
_TELLING = word_set(
    "interests interest interested research areas work works study studies expertise keywords specializes"
)
_PASTIMES = re.compile(r"(?:personal|outside|non-academic|(?<!and )teaching) interests|hobbies|(?:spare|free) time")
_ASIDE = re.compile(
    r"(?i),? (?:with (?:a |an |the )?(?:\w+ )?(?:focus|emphasis|applications?|interests?|goal|aim)|especially"
    r"|particularly"
    r"|in particular|specifically|including|such as|where|which|focusing|aiming|[-–—]|and (?:i|my|he|she|his"
    r"|her))(?= |,).*"
)
_FILLER = re.compile(
    r"(?i)^(?:(?:and|or|as well as|also|the|on|in|(?:more |most )?(?:recent|broad|general)ly|several|various|all"
    r"|(?:topics|problems|aspects|areas?|fields?) (?:in|of|related to))\b|\W)+|\b(?:etc|and so on|among others)\b"
)
_CLAUSE = re.compile(
    r"(?i)^(?:to|with|yet|but|by|for|as|at|from|their|its)\b|\b(?:is|are|was|i|we|my|our|you|can|that|here)\b"
)
_LONGEST, _MOST = 90, 15  # characters of an interest; interests


def candidates(tagged: Tagged) -> Iterator[Candidate]:
    reading = tagged.reading
    for start, end in reading.sentences:
        words = reading.words(start, end)
        if _TELLING.isdisjoint(words) or _PASTIMES.search(" ".join(words[:8])):
            continue
        text = reading.line(start).text
        if found := _INTRODUCTION.search(text, reading.tokens[start].start, reading.tokens[end - 1].end):
            first = next((at for at in range(start, end) if reading.tokens[at].start >= found.end()), end)
            is_named = bool(re.search("(?i)interest|area|expertise", found[0]))
            spans = [Span(first, end)] if end - first > 1 else _items(reading, reading.line_at[start] + 1)
            yield from _candidate(tagged, spans, {"introduced": 1, "named": is_named}, 0.5 + 0.5 * is_named)
    for number, section in enumerate(reading.sections):
        if section == "interests" and (not number or reading.sections[number - 1] != section):
            title = reading.document.lines[number].text.lower()
            is_other = _PASTIMES.search(title) or "menu" in reading.document.lines[number].hints
            if not title.partition(":")[2] and not is_other:
                is_named = title.strip(" :") != "research"
                yield from _candidate(
                    tagged, _items(reading, number + 1), {"listed": 1, "named": is_named}, 0.3 + 0.8 * is_named
                )
    by_line: dict[int, list[Span]] = {}
    for span in tagged.spans("interests"):
        line = reading.line_at[span.start]
        by_line[line] = [*by_line.pop(line - 1, []), *by_line.get(line, []), span]
    for spans in by_line.values():
        first = spans[0].start
        opening = reading.words(reading.sentence(first).start, first)
        if not _TELLING.isdisjoint(opening) and not _PASTIMES.search(" ".join(opening)):
            yield from _candidate(tagged, spans, {"tagged": 1}, -0.2)
    if "interests" in tagged.declared:
        yield declared("interests", tagged.declared["interests"])


def _items(reading: Reading, first: int) -> list[Span]:
    """The lines of a list, each up to its explanation."""
    found: list[Span] = []
    lines = reading.document.lines
    for number in range(first, first + _MOST):
        if number not in reading.lines or reading.sections[number] != reading.sections[first - 1]:
            break
        start, end = reading.lines[number]
        codes, words = reading.codes[start:end], reading.words(start, end)
        is_prose = not {"i", "my", "we", "is", "are", "his", "her", "our", "he", "she"}.isdisjoint(words[:8])
        is_alike = (lines[number].heading, len(lines[number].path)) == (lines[first].heading, len(lines[first].path))
        if (
            is_prose
            or "menu" in lines[number].hints
            or re.search("[TEWJPY]", codes.partition(":")[0])
            or (found and lines[number].heading and not is_alike)
        ):
            break
        if is_alike:
            found.append(Span(start, start + len(re.split("(?<=.)[:.]", codes)[0])))
    return found


def _candidate(tagged: Tagged, spans: list[Span], features: dict[str, float], score: float) -> Iterator[Candidate]:
    reading = tagged.reading
    spans = [inner for span in spans if (inner := trimmed(reading, span))]
    phrases = [phrase for span in spans for phrase in _phrases(reading.text(span), len(spans) > 1)]
    kept = list(
        dict.fromkeys(phrase for phrase in phrases if 1 < len(phrase) <= _LONGEST and not _CLAUSE.search(phrase))
    )[:_MOST]
    if kept:
        whole = Span(spans[0].start, spans[-1].end)
        features |= place_of(reading, whole) | {
            "crf": sum(tagged.probability("interests", span) for span in spans) / len(spans),
            "phrases": len(kept),
            "dropped": len(phrases) - len(kept),
            "phrase_words": sum(phrase.count(" ") + 1 for phrase in kept) / len(kept),
        }
        score -= 0.1 * max(0, features["phrase_words"] - 4) + (reading.section(whole.start) in ELSEWHERE)
        yield Candidate("interests", "; ".join(kept), score, features, whole, reading.line_at[whole.start])


def _phrases(text: str, is_item: bool) -> list[str]:
    text = _ASIDE.sub("", re.sub(r" ?\([^()]*\)", "", text))
    phrases = re.split(r";| [·•|] " if ";" in text else r",| [·•|/] | as well as ", text)
    is_pair = len(phrases) > 1 or re.fullmatch(r"\S+ \S+ and \S+ \S+", phrases[0])
    if not is_item and is_pair and not phrases[-1].startswith(" and ") and " of " not in phrases[-1]:
        phrases[-1:] = phrases[-1].split(" and ", 1)
    return [_FILLER.sub("", phrase).strip(" .,:") for phrase in phrases]
