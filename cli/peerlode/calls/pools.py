"""A pool file's members, and who of them the network knows."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from peerlode.calls.files import load
from peerlode.output import messages
from peerlode_core.people_lists import pools
from peerlode_core.people_lists.people import Entry
from peerlode_core.wording import counted

if TYPE_CHECKING:
    from peerlode.api import Api


def read_pool(path: Path) -> list[Entry]:
    return pools.read_pool(load(path))


def identities(members: list[Entry]) -> tuple[list[Entry], list[str]]:
    """What each member is looked up by, and what the file calls them."""
    entries = [{field: member[field] for field in pools.IDENTITY if field in member} for member in members]
    return entries, [next(iter(entry.values()), "") for entry in entries]


def resolve_pool(api: "Api", members: list[Entry]) -> dict[str, str]:
    """The peerlode id of each member who is found, with what the pool calls them. Reports the others."""
    entries, labels = identities(members)
    findings = api.post("/v1/pools/resolve", {"entries": entries})["items"]
    report_unidentified("In the pool", zip(labels, findings, strict=True))
    found = [
        (finding["person"]["id"], label) for label, finding in zip(labels, findings, strict=True) if finding["person"]
    ]
    return dict(found[::-1])


def report_unidentified(where: str, findings: Iterable[tuple[str, Any]]) -> None:
    for label, finding in findings:
        if finding["state"] == "unknown":
            messages.print(f"{where}, {label} is not in the network.", style="yellow")
        elif finding["state"] == "ambiguous":
            messages.print(
                f"{where}, {label} is ambiguous. Give an id, ORCID or institution; it may be:", style="yellow"
            )
            for one in finding["candidates"]:
                facts = one["id"], one["name"], counted(one["paper_count"], "paper")
                messages.print("  " + ", ".join(filter(None, (*facts, one["affiliation"]))))
