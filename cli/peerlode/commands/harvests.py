"""harvest, refresh and harvests."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer import Argument, Option

from peerlode import output
from peerlode.output import Format, FormatOption, LimitOption, messages
from peerlode.session import connect
from peerlode_core.errors import InvalidError
from peerlode_core.wording import counted

if TYPE_CHECKING:
    from peerlode.api import Api

app = typer.Typer()
_COUNTS = "fetched", "added", "updated", "unchanged", "skipped"


@app.command()
def harvest(
    context: typer.Context,
    institution: Annotated[str | None, Option(help="A name, a ROR id or an OpenAlex id.")] = None,
    author: Annotated[str | None, Option(help="A name, an ORCID or an OpenAlex id.")] = None,
    venue: Annotated[str | None, Option(help="A name, an ISSN or an OpenAlex id.")] = None,
    search: Annotated[str | None, Option(help="Words in the title or the abstract.")] = None,
    people: Annotated[Path | None, Option(help="A list or sheet of names, institutions and ORCIDs.")] = None,
    provider: Annotated[Literal["openalex", "crossref"], Option("--from", case_sensitive=False)] = "openalex",
    since: Annotated[int | None, Option(min=1000, max=9999, help="The first year of publication.")] = None,
    limit: Annotated[int | None, Option(min=1, help="The most papers: 1,000 for a search, and otherwise all.")] = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Fetch papers from OpenAlex or Crossref, and return when they are searchable."""
    queries = {"institution": institution, "author": author, "venue": venue, "search": search}
    given = {kind: text for kind, text in (queries | {"people": people and people.name}).items() if text is not None}
    if len(given) != 1:
        raise InvalidError("Give one of --institution, --author, --venue, --search and --people.")
    ((kind, query),) = given.items()
    request: dict[str, Any] = {"provider": provider, "kind": kind, "query": query, "since": since, "limit": limit}
    if people:
        from peerlode import found_people
        from peerlode.calls.pools import read_pool

        members = read_pool(people)
        request["people"] = list(map(found_people.wanted, members))
    with connect(context, writes=True, finishes_work=False) as api:
        ended = _follow(api, api.post("/v1/harvests", request))
        if people:
            ended["people"] = api.collect(f"/v1/harvests/{ended['job']['id']}/people", len(members))["items"]
    if people and all(found["state"] != "waiting" for found in ended["people"]):
        ended["sheet"] = str(_report_people(people, members, ended["people"]))
    _finish(form, [ended])


@app.command()
def refresh(
    context: typer.Context,
    harvests: Annotated[list[str] | None, Argument(help="By default, every saved one.")] = None,
    full: Annotated[bool, Option("--full", help="Fetch everything again.")] = False,
    form: FormatOption = Format.TABLE,
) -> None:
    """Fetch what is new for saved harvests, and carry on with interrupted ones."""
    with connect(context, writes=True, finishes_work=False) as api:
        started = api.post("/v1/harvests/refresh", {"ids": harvests or [], "full": full})["items"]
        ended = [_follow(api, job) for job in started]
    if not ended:
        messages.print("No harvest is saved. Start one with `peerlode harvest`.")
    _finish(form, ended)


@app.command("harvests")
def list_harvests(context: typer.Context, limit: LimitOption = 50, form: FormatOption = Format.TABLE) -> None:
    """List the harvests, newest first."""
    with connect(context, finishes_work=False) as api:
        found = api.collect("/v1/harvests", limit)["items"]
    if not found:
        messages.print("Nothing has been harvested.")
    rows = (
        (h["job"]["id"], h["provider"], _subject(h), h["job"]["state"], h["fetched"], _day(h), h["saved"])
        for h in found
    )
    output.show(form, {"items": found}, ("id", "provider", "of", "state", "fetched", "refreshed", "saved"), rows)


def _day(job: Any) -> str:
    return str(job["refreshed_at"] or "")[:10]


def _subject(job: Any) -> str:
    return f"{job['kind']} {job['label'] or job['query'] or ''}".strip()


def _follow(api: "Api", started: Any) -> Any:
    key = started["job"]["id"]
    job = api.wait_for(
        f"/v1/harvests/{key}", lambda job: f"{key}: {job['job']['stage'] or 'finishing'} ({job['fetched']:,} papers)"
    )
    state = job["job"]["state"]
    if state == "done" or job["fetched"]:
        messages.print(f"{key}, {_subject(job)}: {', '.join(f'{job[name]:,} {name}' for name in _COUNTS)}.")
    if state != "done":
        advice = f" To carry on later: peerlode refresh {key}" if job["fetched"] else ""
        messages.print(f"Error: {key}: {job['job']['error'] or 'The harvest was cancelled.'}{advice}", style="red")
    elif job["fetched"] < job["available"]:
        messages.print(f"The provider counts {job['available']:,}; --limit sets how many to take.", style="yellow")
    return job


def _report_people(original: Path, members: list[Any], findings: list[Any]) -> Path:
    from peerlode import found_people

    unsettled = [found for found in findings if found["state"] != "found"]
    for found in unsettled:
        label = next(filter(None, map(members[found["row"]].get, ("name", "email", "orcid", "person", "id"))))
        candidates = f" The sheet lists {counted(len(found['candidates']), 'candidate')}." * bool(found["candidates"])
        messages.print(f"{label}: {found['reason']}.{candidates}", style="yellow")
    sheet = original if found_people.is_settled(members, findings) else found_people.write(original, members, findings)
    messages.print(f"Found {len(findings) - len(unsettled):,} of {len(members):,} people. The pool is {sheet}.")
    if unsettled:
        messages.print(
            'The others are its first rows. In each, copy the right candidate\'s id into the "person" column, add an '
            "affiliation, or delete the row; one that is left may be taken for a namesake.\n"
            f"Then hand it back: peerlode harvest --people {shlex.quote(str(sheet))}"
        )
    return sheet


def _finish(form: Format, ended: list[Any]) -> None:
    if form is not Format.TABLE:
        rows = ((job["job"]["id"], job["job"]["state"], *(job[name] for name in _COUNTS)) for job in ended)
        output.show(form, {"items": ended}, ("id", "state", *_COUNTS), rows)
    if any(job["job"]["state"] != "done" for job in ended):
        raise typer.Exit(1)
