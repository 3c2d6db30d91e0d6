"""Suggestions for a corpus's last year, from the years before:  python -m benchmarks.suggestions DATA

Target: a tenth above BM25 nearest neighbours, in reciprocal rank for venues and in average precision for citations.
"""

import argparse
import json
import tempfile
from collections import Counter
from pathlib import Path

import httpx
import numpy as np

from benchmarks.command import output_of, serving
from benchmarks.library import opened
from benchmarks.search_quality import average_precision
from peerlode_core import ids
from peerlode_core.database import Database
from peerlode_core.settings import Settings
from peerlode_core.text import terms
from peerlode_search.filters import Filter
from peerlode_search.library import Library
from peerlode_search.query import Query, interpret
from peerlode_search.rankers import Fused, Question
from peerlode_search.ranking import Weights

HELD_OUT = ("vispubdata", 1), ("vispubdata", 2), ("acl", 1)  # years; vispubdata's last has only 11 papers
SAMPLE, DEPTH = 2000, 100
TUNED_ON = slice(500, 1100)  # of the shuffled papers: the venue weights were chosen on these, so they are not scored
NEIGHBOURS = 10, 30, 100, 300  # the peer gets whichever number suits it best on the held-out papers themselves


def split(folder: Path, files: list[Path], years: int) -> tuple[list[dict], list[dict]]:
    """Imports all but the last years, and returns the papers in the network's order, and a sample of the rest."""
    papers = [json.loads(line) for file in files for line in output_of(folder, "convert", file).splitlines()]
    last = max(paper.get("year", 0) for paper in papers) + 1 - years
    earlier = [paper for paper in papers if paper.get("year", 0) < last]
    if not (folder / "search").exists():
        with tempfile.NamedTemporaryFile("w", suffix=".jsonl") as file:
            file.writelines(f"{json.dumps(paper)}\n" for paper in earlier)
            file.flush()
            output_of(folder, "import", file.name)
    later = [paper for paper in papers if paper.get("year", 0) >= last]
    order = np.delete(np.random.default_rng(0).permutation(len(later)), TUNED_ON)
    return earlier, [later[i] for i in order[:SAMPLE]]


def cited(paper: dict) -> set[str]:
    return {*paper.get("references", ()), *(one["value"] for one in paper.get("outside_references", ()))}


def cited_authors(folder: Path, asked: list[tuple[str, set[int]]]) -> dict:
    """What citations add to expert search, if the authors whom a paper cites are the experts on its title."""
    with opened(Settings(data=folder)) as (library, _):
        edition, found = library.edition(), {"with citations": [], "without": []}
        for title, papers in asked:
            question = Question(library, edition, interpret(title, library.lexicon(edition)), Filter())
            right = set(edition.catalogue.authors.take(edition.catalogue.rows(np.array(list(papers)))).values)
            for scores, weights in zip(found.values(), (Weights(), Weights(citations=0)), strict=True):
                scores.append(average_precision(Fused(question, weights).people().things, right))
    return {name: round(float(np.mean(scores)), 3) for name, scores in found.items()}


def measure(folder: Path, files: list[Path], years: int) -> dict:
    earlier, manuscripts = split(folder, files, years)
    number_of = {paper.get(key, "").lower(): number for number, paper in enumerate(earlier, 1) for key in ("id", "doi")}
    edition = Library(Settings(), folder / "search", Database.at(folder / "search/store.sqlite")).edition()
    scores, citing = {"venues": [], "citations": []}, []
    with serving(folder) as url, httpx.Client(base_url=url, trust_env=False, timeout=600) as http:

        def suggested(kind: str, paper: dict) -> list[dict]:
            draft = {key: paper[key] for key in ("title", "abstract", "authors") if key in paper}
            return (
                http.post(f"/v1/suggestions/{kind}", params={"limit": DEPTH}, json=draft)
                .raise_for_status()
                .json()["items"]
            )

        if http.get("/v1/status").json()["papers"] != len(earlier):
            raise SystemExit("The network merged papers, so their numbers no longer follow the file.")
        for paper in manuscripts:
            query = Query("", terms(f"{paper['title']} {paper.get('abstract', '')}"))
            rows, strengths = edition.search(query, Filter(), max(NEIGHBOURS))
            near = list(zip(edition.catalogue.ids[rows].tolist(), strengths, strict=True))
            if venue := paper.get("venue"):
                rankings = [[hit["venue"]["name"] for hit in suggested("venues", paper)]]
                for count in NEIGHBOURS:
                    votes = Counter()
                    for number, score in near[:count]:
                        votes[earlier[number - 1].get("venue", "")] += score
                    rankings.append([name for name, _ in votes.most_common(DEPTH)])
                scores["venues"].append([average_precision(ranked, {venue}) for ranked in rankings])
            if right := {number_of[key.lower()] for key in cited(paper) if key.lower() in number_of}:
                citing.append((paper["title"], right))
                ours = [ids.PAPER.parse(hit["paper"]["id"]) for hit in suggested("citations", paper)]
                rankings = ours, [number for number, _ in near[:DEPTH]]
                scores["citations"].append([average_precision(ranked, right) for ranked in rankings])
    report = {"experts": cited_authors(folder, citing)} if citing else {}
    for kind, rows in scores.items():
        if rows:
            ours, *peers = np.mean(rows, 0).tolist()
            report[kind] = {"manuscripts": len(rows), "peerlode": round(ours, 3), "bm25": round(max(peers), 3)}
    return report


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--keep", type=Path, help="a folder for the data folders, which are used again")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for corpus, years in HELD_OUT:
            files = sorted((arguments.data / "corpora" / corpus).iterdir())
            print(
                corpus, years, measure(Path(arguments.keep or scratch, f"{corpus}-{years}"), files, years), flush=True
            )


if __name__ == "__main__":
    main()
