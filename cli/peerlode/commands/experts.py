"""experts."""

from pathlib import Path
from typing import Annotated, Any

import typer

from peerlode import output
from peerlode.commands.files import read_records
from peerlode.output import Format, FormatOption, LimitOption, messages
from peerlode.session import connect
from peerlode_core.errors import InvalidError

app = typer.Typer()


@app.command()
def experts(
    context: typer.Context,
    query: Annotated[list[str] | None, typer.Argument(help="A subject, or a whole abstract.")] = None,
    queries: Annotated[
        Path | None, typer.Option(help="A file of papers: each one's title and abstract is a query.")
    ] = None,
    pool: Annotated[Path | None, typer.Option(help="Only these people: an id, source id or ORCID a line.")] = None,
    model: str = "",
    limit: LimitOption = 10,
    form: FormatOption = Format.TABLE,
) -> None:
    """Rank the people who know about something, with the evidence."""
    if bool(query) == bool(queries):
        raise InvalidError("Give either a query or --queries FILE.")
    text = " ".join(query or ())
    asked = [(r.id or r.title, f"{r.title} {r.abstract}") for r in read_records(queries)] if queries else [(text, text)]
    people, answers = _read_pool(pool) if pool else [], []
    with connect(context) as api, output.progress_bar() as bar:
        for name, wording in bar.track(asked, description="searching"):
            answer = api.collect("/v1/experts/search", limit, {"q": wording, "pool": people, "model": model})
            if answer["notice"] and not (queries and answer["items"]):
                messages.print(f"{name}: {answer['notice']}" if queries else answer["notice"])
            answers.append({"query": name, **answer})
    if form is Format.CSV:
        rows = (
            (a["query"], e["person"]["id"], e["source_id"], e["person"]["name"], e["score"])
            for a in answers
            for e in a["items"]
        )
        output.write_csv(("query", "person", "source_id", "name", "score"), rows)
        return
    for answer in answers:
        cells = (_cells(rank, expert) for rank, expert in enumerate(answer["items"], 1))
        output.show(form, answer, ("#", "person", "score", "evidence"), cells, title=answer["query"][:200])


def _read_pool(path: Path) -> list[str]:
    people = list(filter(None, map(str.strip, path.read_text("utf-8-sig", "replace").splitlines())))
    if not people:
        raise InvalidError(f"{path} names nobody.")
    return people


def _cells(rank: int, expert: Any) -> tuple[Any, ...]:
    person, count = expert["person"], expert["matching_papers"]
    who = "\n".join(filter(None, (person["name"], person["id"], person["affiliation"])))
    why = [
        f"{count} matching paper{'s' * (count > 1)}"
        + "".join(f"; topic: {topic['label']}" for topic in expert["topics"][:1])
    ]
    for paper in (evidence["paper"] for evidence in expert["papers"]):
        where = " ".join(str(part) for part in (paper["venue"], paper["year"]) if part)
        why.append(f"• {paper['title']}" + f" ({where})" * bool(where))
    return rank, who, expert["score"], "\n".join(why) + "\n"
