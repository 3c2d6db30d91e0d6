"""One institution's name as a key, with the shorter forms by which others may know it."""

from collections.abc import Iterator
from typing import NamedTuple

from peerlode_core.institutions.words import BODIES, COMMON, COUNTRIES, LINKS, SEATS, TRADES, UNITS, words_of

Words = tuple[str, ...]

# "Oxford University" is the "University of Oxford", but with these places the order tells two universities apart.
_ORDER_MATTERS = frozenset(("washington", "miami", "york", "victoria", "lincoln", "newcastle"))
# Each campus of these is an employer of its own, wherever the affiliation puts its name.
_SYSTEMS = {
    "university california": "berkeley, los angeles, san diego, san francisco, santa barbara, santa cruz, irvine, "
    "davis, riverside, merced",
    "university illinois": "urbana, champaign, chicago, springfield",
    "university texas": "austin, dallas, arlington, san antonio, el paso, anderson, southwestern, houston, rio grande",
    "university maryland": "college park, baltimore county, baltimore",
    "university massachusetts": "amherst, lowell, boston, dartmouth, worcester",
    "university north carolina": "chapel hill, charlotte, greensboro, wilmington",
    "university wisconsin": "madison, milwaukee",
    "university colorado": "boulder, denver, springs",
    "university alabama": "birmingham, huntsville, tuscaloosa",
    "university nevada": "reno, las vegas",
    "university nebraska": "lincoln, omaha",
    "state university new york": "stony brook, buffalo, albany, binghamton",
    "california state university": "fullerton, long beach, northridge, fresno, sacramento, los angeles",
    "indian institute technology": "bombay, mumbai, delhi, madras, kanpur, kharagpur, guwahati, roorkee, hyderabad, "
    "patna, gandhinagar, jodhpur, indore, mandi, ropar, varanasi, dhanbad, bhubaneswar, bhilai, dharwad, jammu",
}
_ANOTHER_UNIVERSITY = frozenset(("saclay", "nanterre", "nouvelle", "dauphine", "cite"))
_SAME_CAMPUS = {"champaign": "urbana"}


class Institution(NamedTuple):
    name: str  # as printed
    key: str  # the same for most spellings
    short_forms: frozenset[str] = frozenset()  # keys that may stand for it, and for others too
    label: str = ""  # a mail domain's own word, as "@tarn": a short form of whichever names it could come from


def content(words: Words) -> Words:
    return tuple(word for word in words if word not in LINKS)


def is_distinctive(words: Words) -> bool:
    return any(len(word) > 1 and word not in COMMON and not word.isdigit() for word in words)


def key_of(words: Words) -> str:
    words = content(words)
    ordered = len(words) == 2 and not _ORDER_MATTERS.isdisjoint(words)
    return " ".join(words if ordered else sorted(words))


def on_campus(name: str, words: Words, following: str) -> Institution | None:
    """A university with several campuses. Named without one, it may be any of them."""
    text = f" {' '.join(content(words))} "
    for system, campuses in _SYSTEMS.items():
        if text.startswith(f" {system} ") or text == " {1} {0} ".format(*system.split()):
            rest, base = f"{text} {' '.join(words_of(following))} ", tuple(system.split())
            found = [(rest.find(f" {campus} "), n, campus) for n, campus in enumerate(campuses.split(", "))]
            if campus := min((entry for entry in found if entry[0] >= 0), default=(0, 0, ""))[2]:
                key = key_of((*base, _SAME_CAMPUS.get(campus, campus)))
                printed = name if f" {campus} " in text else f"{name}, {campus.title()}"
                return Institution(printed, key, frozenset([key_of(base)]))
            return Institution(name, key_of(base))
    return None


def without_unit(words: Words) -> Words:
    """ "Yonsei University College of Medicine" is Yonsei University."""
    seat = next((place for place, word in enumerate(words) if word in SEATS), len(words))
    for place in range(seat + 1, len(words)):
        if words[place] in UNITS | BODIES and is_distinctive(words[:place]):
            return words[:place]
    return words


def without_trade(words: Words) -> Words:
    """ "Acme Research Labs Ltd" is Acme."""
    while len(words) > 1 and (words[-1] in TRADES | LINKS | COUNTRIES or len(words[-1]) == 1):
        words = words[:-1]
    return words


def short_forms(words: Words) -> Iterator[str]:
    kept = content(words)
    initials = "".join(word[0] for word in kept)
    yield from [initials, f"@{initials}"] if len(kept) > 2 else []
    yield from ["@" + "".join(word[0] for word in words if word in kept or word == "of")] if "of" in words else []
    proper = [word for word in kept if word not in SEATS]
    if len(proper) == len(kept) - 1 and is_distinctive(kept):  # as in mail domains: tarn, utarn, unitarn, tarnu
        yield from (pattern.format("".join(proper)) for pattern in ("@{}", "@u{}", "@uni{}", "@univ{}", "@{}u"))
        if len(proper) == 2 and "technology" in proper:
            yield "@tu" + "".join(word for word in proper if word != "technology")
    elif own := "".join(word for word in kept if word not in COMMON):
        yield from (f"@{own}", f"@{''.join(kept)}")
    yield from map(key_of, _without_neighbours(words))


def _without_neighbours(words: Words) -> Iterator[Words]:
    """Where a comma is missing, the name runs on into a place, or a unit runs into the name."""
    heads = [place for place, word in enumerate(words) if word in SEATS or word == "institute"]
    if not heads:
        return
    head = heads[-1]
    if not UNITS.isdisjoint(words[:head]):
        yield from (words[start:] for start in range(1, head + 1) if is_distinctive(words[start:]))
    for end in range(head + 1, len(words)):
        runs_on = words[end] not in COMMON or words[end] in ("at", "in")
        runs_on = runs_on and words[end] not in _ANOTHER_UNIVERSITY
        if runs_on and words[end - 1] not in LINKS and is_distinctive(words[:end]):
            yield words[:end]
