"""Picks the institutions out of a printed affiliation, leaving its departments and its address."""

import html
import re
from collections.abc import Iterator
from functools import lru_cache

from peerlode_core.institutions import naming
from peerlode_core.institutions.domains import at_domain
from peerlode_core.institutions.known import known
from peerlode_core.institutions.naming import Institution, Words, is_distinctive
from peerlode_core.institutions.words import BODIES, COMMON, COUNTRIES, LEGAL_FORMS, SEATS, TRADES, UNITS, words_of

LONGEST = 1000  # characters; the rest is not read
_ADDRESS = re.compile(r"[^\s,;(<@]{0,200}@([\w-]+(?:\.[\w-]+)+)")
_HOST = re.compile(r"[a-z0-9-]+(?:\.[a-z0-9-]+)*\.[a-z]{2,}")
_PARTS = re.compile(r"[;|\n/]|(?<=[a-z]{2}ity)\. |(?i:\b(?:e-?mail|electronic address)\b:?)")
_SEGMENTS = re.compile(
    r"[,()\[\]:，]| [-–—] |\b[Aa]t (?:[Tt]he\b|(?=Univ))| (?=University of [A-Z])(?<=(?:ing|ogy|ces|ics|nce) )"
)
_INITIAL = re.compile(r"\bU\b")
_AND = re.compile(r"(?:^|\s)(?:and|&|\+)\s", re.IGNORECASE)
_STREET = frozenset(("road", "rd", "street", "avenue", "ave", "blvd", "drive", "box", "building", "floor", "room"))
_SURELY = SEATS | BODIES | {"school", "laboratory", "center", "research", "inc", "ltd", "gmbh", "corporation"}
_INSIDE = frozenset(("department", "faculty", "division", "unit", "program", "programme", "section", "chair", "campus"))


@lru_cache(maxsize=1 << 16)
def named_in(affiliation: str) -> tuple[Institution, ...]:
    """The text may hold several institutions and e-mail addresses, or be a mail domain."""
    text = html.unescape(affiliation[:LONGEST]).strip()
    parts = [part.strip() for part in _PARTS.split(_ADDRESS.sub("", text))]
    hosts = _ADDRESS.findall(text) + list(filter(_HOST.fullmatch, parts))
    read = [found for part in parts if part not in hosts for found in _read(part)]
    found = [one for one, is_sure in read if is_sure] or [one for one, _ in read][-1:]
    spelt_out = {form for one in found for form in one.short_forms}
    found = [one for one in found if one.key not in spelt_out]  # an acronym or a system beside its full name
    return tuple({one.key: one for one in (*filter(None, map(at_domain, hosts)), *found)}.values())


def names_one(text: str) -> bool:
    """Whether the text is surely an institution's name, and so no person's."""
    words = words_of(text)
    is_marked = not _SURELY.isdisjoint(words_of(_INITIAL.sub("", text)))
    return is_marked or naming.key_of(words) in known().by_key or bool(_HOST.fullmatch(text))


def _read(part: str) -> Iterator[tuple[Institution, bool]]:
    """Each with whether it is surely an institution: "Institute of Physics" is one only if nothing else is named."""
    segments = [
        (name, place == 0 or order > 0, len(names) > 1)
        for place, names in enumerate(map(_conjuncts, _SEGMENTS.split(part)))
        for order, name in enumerate(names)
        if name.strip(" .")
    ]
    said = [words_of(name) for name, _, _ in segments]
    seats = [place for place, words in enumerate(said) if _is_listed(words) or not SEATS.isdisjoint(words)]
    for place, (printed, leads, is_joined) in enumerate(segments):
        # What stands before a university is mostly a part of it, unless "and" sets it beside it.
        stands_alone = not seats or (is_joined and seats[0] <= place + 1 and (seats[0] < place or place == 0))
        name, following = printed.strip(" .<>"), " ".join(later for later, _, _ in segments[place + 1 : place + 3])
        words = said[place]
        is_street = not _STREET.isdisjoint(words) and SEATS.isdisjoint(words)
        if is_street or COUNTRIES.issuperset(naming.content(words)):
            continue
        if found := _listed(name, words, following):
            yield found, True
        elif not SEATS.isdisjoint(words) or words[-3:] == ("institute", "of", "technology"):
            if not is_distinctive(words) and following:  # "Technical University, Tarnmouth"
                words += said[place + 1]
            if is_distinctive(words):
                yield _institution(name, naming.without_unit(words)), True
        elif _is_marked(words) and LEGAL_FORMS.isdisjoint(words) and not _is_trade(words):
            head = next(place for place, word in enumerate(words) if word in BODIES or word in UNITS)
            if words[head] not in _INSIDE and len(naming.content(words)) > 2 - is_distinctive(words):
                is_named = is_distinctive(words[:head]) or (words[0] == "national" and is_distinctive(words))
                if is_named or words[head] != "school" or is_distinctive(words):
                    yield _institution(name, words), is_named and (stands_alone or words[head] in BODIES)
        elif is_distinctive(words):
            is_acronym = name.isupper() and name.isalpha() and len(name) > 2 and not part.isupper()
            is_company = not LEGAL_FORMS.isdisjoint(words[1:]) or (_is_trade(words) and stands_alone)
            if is_company or is_acronym or (leads and not any(map(str.isdigit, words))):
                yield _institution(name, naming.without_trade(words)), is_company or stands_alone


def _listed(name: str, words: Words, following: str) -> Institution | None:
    if campus := naming.on_campus(name, words, following):
        return known().by_key.get(campus.key, campus)._replace(name=campus.name)
    if words[:1] == ("swiss",) and "lausanne" in words_of(following):
        words += ("lausanne",)
    found = known().by_key.get(naming.key_of(naming.without_unit(words))) or known().starting(words)
    return found._replace(name=name) if found else None


def _institution(name: str, words: Words) -> Institution:
    key, forms = naming.key_of(words), frozenset(naming.short_forms(words))
    listed = {known().by_key[form].key for form in forms if " " in form and form in known().by_key}
    return known().by_key.get(key, Institution(name, key, forms | listed))._replace(name=name)


def _is_marked(words: Words) -> bool:
    return any(word in SEATS or word in BODIES or word in UNITS or word in LEGAL_FORMS for word in words)


def _is_trade(words: Words) -> bool:
    bare = naming.without_trade(words)
    return words[-1] in TRADES and not _is_marked(bare) and not COMMON.intersection(bare)


def _conjuncts(segment: str) -> list[str]:
    """Parts "Acme and Tarn University", but not "University of Science and Technology"."""
    found, start = [], 0
    for link in _AND.finditer(segment):
        left, right = words_of(segment[start : link.start()]), words_of(_AND.split(segment[link.end() :])[0])
        if not left or (right and _is_whole(left) and _starts_another(left, right)):
            found.append(segment[start : link.start()])
            start = link.end()
    return [*found, segment[start:]]


def _is_whole(words: Words) -> bool:
    return is_distinctive(words) and (_is_marked(words) or len(words) == 1 or _is_trade(words) or _is_listed(words))


def _starts_another(left: Words, right: Words) -> bool:
    if _is_listed(right) or right[0] in SEATS:
        return True
    if _is_marked(right):
        return is_distinctive(right) or right[0] in UNITS or right[0] in BODIES
    is_open = "of" in left and not _is_listed(left) and left[0] not in SEATS  # "Tarn University of Posts and Roads"
    return is_distinctive(right[:1]) and not is_open


def _is_listed(words: Words) -> bool:
    return naming.key_of(words) in known().by_key or known().starting(words) is not None
