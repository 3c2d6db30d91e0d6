"""concepts, fields, and wiki load, fetch and category."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from peerlode import output
from peerlode.commands.experts import pool_members
from peerlode.commands.files import read_records
from peerlode.listing import Listing
from peerlode.output import Format, FormatOption, LimitOption, messages
from peerlode.session import connect, segment
from peerlode_core.errors import InvalidError, PeerlodeError

if TYPE_CHECKING:
    from peerlode.api import Api

app = typer.Typer()
wiki = typer.Typer(help="Get a Wikipedia graph, and browse its categories.", no_args_is_help=True)
app.add_typer(wiki, name="wiki", cls=Listing)
_GRAPH_FILE = re.compile(r"((.*-)?(page|page_props|redirect|linktarget|categorylinks)\.sql|[^.].*\.tsv)(\.\w+)?", re.I)


@app.command()
def concepts(
    context: typer.Context,
    text: Annotated[list[str] | None, typer.Argument(help="A title, or a whole abstract.")] = None,
    person: Annotated[str | None, typer.Option(help="The concepts in a person's titles.")] = None,
    paper: Annotated[str | None, typer.Option(help="The concepts in a paper's title and abstract.")] = None,
    limit: LimitOption = 20,
    form: FormatOption = Format.TABLE,
) -> None:
    """List the concepts of a text, a person or a paper, with their Wikipedia pages."""
    if sum(map(bool, (text, person, paper))) != 1:
        raise InvalidError("Give one of a text, --person and --paper.")
    with connect(context) as api:
        if text:
            found = api.collect("/v1/concepts", limit, {"text": " ".join(text)})
        else:
            found = api.collect(
                f"/v1/{'people' if person else 'papers'}/{segment(person or paper or '')}/concepts", limit
            )
        if not any(concept["url"] for concept in found["items"]):
            messages.print(api.get("/v1/status").get("wikipedia_advice") or "No concept has a Wikipedia page.")
    output.show_items(form, found["items"], ("name", "share", "terms", "url"))


@app.command()
def fields(
    context: typer.Context,
    text: Annotated[list[str] | None, typer.Argument(help="A proposal's title and abstract.")] = None,
    queries: Annotated[Path | None, typer.Option(help="A file of papers: each one is a proposal.")] = None,
    pool: Annotated[Path | None, typer.Option(help="Only these people: one a line, or a spreadsheet.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=1000, help="How many experts for each field.")] = 5,
    form: FormatOption = Format.TABLE,
) -> None:
    """Split a proposal into its fields, and rank the experts in each."""
    if bool(text) == bool(queries):
        raise InvalidError("Give either a text or --queries FILE.")
    if queries:
        asked = [
            (record.id or record.title, f"{record.title}\n\n{record.abstract}") for record in read_records(queries)
        ]
    else:
        asked = [(" ".join(text or ()),) * 2]
    with connect(context) as api:
        members = pool_members(api, pool)
        options = {"experts": limit, "pool": list(members)}
        answers = [{"query": name, **api.post("/v1/fields", {"text": wording, **options})} for name, wording in asked]
    for expert in (expert for answer in answers for field in answer["fields"] for expert in field["experts"]):
        expert["source_id"] = members.get(expert["person"]["id"], expert["source_id"])
    if form is Format.CSV:
        rows = (
            (answer["query"], field["concept"]["name"], *_columns(expert))
            for answer in answers
            for field in answer["fields"]
            for expert in field["experts"] or [None]
        )
        output.write_csv(("query", "field", "person", "source_id", "name", "score"), rows)
        return
    for answer in answers:
        if form is Format.JSON:
            output.write_json(answer)
            continue
        if queries or not answer["fields"]:
            output.results.print(
                answer["query"][:200] + ": no terms were found." * (not answer["fields"]), style="bold"
            )
        for field in answer["fields"]:
            concept = field["concept"]
            output.results.print(f"{concept['name']} ({concept['share']:.0%}) {concept['url'] or ''}", style="bold")
            output.results.print(", ".join(field["terms"][:12]))
            _print_experts(field["experts"])


@wiki.command()
def load(
    context: typer.Context,
    paths: Annotated[list[Path], typer.Argument(help="SQL dumps or tables, plain or compressed, or their folder.")],
    form: FormatOption = Format.TABLE,
) -> None:
    """Load a graph from Wikipedia's SQL dumps, or from a folder of tables. It replaces the one before."""
    files = list(dict.fromkeys(file for path in paths for file in _files_in(path)))
    for file in files:  # so that a mistyped name uploads nothing
        if file.is_fifo():
            raise InvalidError(f"{file} is a pipe. Name the file itself; it may be compressed.")
        file.open("rb").close()
    with connect(context, writes=True, finishes_work=False) as api:
        _follow(api, api.upload("/v1/wiki/loads", _archive(files)), "rows", form)


