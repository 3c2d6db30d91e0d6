"""E-mail addresses, and telephone and fax numbers: the person's own, not a secretary's or a webmaster's."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from peerlode_extractor.pages import emails
from peerlode_extractor.pages.candidates.candidate import Candidate, declared, place_of, place_of_line
from peerlode_extractor.pages.lexicon import WORDS
from peerlode_extractor.pages.names import letters_of
from peerlode_extractor.pages.reading import Reading, Span
from peerlode_extractor.pages.sections import ELSEWHERE
from peerlode_extractor.pages.tagging import Tagged

_LABELS = {word: name for name in ("phone", "mobile", "fax", "email") for word in WORDS[f"{name}_label"]}
_LABELS |= dict.fromkeys(("p", "t", "office", "work", "direct", "o", "☎", "📞", "電話", "电话"), "phone")
_LABELS |= {"f": "fax", "傳真": "fax", "传真": "fax", "📠": "fax"}
_IDENTIFIERS = {"isbn", "issn", "doi", "orcid", "arxiv", "grant", "no", "pp", "patent", "id", "qq", "wechat", "box"}
_SAMPLES = re.compile(r"@(?:example|domain|yourdomain|email|test)\.(?:com|org|net)$|^(?:you|your\w*|name|test)@")
_MOST = 30


def candidates(tagged: Tagged) -> Iterator[Candidate]:
    yield from (found for found in _emails(tagged) if not _SAMPLES.search(found.text))
    yield from _numbers(tagged)
    yield from (declared(prop, tagged.declared[prop]) for prop in ("phone", "fax") if prop in tagged.declared)


def _lead(reading: Reading, at: int) -> list[str]:
    """The words that introduce a token: those since the last number or address, or a short line above."""
    start = max(reading.sentence(at).start, at - 6)
    start += max(map(reading.codes[start:at].rfind, "TE")) + 1
    above = reading.lines.get(reading.line_at[at] - 1, Span(0, 99))
    if start == at and above.end - above.start < 6 and not re.search("[TE]", reading.codes[above.start : above.end]):
        start = above.start if reading.code(at - 1, at) == "$" else start
    return reading.words(start, at)


def _emails(tagged: Tagged) -> Iterator[Candidate]:
    reading = tagged.reading
    links = [(link, target) for link in reading.document.links if (target := emails.linked_by(link.href, reading.name))]
    linked = {address.lower() for _, address in links}
    for match in list(re.finditer("E", reading.codes))[:_MOST]:
        span, token = Span(*match.span()), reading.tokens[match.start()]
        lead, printed = _lead(reading, span.start), reading.text(span)
        features = place_of(reading, span) | {
            "crf": tagged.probability("email", span),
            "labelled": any(_LABELS.get(word) == "email" for word in lead),
            "staff": not WORDS["staff"].isdisjoint(lead),
            "mailto": token.text.lower() in linked,
            "in_prose": " at " in printed and " dot " not in printed.lower(),
        }
        yield _email(tagged, token.text, features, reading.line_at[span.start], span)
    for link, address in links[:_MOST]:
        features = place_of_line(reading, link.line) | {"mailto": 1, "link_only": 1, "crf": 0.5}
        features["labelled"] = "mail" in link.text.lower() or reading.name.named_in(link.text) > 0
        found = _email(tagged, address, features, link.line)
        found.evidence = f"{link.text} <{link.href}>".strip()
        yield found
    others = [
        (tagged.declared.get("email", ""), "JSON-LD"),
        *((image.alt, "Alt text") for image in reading.images.values()),
    ]
    others += [(reading.document.metadata.tags.get(tag, ""), "Meta tag") for tag in ("email", "author", "reply-to")]
    for text, origin in others:
        for _, _, address in emails.addresses_in(text, reading.name):
            found = _email(tagged, address, {"declared": 1, "crf": 0.5, "labelled": origin == "JSON-LD"}, -1)
            found.evidence = f"{origin}: {text}"
            yield found


def _email(tagged: Tagged, address: str, features: dict[str, float], line: int, span: Span | None = None) -> Candidate:
    user, _, host = address.lower().partition("@")
    likeness = tagged.reading.name.resembles(user)
    features |= {
        "likeness": likeness,
        "role": not WORDS["role_account"].isdisjoint(letters_of(user)),
        "in_url": user in tagged.reading.document.url.lower(),
        "academic": bool(re.search(r"\.(?:edu|ac)\b", host)),
    }
    get = features.get
    score = 0.4 + 1.5 * likeness + 0.4 * get("labelled", 0) + 0.3 * get("in_url", 0) + 0.1 * get("academic", 0)
    score -= 1.2 * get("role", 0) + get("staff", 0) + 0.5 * get("in_prose", 0) + _away(features) + max(line, 0) / 2000
    return Candidate("email", address, score, features, span, line)


def _away(features: dict[str, float]) -> float:
    return 1.2 * any(f"section={name}" in features for name in ("staff", "people")) + 0.3 * any(
        f"section={name}" in features for name in (*ELSEWHERE, "footer")
    )


def _numbers(tagged: Tagged) -> Iterator[Candidate]:
    reading = tagged.reading
    for order, match in enumerate(list(re.finditer("T", reading.codes))[:_MOST]):
        span, at = Span(*match.span()), match.start()
        lead, hints, text = _lead(reading, at), reading.line(at).hints, reading.tokens[at].text
        labels = [_LABELS[word] for word in lead if word in _LABELS]
        rest = Span(at + 1, min(at + 4, reading.sentence(at).end))
        trailing = [_LABELS[word] for word in reading.words(*rest) if word in _LABELS]
        is_next_label = re.match(r"[^T]{0,6}(?::|T)", reading.codes[rest.start : reading.sentence(at).end])
        if trailing and (reading.codes[rest.start] == "(" or not (is_next_label or labels)):
            labels, lead = trailing, reading.words(*rest)
        labels = labels or [hint for hint in ("fax", "phone") if hint in hints]
        is_both = "fax" in labels and "phone" in labels and ("/" in lead or "and" in lead or "&" in lead)
        text = text.removesuffix(")") if text.count(")") > text.count("(") else text
        text = text.removeprefix("(") if text.count("(") > text.count(")") else text
        shared = place_of(reading, span) | {
            "staff": not WORDS["staff"].isdisjoint(lead),
            "mobile": "mobile" in labels,
            "unlabelled": not labels,
            "identifier": not _IDENTIFIERS.isdisjoint(lead[-3:]),
            "digits": sum(map(str.isdigit, text)),
            "formatted": bool(re.match(r"\(?\+|\(\d+\)|\d{3}[-. ]\d{3}[-. ]\d{4}", text)),
            "numbers_before": order,
        }
        for prop in "phone", "fax":
            fits = is_both or ("fax" in labels) == (prop == "fax")
            features = shared | {"crf": tagged.probability(prop, span), "fits": fits, "fax": prop == "fax"}
            score = (1.2 if labels else 0.6 * shared["formatted"] - 0.1) - 3 * (not fits) - 2 * shared["identifier"]
            score -= 0.7 * shared["staff"] + 0.5 * shared["mobile"] + 0.7 * _away(shared) + 0.02 * order
            yield Candidate(prop, text, score, features, span, reading.line_at[at])
    for link in [link for link in reading.document.links if link.href.startswith("tel:")][:3]:
        number = unquote(link.href[4:40]).strip("/ ")
        if sum(map(str.isdigit, number)) > 6 and "fax" not in link.text.lower():
            linked = place_of_line(reading, link.line) | {"link_only": 1, "fits": 1, "crf": 0.5}
            yield Candidate("phone", number, 0.3 - _away(linked), linked, None, link.line, link.href)
