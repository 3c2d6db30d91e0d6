"""enrich and enrichments."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from peerlode import inputs, output
from peerlode.output import Format, FormatOption, LimitOption, messages
from peerlode.session import connect, segment
from peerlode_core.errors import InvalidError, TooLargeError

if TYPE_CHECKING:
    from peerlode.api import Api

app = typer.Typer()
_OUTCOMES = {
    "attached": "attached",
    "review": "waiting for review",
    "namesake": "with only a namesake's page",
    "none": "with no page",
    "failed": "failed",
    "waiting": "not yet tried",
}
_MOST_SHOWN = 50  # people in a table


@app.command()
def enrich(
    context: typer.Context,
    persons: Annotated[list[str] | None, Argument(help="peerlode ids, source ids or ORCIDs.")] = None,
    page: Annotated[str | None, Option(help="One person's page: a URL or an HTML file.")] = None,
    name: Annotated[str | None, Option(help="Whom the page is about. It joins the right namesake.")] = None,
    people: Annotated[Path | None, Option(help="A list or sheet of people, as for a pool.")] = None,
    min_papers: Annotated[int | None, Option(min=1, help="Everyone with at least so many papers.")] = None,
    resume: Annotated[str | None, Option(metavar="ID", help="Carry on with a job, and retry its failures.")] = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Find and read people's homepages, and add what they say to the profiles."""
    if sum(map(bool, (persons or page, people, min_papers, resume))) != 1:
        raise InvalidError("Give one of: people's ids, --page, --people, --min-papers and --resume.")
    if (name and not page) or (page and (len(persons or ()) > 1 or not (persons or name))):
        raise InvalidError("--page takes one person's id, or --name, or both.")
    wanted = [{"person": person, "name": name or ""} for person in persons or [""]]
    upload = _upload(page) if page and not _is_url(page) else None
    with connect(context, writes=True) as api:
        if resume:
            started = api.post(f"/v1/enrichments/{segment(resume)}/resume")
        elif upload is not None:
            started = api.upload("/v1/enrichments/uploads", upload, filename=inputs.printable(page), **wanted[0])
        elif min_papers:
            started = api.post("/v1/enrichments", {"min_papers": min_papers})
        else:
            listed = _listed(api, people) if people else [one | {"url": page or ""} for one in wanted]
            started = api.post("/v1/enrichments", {"people": listed})
        key = started["job"]["id"]
        ended = api.wait_for(f"/v1/enrichments/{key}", lambda job: f"{key}: reading pages ({job['waiting']:,} to go)")
        _report(api, ended, form, _MOST_SHOWN if form is Format.TABLE else ended["people"])
    if ended["job"]["state"] != "done" or 0 < ended["people"] == ended["failed"]:
        raise typer.Exit(1)


@app.command()
def enrichments(
    context: typer.Context,
    job: Annotated[str | None, Argument(help="Show what became of this job's people.")] = None,
    cancel: Annotated[bool, Option("--cancel", help="Stop that job.")] = False,
    limit: LimitOption = 50,
    form: FormatOption = Format.TABLE,
) -> None:
    """List the enrichment jobs, newest first, or one job's people."""
    if cancel and not job:
        raise InvalidError("Say which job to cancel.")
    with connect(context, finishes_work=False) as api:
        if job:
            path = f"/v1/enrichments/{segment(job)}"
            return _report(api, api.post(f"{path}/cancel") if cancel else api.get(path), form, limit)
        found = api.collect("/v1/enrichments", limit)["items"]
    if not found:
        messages.print("Nobody has been enriched.")
    rows = ((one["job"]["id"], one["job"]["state"], *(one[count] for count in ("people", *_OUTCOMES))) for one in found)
    return output.show(form, {"items": found}, ("id", "state", "people", *_OUTCOMES), rows)


def _is_url(page: str) -> bool:
    return "://" in page or (page.lower().startswith("www.") and not Path(page).exists())


def _upload(page: str) -> bytes:
    from peerlode_extractor.pages.page import LARGEST_PAGE

    if Path(page).is_dir():
        raise InvalidError(f"{inputs.printable(page)} is a folder. Name the page's HTML file.")
    content = bytearray()
    for chunk in inputs.named([page])[0].chunks:
        if len(content := content + chunk) > LARGEST_PAGE:
            raise TooLargeError(f"{inputs.printable(page)} is larger than {LARGEST_PAGE // 1_000_000} MB.")
    return bytes(content)


def _listed(api: "Api", path: Path) -> list[dict[str, str]]:
    from peerlode.calls.pools import read_pool, resolve_pool

    if not (found := resolve_pool(api, read_pool(path))):
        raise InvalidError(f"{inputs.printable(path)}: Nobody on the list was found in the network.")
    return [{"person": person} for person in reversed(found)]


def _report(api: "Api", enrichment: Any, form: Format, limit: int) -> None:
    job, count = enrichment["job"], enrichment["people"]
    found = api.collect(f"/v1/enrichments/{job['id']}/people", limit)["items"]
    rows = ((one["person_id"], one["outcome"], " ".join(one["page_ids"]), "\n".join(one["notes"])) for one in found)
    output.show(form, enrichment | {"items": found}, ("id", "outcome", "pages", "notes"), rows)
    outcomes = [f"{enrichment[outcome]:,} {words}" for outcome, words in _OUTCOMES.items() if enrichment[outcome]]
    messages.print(f"{job['id']}: {', '.join(outcomes) or 'nobody has that many papers'}.")
    if len(found) < count:
        messages.print(f"To see them all: peerlode enrichments {job['id']} --limit {count}")
    if enrichment["review"]:
        messages.print("To see the pages that wait: peerlode pages")
    if job["state"] in ("failed", "cancelled"):
        advice = f"To carry on: peerlode enrich --resume {job['id']}"
        messages.print(f"{job['error'] or 'It was cancelled.'} {advice}", style="red" if job["error"] else "")
