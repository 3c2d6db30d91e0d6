"""serve, status, cancel and reindex."""

from contextlib import closing
from typing import Any

import typer

from peerlode import output
from peerlode.output import Format, FormatOption, messages
from peerlode.session import connect, segment, settings_of, stop_request
from peerlode_core import ids
from peerlode_core.errors import ConflictError, PeerlodeError, UnavailableError

app = typer.Typer()


@app.command()
def serve(context: typer.Context) -> None:
    """Serve the web page and the API at --port (8000), on loopback or --host. Commands then use it."""
    from peerlode.embedded import running
    from peerlode.folder import DataFolder
    from peerlode_core.telemetry import tracing

    settings = settings_of(context)
    folder = DataFolder(settings.data)
    if url := folder.claim():
        raise ConflictError(f"{settings.data} is being served already, at {url}.")
    stopped = stop_request()
    with tracing.exporting("server"), closing(folder), running(settings, settings.port, settings.host) as url:
        folder.announce(url)
        messages.print(f"Serving {settings.data} at {url}, until Ctrl-C. The API is described at {url}/docs")
        stopped.wait()


@app.command()
def status(context: typer.Context, form: FormatOption = Format.TABLE) -> None:
    """Show the network's size, the topic models, and unfinished work."""
    with connect(context, finishes_work=False) as api:
        found = api.get("/v1/status")
    rows = [(name, f"{found[name]}") for name in ("papers", "people", "venues") if found[name] is not None]
    rows += [
        (f"model {m['kind']}", f"version {m['version']}, {m['topics']} topics, trained by {m['backend']}")
        for m in found["models"]
    ]
    if graph := found["wikipedia"]:
        rows += [("Wikipedia", f"{graph['pages']:,} pages, {graph['categories']:,} categories")]
    rows += [("Wikipedia", advice) for advice in [found["wikipedia_advice"]] if advice]
    rows += [("dead letters", f"{s['dead_letters']:,} in {s['name']}") for s in found["services"] if s["dead_letters"]]
    rows += [("unfinished", work["error"] or f"{work['stage']}, {work['progress']:.0%}") for work in found["backlog"]]
    output.show(form, found, ("item", "value"), rows)


@app.command()
def cancel(context: typer.Context, job: str) -> None:
    """Cancel a job, such as an import or a training."""
    homes = {
        ids.TRAINING.prefix: "trainings",
        ids.HARVEST.prefix: "harvests",
        ids.ENRICHMENT.prefix: "enrichments",
        ids.WIKI_JOB.prefix: "wiki/jobs",
        ids.REINDEXING.prefix: "reindexings",
        ids.REVIEW_PREFIX: "reviews",
    }
    home = next((home for prefix, home in homes.items() if job.strip().lower().startswith(prefix)), "imports")
    path = f"/v1/{home}/{segment(job)}"
    with connect(context, writes=True, finishes_work=False) as api:
        api.post(f"{path}/cancel")
        messages.print(f"{job} is {api.wait_for(path, lambda _: 'cancelling')['job']['state']}.")


@app.command()
def reindex(context: typer.Context, form: FormatOption = Format.TABLE) -> None:
    """Build the paper index anew. Searches are answered meanwhile."""
    with connect(context, writes=True, finishes_work=False) as api:
        job = api.post("/v1/reindexings")["job"]["id"]
        messages.print(f"Rebuilding as {job}. It outlives Ctrl-C; `peerlode cancel {job}` then ends it.")
        ended = api.wait_for(f"/v1/reindexings/{job}", _describe)
    if ended["job"]["state"] != "done":
        raise PeerlodeError("The rebuild was cancelled.")
    output.show(form, ended, ("job", "papers"), [[job, ended["papers"]]])


def _describe(rebuild: Any) -> str:
    if error := rebuild["job"]["error"]:
        raise UnavailableError(f"{error} The rebuild goes on when it can.")
    return f"rebuilding the index ({rebuild['papers']:,} papers)"
