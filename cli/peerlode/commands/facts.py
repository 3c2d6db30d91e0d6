"""facts, edit, and the queue of pages."""

import sys
from typing import Annotated, Any, Literal

import typer
from typer import Argument, Option

from peerlode import output
from peerlode.commands.network import Person
from peerlode.output import Format, FormatOption, LimitOption, messages
from peerlode.session import connect, segment
from peerlode_core.errors import InvalidError

app = typer.Typer()
PageId = Annotated[str, Argument(help="As `peerlode pages` lists it.")]


@app.command()
def facts(
    context: typer.Context,
    person: Person,
    edits: Annotated[bool, Option("--edits", help="List the edits instead, newest first.")] = False,
    form: FormatOption = Format.TABLE,
) -> None:
    """Show what pages and editors say of a person, with the evidence."""
    with connect(context) as api:
        path = f"/v1/people/{segment(person)}"
        found = api.collect(f"{path}/edits", sys.maxsize) if edits else api.get(f"{path}/facts")
    if edits:
        output.show_items(form, found["items"], ("time", "field", "action", "values", "by"))
    else:
        _show_facts(form, found)


@app.command()
def edit(
    context: typer.Context,
    person: Person,
    field: Annotated[str, Argument(help="Such as position, affiliation, email, homepage, interests or phd_date.")],
    values: Annotated[list[str] | None, Argument(help="One, or for interests several.")] = None,
    clear: Annotated[bool, Option("--clear", help="Keep the field empty.")] = False,
    revert: Annotated[bool, Option("--revert", help="Go back to what the pages say.")] = False,
    form: FormatOption = Format.TABLE,
) -> None:
    """Set a field of a profile. That outranks every page, now and later."""
    actions = [action for action, given in (("set", values), ("clear", clear), ("revert", revert)) if given]
    if len(actions) != 1:
        raise InvalidError("Give a value, or --clear, or --revert.")
    request = {"field": field.lower().replace("e-mail", "email").replace("-", "_"), "action": actions[0]}
    with connect(context, writes=True) as api:
        found = api.post(f"/v1/people/{segment(person)}/edits", request | {"values": values or []})
    _show_facts(form, found)


@app.command()
def pages(
    context: typer.Context,
    state: Annotated[Literal["waiting", "attached", "rejected"] | None, Option(case_sensitive=False)] = None,
    person: Annotated[str | None, Option(help="The pages attached to this person.")] = None,
    limit: LimitOption = 20,
    form: FormatOption = Format.TABLE,
) -> None:
    """List the homepages that wait for review, with the namesakes whose they may be."""
    state = state or ("attached" if person else "waiting")
    with connect(context) as api:
        found = api.collect("/v1/pages", limit, state=state, person=person)["items"]
    if not found:
        messages.print(f"No page is {state}.")
    _show_pages(form, {"items": found}, found)


@app.command()
def accept(
    context: typer.Context,
    page: PageId,
    person: Annotated[str, Argument(help="Needed unless there is one candidate.")] = "",
    form: FormatOption = Format.TABLE,
) -> None:
    """This page is this person's."""
    with connect(context, writes=True) as api:
        decided = api.post(f"/v1/pages/{segment(page)}/accept", {"person": person})
    _show_pages(form, decided, [decided])


@app.command()
def reject(context: typer.Context, page: PageId, form: FormatOption = Format.TABLE) -> None:
    """This page is nobody's in the network. What it said is forgotten."""
    with connect(context, writes=True) as api:
        decided = api.post(f"/v1/pages/{segment(page)}/reject")
    _show_pages(form, decided, [decided])


def _show_facts(form: Format, found: Any) -> None:
    rows = [(f["field"], f["value"], f["confidence"], f["source"] or _origin(f), f["text"]) for f in found["facts"]] + [
        (field, "", 1.0, "cleared", "") for field in found["cleared"]
    ]
    if not rows:
        messages.print(f"No facts are known of {found['name']}. `peerlode enrich` reads their homepage.")
    title = f"{found['name']} · {found['person_id']}"
    output.show(form, found, ("field", "value", "confidence", "source", "text"), rows, title)


def _origin(fact: Any) -> str:
    return f"{fact['origin']} by {fact['by']}" if fact["by"] else str(fact["origin"])


def _show_pages(form: Format, data: Any, found: list[Any]) -> None:
    def cells(page: Any) -> tuple[str, ...]:
        said = (fact["value"] for fact in page["facts"] if fact["field"] in ("position", "affiliation"))
        about = "\n".join(filter(None, (page["name"], *said, page["source"])))
        return page["id"], about, page["reason"], page["person_id"] or "\n".join(map(_candidate, page["candidates"]))

    output.show(form, data, ("id", "page", "reason", "person"), map(cells, found))


def _candidate(one: Any) -> str:
    person = one["person"]
    grounds = (
        person["affiliation"],
        f"lists {one['papers']} of {person['paper_count']} papers",
        one["same_institution"] and "same institution",
        one["same_identifier"] and "same ORCID or e-mail address",
    )
    return f"{person['id']} {person['name']} ({'; '.join(filter(None, grounds))})"
