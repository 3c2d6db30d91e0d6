"""A whole call from its files."""

from collections.abc import Mapping, Sequence
from typing import Any

from peerlode_core.errors import InvalidError
from peerlode_core.people_lists import people, pools
from peerlode_core.people_lists.tables import File
from peerlode_extractor.calls import manuscripts, pairs

# What a row means in each kind of file, unless it says otherwise.
PAIR_FILES = {
    "conflicts": "conflict",
    "overrides": "clear",
    "bids": "bid",
    "force": "forced",
    "keep": "accepted",
    "declined": "declined",
}
SINGLE_FILES = "manuscripts", "authors", "pool"


def gather(
    files: Mapping[str, Sequence[File]], text: str | None, typed_authors: Sequence[str], notify: manuscripts.Notify
) -> dict[str, Any]:
    """The `manuscripts`, `pool` and `pairs` of the REST API's call. The files are given by their role."""
    if repeated := [role for role in SINGLE_FILES if len(files.get(role, ())) > 1]:
        raise InvalidError(f"Give one file for the {repeated[0]}, not several.")
    file, authors, pool = (next(iter(files.get(role, ())), None) for role in SINGLE_FILES)
    if (file is None) == (text is None):
        raise InvalidError("Give either a file of manuscripts or the text of one.")
    found = manuscripts.read_manuscripts(file, notify) if file else [manuscripts.of_text(text or "")]
    if typed_authors and len(found) != 1:
        raise InvalidError("Typed authors are for one manuscript. For several, give a sheet of authors.")
    for typed in typed_authors:
        found[0]["authors"].append(people.of_text(typed))
    if authors:
        found = manuscripts.with_listed_authors(found, authors, notify)
    members = pools.read_pool(pool) if pool else []
    known = {manuscript["id"] for manuscript in found}
    named = {member.get(field) or "" for member in members for field in ("id", "email", "name")}
    paired = [
        pair
        for role, kind in PAIR_FILES.items()
        for source in files.get(role, ())
        for pair in pairs.read_pairs(source, kind, known, named)
    ]
    return {"manuscripts": found, "pool": members, "pairs": paired}
