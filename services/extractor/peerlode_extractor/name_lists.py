"""Lists of authors as people type them."""

import re

from peerlode_extractor.entries import BadRecordError
from peerlode_extractor.teams import INITIALS, Author

_ASIDE = r"\((?:[^()]|\([^()]*\))*+\)"
_STRONG = re.compile(rf"{_ASIDE}|&#?\w+;|([;\n|；、])")
_AND = re.compile(rf"{_ASIDE}|(\s(?:and|AND|&)\s)")
_COMMA = re.compile(rf"{_ASIDE}|([,，])")
_DETAIL = re.compile(rf"{_ASIDE}|<[^<>@]*@[^<>]*>")
_SUFFIX = re.compile(r"(?:Jr|Sr|II|III|IV)\.?")
_OTHERS = re.compile(r"(?i)^(?:and|&) |(?:^|[ ,])(?:et\.? al\.?|others|\.\.\.|…)$")
_ONE_WORD = re.compile(r"(?:(?:[a-z]{1,3}|Van|Von|De|Del|Di|Da) )*[^\s\u3040-\ud7a3]+")
_LONGEST_LIST = 1_000_000


def split(text: str) -> list[Author]:
    """From "Ana Voss (Reef Lab); Wei Lin", "Ana Voss, Wei Lin and Bo Ek", "Voss, A., Lin, W." and the like."""
    if len(text) > _LONGEST_LIST:
        raise BadRecordError(f"the list of authors is longer than {_LONGEST_LIST:,} characters")
    names = _cut(_STRONG, text)
    if len(names) == 1:
        groups = [_cut(_COMMA, group) for group in _cut(_AND, names[0])]
        inverted = len(groups) > 1 and all(len(parts) == 2 and not _SUFFIX.fullmatch(parts[1]) for parts in groups)
        names = [name for parts in groups for name in ([", ".join(parts)] if inverted else _paired(parts))]
    elif names and all(" " in name for name in _cut(_AND, names[-1])):  # else "and" is part of a group's name
        names[-1:] = _cut(_AND, names[-1])
    return [author for name in names if (author := _with_details(name))["name"]]


def _cut(separators: re.Pattern[str], text: str) -> list[str]:
    """Not inside brackets."""
    pieces, start = [], 0
    for found in separators.finditer(text):
        if found[1]:
            pieces.append(text[start : found.start()])
            start = found.end()
    return [piece for piece in map(str.strip, [*pieces, text[start:]]) if piece]


def _paired(parts: list[str]) -> list[str]:
    """Commas part people, and also a family name from its given names."""
    names: list[str] = []
    complete = True
    for part in parts:
        bare = _DETAIL.sub("", part).strip(" *")
        if names and _SUFFIX.fullmatch(bare):
            names[-1] += f", {part}"
        elif _OTHERS.fullmatch(bare):
            continue
        elif not complete and (INITIALS.fullmatch(bare) or _ONE_WORD.fullmatch(bare) or _ONE_WORD.fullmatch(names[-1])):
            names[-1] += f", {part}"
            complete = True
        else:
            names.append(part)
            complete = bare != part
    return names


def _with_details(text: str) -> Author:
    """Review tools print "Name (Affiliation)", "Name <e-mail>", and a star at the contact author."""
    author: Author = {}
    for detail in _DETAIL.finditer(text):
        if detail[0].startswith("<"):
            author["email"] = detail[0][1:-1]
        elif not _DETAIL.sub("", text[detail.end() : detail.end() + 300]).strip(" *."):
            author["affiliation"] = detail[0][1:-1]
    if "affiliation" in author:
        text = text.replace(f"({author['affiliation']})", "")
    return {"name": _OTHERS.sub("", re.sub("<[^<>@]*@[^<>]*>", "", text).strip(" *")).strip(" ,"), **author}
