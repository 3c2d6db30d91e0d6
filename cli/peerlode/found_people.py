"""The sheet that `harvest --people` gives back: the pool with each member's OpenAlex id, or with their candidates."""

import codecs
import re
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import Any

from peerlode_core.people_lists.people import Entry
from peerlode_core.tabular import csv_chunks
from peerlode_core.wording import counted

_KEPT = "id", "email", "orcid", "min_load", "max_load", "conflicts"
_OPENALEX = re.compile(r"(?i)\bA[0-9]+/?$")
_SURELY_OPENALEX = re.compile(r"\bA[0-9]{9,}/?$")  # a roster may number its own rows A1, A2


def wanted(member: Entry) -> dict[str, str]:
    """Of an e-mail address, only the domain leaves this machine."""
    domain = "".join(member.get("email", "").rpartition("@")[1:])
    given = {field: member.get(field, "") for field in ("name", "orcid")}
    place = "; ".join(filter(None, (member.get("affiliation"), domain)))
    own = member.get("id", "") if _SURELY_OPENALEX.search(member.get("id", "")) else ""
    return given | {"affiliation": place, "author": member.get("person") or own}


def is_settled(members: Sequence[Entry], findings: Sequence[Any]) -> bool:
    """The list serves as the pool just as it is."""
    pairs = ((members[found["row"]], found) for found in findings)
    return all(found["author"] and member.get("person") == _person(member, found) for member, found in pairs)


def write(original: Path, members: Sequence[Entry], findings: Sequence[Any]) -> Path:
    """Beside the original, and never over a file that may hold the user's edits. Rows to settle come first."""
    members = list(map(_without_name_as_id, members))
    kept = [field for field in _KEPT if any(field in member for member in members)]
    rows = [("name", "affiliation", "person", "status", "candidates", *(field.replace("_", " ") for field in kept))]
    for found in sorted(findings, key=lambda found: found["state"] == "found"):
        member = members[found["row"]]
        member = member | {"conflicts": "; ".join(map(_conflict, member.get("conflicts", ())))}
        person = _person(member, found)
        status, candidates = f"{found['state']}: {found['reason']}", "\n".join(map(describe, found["candidates"]))
        rows.append((member.get("name"), member.get("affiliation"), person, status, candidates, *map(member.get, kept)))
    content = codecs.BOM_UTF8 + b"".join(csv_chunks(rows))  # without the mark, Excel misreads accents
    stem = re.sub(r"-found(-[0-9]+)?$", "", original.stem)
    folder = original.parent if original.is_file() else Path()
    paths = (folder / f"{stem}-found{f'-{number}' * (number > 1)}.csv" for number in count(1))
    path = next(path for path in paths if not path.exists() or path.read_bytes() == content)
    path.write_bytes(content)
    return path


def describe(candidate: Any) -> str:
    facts = candidate["name"], *candidate["institutions"][:2], counted(candidate["works"], "work")
    topics = f" on {' / '.join(candidate['topics'])}" if candidate["topics"] else ""
    return f"{candidate['id']}: {', '.join(facts)}{topics}"


def _without_name_as_id(member: Entry) -> Entry:
    """A plain list's bare name is also tried as an id, which would fill the sheet's id column with names."""
    is_name = " " in member.get("id", "") and member["id"] == member.get("name")
    return {field: value for field, value in member.items() if field != "id" or not is_name}


def _person(member: Entry, found: Any) -> Any:
    """The user's own entry stays, unless it is another form of the OpenAlex id."""
    own = member.get("person", "")
    return own if own and not (found["author"] and _OPENALEX.search(own)) else found["author"]


def _conflict(entry: Entry) -> str:
    """As the pool's reader takes it."""
    who = " ".join(entry[field] for field in ("name", "email", "orcid") if field in entry) or entry.get("id", "All")
    return f"{who} ({entry['affiliation']})" if "affiliation" in entry else who
