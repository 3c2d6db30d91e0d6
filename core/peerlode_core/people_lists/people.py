"""People as sheets and typed lines name them."""

import re
from collections.abc import Mapping
from typing import Any

from peerlode_core import contact, ids, institutions

Entry = dict[str, Any]
HEADERS = {
    "name": ("name", "full name", "reviewer name", "member name", "author name", "reviewer", "author"),
    "first": ("first name", "first", "given name", "given names", "forename"),
    "last": ("last name", "last", "family name", "surname"),
    "email": ("email", "email address", "mail", "preferred email"),
    "orcid": ("orcid", "orcid id"),
    "person": ("person", "peerlode id", "openalex", "openalex id", "dblp"),
    "affiliation": ("affiliation", "affiliations", "institution", "institution name", "organization", "organisation"),
}
NAMING = "name", "last", "email", "orcid", "person"
_ORCID = re.compile(r"(?i)(?:(?:https?://)?(?:www\.)?orcid(?:\.org/|:\s?))?(?:\d{4}-){3}\d{3}[\dx]")
_PROFILE = re.compile(r"~(\S+?)\d+")  # OpenReview's, such as ~Ann_Lee1
_PLACED = re.compile(r"([^()]+?)\s*\((.+)\)")
_EVERYONE = "all", "everyone", "anyone"


def of_cells(cells: Mapping[str, str]) -> Entry:
    """A name's cell may also hold an address or an institution."""
    given = {field: cells.get(field, "") for field in ("id", "person", "orcid", "affiliation")}
    given["email"] = next(iter(contact.separate(cells.get("email", ""))[1]), "")
    if given["person"].isdecimal():  # EasyChair's "person #" is its own number, so it must agree with the name
        given["id"], given["person"] = given["id"] or given["person"], ""
    parts = f"{cells.get('first', '')} {cells.get('last', '')}".strip()
    typed = of_text(cells["name"]) if cells.get("name") and not cells.get("last") else {"name": parts}
    if cells.get("last") and not cells.get("first") and cells.get("name"):  # the headers "Name" and "Surname"
        typed["name"] = cells["name"] if cells["last"] in cells["name"] else f"{cells['name']} {cells['last']}"
    return _completed(typed | {field: value for field, value in given.items() if value})


def of_text(text: str) -> Entry:
    """An id, or any of a name, an institution, an address and an ORCID: "Ann Lee <ann@tarn.edu> (Tarn University)"."""
    found = _ORCID.search(text)
    rest, addresses = contact.separate(text.replace(found[0], "") if found else text)
    rest = re.sub(r"\(\s*\)|<\s*>", "", rest).strip(' \t,;|"')
    entry = {"orcid": found[0] if found else "", "email": addresses[0] if addresses else ""}
    if rest.isascii() and len(rest.split()) == 1 and "," not in rest:
        return _completed(entry | {"id": rest})
    name, affiliation = _name_and_place(rest)
    return _completed(entry | {"name": name, "affiliation": affiliation})


def declared(cell: str) -> list[Entry]:
    """People and institutions, parted by lines or semicolons. HotCRP writes an institution as "All (Its Name)"."""
    entries = []
    for text in filter(None, (part.strip() for part in re.split(r"[\n;|]", cell))):
        pieces = [piece.strip() for piece in text.split(",")]
        is_list = len(pieces) > 1 and "(" not in text and not any(map(institutions.names_one, pieces))
        for piece in pieces if is_list and all(" " in one or "@" in one for one in pieces) else [text]:
            entry, placed = of_text(piece), _PLACED.fullmatch(piece)
            if placed and placed[1].lower() in _EVERYONE:
                entries.append({"affiliation": placed[2]})
            elif institutions.names_one(entry.get("name") or entry.get("id", "")):
                entries.append({"affiliation": piece})
            elif piece.lower() not in ("none", "n/a", "-"):
                entries += [entry, {"affiliation": piece}] if entry.keys() == {"id"} else [entry]
    return entries


def _name_and_place(text: str) -> tuple[str, str]:
    if (found := _PLACED.match(text)) and not found[2].isdecimal() and not institutions.names_one(found[1]):
        return found[1].strip(" ,;"), found[2]
    name, *rest = (part.strip(' "') for part in re.split(r"[\t;|,]| [-–—] ", text))
    if rest and " " not in name and name.isalpha() and not institutions.names_one(rest[0]):  # "Lee, Ann"
        name = f"{name}, {rest.pop(0)}"
    return name, ", ".join(filter(None, rest))


def _completed(entry: Entry) -> Entry:
    own = entry.get("id", "")
    if not entry.get("name") and (profile := _PROFILE.fullmatch(own)):
        entry["name"] = profile[1].replace("_", " ")
    if not entry.get("email") and "@" in own:
        entry["email"] = own
    if not entry.get("orcid") and ids.orcid(own):
        entry["orcid"] = own
    return {field: value for field, value in entry.items() if value}
