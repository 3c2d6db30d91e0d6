"""How people, papers and venues that were found are shown: as CSV columns, or in a table with their evidence."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from peerlode import output
from peerlode.output import Format
from peerlode_core.wording import counted


class Layout(NamedTuple):
    noun: str
    columns: tuple[str, ...]  # of the CSV, between the query and the score
    values: Callable[[Any], Sequence[Any]]
    who: Callable[[Any], Sequence[str | None]]  # the table's lines
    why: Callable[[Any], Sequence[str | None]]


def show(form: Format, layout: Layout, answers: Sequence[Any]) -> None:
    """Each answer has its `query` and its `items`."""
    if form is Format.CSV:
        rows = ((answer["query"], *layout.values(hit), hit["score"]) for answer in answers for hit in answer["items"])
        output.write_csv(("query", *layout.columns, "score"), rows)
        return
    for answer in answers:
        cells = (
            (rank, _lines(layout.who(hit)), hit["score"], _lines(layout.why(hit)) + "\n")
            for rank, hit in enumerate(answer["items"], 1)
        )
        output.show(form, answer, ("#", layout.noun, "score", "evidence"), cells, title=answer["query"][:200])


def cite(paper: Any) -> str:
    where = " ".join(str(part) for part in (paper["venue"], paper["year"]) if part)
    return str(paper["title"]) + f" ({where})" * bool(where)


def _lines(parts: Sequence[str | None]) -> str:
    return "\n".join(filter(None, parts))


def _papers_behind(hit: Any) -> list[str]:
    summary = [counted(hit["matching_papers"], "paper" if hit.get("named") else "matching paper")]
    summary += [f"topic: {topic['label']}" for topic in hit["topics"][:1]]
    if concepts := hit.get("concepts"):
        summary.append(f"concepts: {', '.join(concept['name'] for concept in concepts[:3])}")
    return ["; ".join(summary), *(f"• {cite(evidence['paper'])}" for evidence in hit["papers"])]


def _byline(hit: Any) -> str:
    names = ", ".join(author["name"] for author in hit["authors"][:3])
    return f"{names} et al." if hit["author_count"] > 3 else names


def _why_paper(hit: Any) -> list[str | None]:
    summary = [f"words: {', '.join(hit['words'])}"] if hit["words"] else []
    summary += [f"topic: {topic['label']}" for topic in hit["topics"][:1]]
    summary += [counted(hit["citations"], "citation")] * bool(hit["citations"])
    return ["; ".join(summary), hit["passage"], *(f"• cited by {cite(one['paper'])}" for one in hit["cited_by"])]


PEOPLE = Layout(
    "person",
    ("person", "source_id", "name"),
    lambda hit: (hit["person"]["id"], hit["source_id"], hit["person"]["name"]),
    lambda hit: (hit["person"]["name"], hit["person"]["id"], hit["person"]["affiliation"]),
    _papers_behind,
)
PAPERS = Layout(
    "paper",
    ("paper", "source_id", "title", "year", "venue"),
    lambda hit: [hit["paper"][key] for key in ("id", "source_id", "title", "year", "venue")],
    lambda hit: (cite(hit["paper"]), _byline(hit), hit["paper"]["id"]),
    _why_paper,
)
VENUES = Layout(
    "venue",
    ("venue", "name"),
    lambda hit: (hit["venue"]["id"], hit["venue"]["name"]),
    lambda hit: (hit["venue"]["name"], hit["venue"]["id"]),
    _papers_behind,
)
