"""vCard 4.0 (RFC 6350)."""

import re
from collections.abc import Iterable, Iterator

from peerlode_disambiguator.facts.exports.entries import DEGREES, Entry, uri
from peerlode_disambiguator.facts.veils import words_of
from peerlode_disambiguator.identity.names import parsed

LONGEST_LINE = 75  # bytes


def cards(entries: Iterable[Entry]) -> Iterator[str]:
    for entry in entries:
        yield "".join(_folded(f"{name}:{value}") for name, value in _properties(entry) if value)


def _properties(entry: Entry) -> Iterator[tuple[str, str]]:
    profile, said = entry.profile, entry.facts.value
    degrees = (", ".join(filter(None, (DEGREES[d.level], d.major, d.university, d.date))) for d in profile.degrees)
    yield from (("BEGIN", "VCARD"), ("VERSION", "4.0"), ("KIND", "org" * entry.is_organisation))
    yield "UID;VALUE=text", f"peerlode:{profile.id}"
    yield "FN", _text(profile.name)
    yield "N", "" if entry.is_organisation else ";".join(map(_text, _family_and_given(profile.name))) + ";;;"
    yield "TITLE", _text(profile.position)
    yield "ORG", _text(profile.affiliation)
    yield "EMAIL;TYPE=work", _text(said("email"))
    yield "TEL;TYPE=work,voice", _text(said("phone"))
    yield "TEL;TYPE=work,fax", _text(said("fax"))
    yield "ADR;TYPE=work", said("address") and f";;{_text(said('address'))};;;;"
    yield from (("URL", url) for url in (*entry.homepages, entry.orcid))
    yield "PHOTO", uri(profile.photo)
    yield "CATEGORIES", ",".join(map(_text, profile.interests))
    yield "NOTE", "\\n".join(map(_text, degrees))
    yield "END", "VCARD"


def _family_and_given(printed: str) -> tuple[str, str]:
    """As printed. A name whose family name is not at its end is left in one piece."""
    name, words = parsed(printed), printed.split()
    for start in range(len(words)):
        if "".join(words_of(" ".join(words[start:]))) == name.particles + "".join(name.family) + name.suffix.strip(
            "0123456789"
        ):
            return " ".join(words[start:]), " ".join(words[:start])
    return printed, ""


def _text(value: str) -> str:
    return re.sub(r"[\x00-\x1f\x7f\x85\u2028\u2029]+", " ", re.sub(r"[\\,;]", r"\\\g<0>", value))


def _folded(line: str) -> str:
    """Never inside a character."""
    rest, pieces = line.encode(), list[str]()
    while rest:
        pieces.append(rest[: LONGEST_LINE - bool(pieces)].decode(errors="ignore"))
        rest = rest[len(pieces[-1].encode()) :]
    return "\r\n ".join(pieces) + "\r\n"
