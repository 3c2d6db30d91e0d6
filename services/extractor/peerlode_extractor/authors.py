"""Checks a paper's authors, and moves e-mail addresses out of their affiliations."""

from itertools import chain
from typing import Any

from peerlode_core import contact, ids
from peerlode_extractor import teams
from peerlode_extractor.cleaning import SURELY_SHORT, UNDECODED, are_clean, clean, lower_keys
from peerlode_extractor.entries import BadRecordError, Note

LARGEST_TEAM_TEXT = 10_000_000  # characters in all, since a source may give one affiliation for many authors
_NAME = frozenset(("name",))
_KEYS = frozenset(("name", "affiliation", "orcid", "email", "id"))

Author = dict[str, str]


def checked(given: list[Any], note: Note, has_markup: bool) -> list[Author]:
    authors = [fields if type(fields) is dict else {"name": fields} for fields in given]
    texts = list(chain.from_iterable(map(dict.values, authors)))
    keys = set().union(*authors)
    if not (keys <= _KEYS and are_clean(texts) and len(max(texts, key=len)) <= SURELY_SHORT):
        authors = _cleaned(authors, note, has_markup)
    elif keys == _NAME:
        return authors
    taken: set[tuple[str, str]] = set()
    printed: dict[str, list[int]] = {}
    for place, author in enumerate(authors):
        if len(author) == 1 and "name" in author:
            continue
        if "affiliation" in author:
            author["affiliation"], addresses = contact.separate(author["affiliation"])
            for address in addresses:
                printed.setdefault(address, []).append(place)
            if not author["affiliation"]:
                del author["affiliation"]
        _check_ids(author, place + 1, taken, note)
    if printed:
        teams.hand_out(printed, authors)
    return authors


def _cleaned(given: list[dict[str, Any]], note: Note, has_markup: bool) -> list[Author]:
    authors: list[Author] = []
    size = 0
    for fields in given:
        author = {}
        for key, value in (fields if _KEYS.issuperset(fields) else lower_keys(fields)).items():
            if (value or value == 0) and key in _KEYS and (text := clean(value, key, has_markup)):
                author[key] = text
                size += len(text)
        if size > LARGEST_TEAM_TEXT:
            raise BadRecordError(f"the authors' details are longer than {LARGEST_TEAM_TEXT:,} characters in all")
        authors.append(author)
        if UNDECODED in author.get("name", ""):
            note(f"author {len(authors)}'s name has a character that could not be decoded")
        if not author and any(fields.values()):
            note(f'author {len(authors)} has no "name"')
    return authors


def _check_ids(author: Author, number: int, taken: set[tuple[str, str]], note: Note) -> None:
    if "orcid" in author:
        if orcid := ids.orcid(author["orcid"]):
            author["orcid"] = orcid
        else:
            del author["orcid"]
            note(f"author {number}'s ORCID was left out: it is not a valid one")
    for key in "id", "orcid":
        if value := author.get(key):
            if (key, value) in taken:
                note(f"author {number} repeats an earlier author's {key}, which stays with the earlier one")
                del author[key]
            taken.add((key, value))
    if author and not ("name" in author or "id" in author or "orcid" in author):
        note(f'author {number} has no "name"')