@wiki.command()
def fetch(
    context: typer.Context,
    terms: Annotated[
        int | None, typer.Option(min=1, help="How many of the titles' commonest terms to look up.")
    ] = None,
    refresh: Annotated[bool, typer.Option("--refresh", help="Forget the replies of earlier fetches.")] = False,
    replace: Annotated[bool, typer.Option("--replace", help="Replace a graph that was loaded from files.")] = False,
    form: FormatOption = Format.TABLE,
) -> None:
    """Build the part of Wikipedia that the network's titles need, through its API. Set --contact to your address."""
    with connect(context, writes=True) as api:
        started = api.post("/v1/wiki/fetches", {"terms": terms, "refresh": refresh, "replace": replace})
        job = started["job"]["id"]
        messages.print(
            f"Fetching as {job}. After Ctrl-C, this command carries on with it; `peerlode cancel {job}` ends it."
        )
        _follow(api, started, "requests", form)


@wiki.command()
def category(
    context: typer.Context,
    name: Annotated[list[str] | None, typer.Argument(help="Without one, the categories with the most papers.")] = None,
    limit: LimitOption = 10,
    form: FormatOption = Format.TABLE,
) -> None:
    """Show a category's experts, and the categories and pages around it."""
    with connect(context) as api:
        if not name:
            output.show_items(form, api.collect("/v1/wiki/categories", limit)["items"], ("name", "papers", "url"))
            return
        path = f"/v1/wiki/categories/{segment(' '.join(name))}"
        found = api.get(path) | {"experts": api.collect(f"{path}/experts", limit)["items"]}
    if form is not Format.TABLE:
        output.show(form, found, ("person", "source_id", "name", "score"), map(_columns, found["experts"]))
        return
    output.results.print("{name} ({papers:,} papers) {url}".format_map(found["category"]), style="bold")
    for part in "parents", "children", "pages":
        if found[part]:
            listed = "; ".join("{name} ({papers:,})".format_map(entry) for entry in found[part][:limit])
            output.results.print(f"{part.title()}: {listed}")
    _print_experts(found["experts"])


def _files_in(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    if not (files := sorted(file for file in path.iterdir() if _GRAPH_FILE.fullmatch(file.name))):
        raise InvalidError(f"{path} has neither SQL dumps (such as enwiki-latest-page.sql.gz) nor tables (pages.tsv).")
    return files


def _archive(files: list[Path]) -> Iterator[bytes]:
    """A tar archive, made as it is sent, so that the files arrive together or not at all."""
    import tarfile

    with output.progress_bar() as bar:
        task = bar.add_task("uploading", total=sum(file.stat().st_size for file in files))
        for file in files:
            member = tarfile.TarInfo(file.name)
            member.size = file.stat().st_size
            yield member.tobuf()
            with file.open("rb") as content:  # no further than its size, in case it is still being downloaded
                while chunk := content.read(min(1 << 20, member.size - content.tell())):
                    bar.advance(task, len(chunk))
                    yield chunk
            yield bytes(-member.size % tarfile.BLOCKSIZE)
        yield bytes(2 * tarfile.BLOCKSIZE)


def _follow(api: "Api", started: Any, unit: str, form: Format) -> None:
    path = f"/v1/wiki/jobs/{started['job']['id']}"
    ended = api.wait_for(path, lambda found: f"{found['job']['stage']} ({found['handled']:,} {unit})")
    if ended["job"]["state"] != "done":
        raise PeerlodeError(f"{ended['job']['error'] or 'The job was cancelled.'} The graph stays as it was.")
    graph = ended["graph"]
    output.show(form, ended, list(graph), [list(graph.values())])


def _columns(expert: Any) -> tuple[Any, ...]:
    if not expert:
        return ("",) * 4
    person = expert["person"]
    return person["id"], expert["source_id"], person["name"], expert["score"]


def _print_experts(experts: list[Any]) -> None:
    rows = (
        (rank, f"{e['person']['name']}\n{e['person']['id']}", e["score"], e["matching_papers"], _titles(e["papers"]))
        for rank, e in enumerate(experts, 1)
    )
    output.write_table(("#", "person", "score", "papers", "best"), rows)
    if not experts:
        output.results.print("Nobody has written on this.\n")


def _titles(papers: list[Any]) -> str:
    return "".join(f"• {paper['title']}\n" for paper in papers)
