"""experts, papers, venues and complete."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from peerlode import hits, output
from peerlode.commands.files import read_records
from peerlode.output import Format, FormatOption, LimitOption, messages
from peerlode.session import connect
from peerlode_core.errors import InvalidError

if TYPE_CHECKING:
    from peerlode.api import Api

app = typer.Typer()


def _add_search(name: str, path: str, layout: hits.Layout, summary: str) -> None:
    @app.command(name, help=summary)
    def search(
        context: typer.Context,
        query: Annotated[list[str] | None, typer.Argument(help="A subject, a name, or a whole abstract.")] = None,
        queries: Annotated[
            Path | None, typer.Option(help="A file of papers: each one's title and abstract is a query.")
        ] = None,
        model: Annotated[str, typer.Option(help="default, lm, lda, at, act1, act2, act3 or efs.")] = "default",
        since: Annotated[int | None, typer.Option(min=1, max=9999, help="Only papers from this year on.")] = None,
        until: Annotated[int | None, typer.Option(min=1, max=9999, help="Only papers up to this year.")] = None,
        venue: Annotated[list[str] | None, typer.Option(help="Only papers at this venue. May be repeated.")] = None,
        institution: Annotated[str, typer.Option(help="Only people who are at this institution.")] = "",
        pool: Annotated[Path | None, typer.Option(help="Only these people: a list or a spreadsheet.")] = None,
        limit: LimitOption = 10,
        form: FormatOption = Format.TABLE,
    ) -> None:
        if bool(query) == bool(queries):
            raise InvalidError("Give either a query or --queries FILE.")
        asked = [(" ".join(query or ()),) * 2]
        if queries:  # a title's own quotes ask for no phrase
            asked = [
                (r.id or r.title, re.sub('["“”„«»]', "", f"{r.title} {r.abstract}")) for r in read_records(queries)
            ]
        options = {
            "model": model,
            "year_from": since,
            "year_to": until,
            "venue": venue or [],
            "institution": institution,
        }
        answers = []
        with connect(context) as api, output.progress_bar() as bar:
            members = pool_members(api, pool)
            for label, wording in bar.track(asked, description="searching"):
                answer = api.collect(path, limit, {"q": wording, "pool": list(members), **options})
                for hit in answer["items"] if members and layout is hits.PEOPLE else ():
                    hit["source_id"] = members[hit["source_id"]]
                if answer["notice"] and not (queries and answer["items"]):
                    messages.print(f"{label}: {answer['notice']}" if queries else answer["notice"])
                answers.append({"query": label, **answer})
        hits.show(form, layout, answers)


_add_search(
    "experts", "/v1/experts/search", hits.PEOPLE, "Rank the people who know about something, with the evidence."
)
_add_search("papers", "/v1/search/papers", hits.PAPERS, "Rank the papers on a subject.")
_add_search("venues", "/v1/search/venues", hits.VENUES, "Rank the venues that publish on a subject.")


@app.command()
def complete(
    context: typer.Context, text: list[str], limit: LimitOption = 5, form: FormatOption = Format.TABLE
) -> None:
    """List the people and subjects that start with the text."""
    with connect(context) as api:
        found = api.get("/v1/search/completions", q=" ".join(text), limit=limit)
    rows = ((item["text"], item["person"] and item["person"]["id"]) for item in found["items"])
    output.show(form, found, ("text", "person"), rows)


def pool_members(api: "Api", path: Path | None) -> dict[str, str]:
    """The peerlode id of each member who is found, with what the pool calls them. The others are reported."""
    if not path:
        return {}
    from peerlode.calls import pools

    if not (members := pools.resolve_pool(api, pools.read_pool(path))):
        raise InvalidError(f"Nobody in {path} was found in the network.")
    return members
