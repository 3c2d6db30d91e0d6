"""How well search ranks:  python -m benchmarks.search_quality DATA

Our version of ArnetMiner's Table 6, what each signal adds, and the default's weights under cross-validation.
Targets, as MAP for people: .42 on the tracks within the pool, .14 on the tracks, .145 on the workshops.
"""

import argparse
import csv
import io
import json
import tempfile
from collections import defaultdict
from dataclasses import asdict, replace
from itertools import chain
from pathlib import Path

import numpy as np

from benchmarks.command import output_of, serving
from benchmarks.library import opened
from peerlode_core import pools
from peerlode_core.clients import Clients
from peerlode_core.settings import Settings
from peerlode_core.stubs.wiki_mapper.v1.wiki_mapper_pb2 import ScorePapersRequest
from peerlode_search.filters import Filter
from peerlode_search.library import Library
from peerlode_search.query import interpret
from peerlode_search.rankers import MODELS, TOPIC_MODELS, Fused, Question
from peerlode_search.ranking import Matches, Weights, scaled

DEPTH, DRAWS, FOLDS = 1000, 80, 4
TASKS = "tracks in the pool", "tracks", "workshops"
TARGETS = np.array([0.42, 0.14, 0.145])


def average_precision(ranked, relevant) -> float:
    hits = np.isin(ranked[:DEPTH], list(relevant))
    return float((hits * hits.cumsum() / np.arange(1, len(hits) + 1)).sum() / len(relevant))


class Labels:
    """A workshop's own papers and venue, where the corpus has them, are the right answers for those two searches."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.people, self.papers, self.venues = folder, defaultdict(set), defaultdict(set), {}
        self.titles = {
            q["id"]: q["title"] for q in map(json.loads, (folder / "queries.jsonl").read_text().splitlines())
        }
        self.pool = (folder / "pool.txt").read_text().split()
        for query, person, _ in map(str.split, (folder / "qrels.tsv").read_text().splitlines()):
            self.people[query].add(person)

    def add_papers(self, lines: str) -> None:
        for paper in map(json.loads, lines.splitlines()):
            if (query := f"workshop:{paper.get('venue', '').lower()}") in self.titles:
                self.papers[query].add(paper["id"])
                self.venues[query] = {paper["venue"]}


def table_row(folder: Path, labels: Labels, model: str) -> dict:
    """Through the command line."""

    def scored(command: str, column: str, relevant: dict, depth: int, *options: object) -> dict:
        queries = folder / "queries.jsonl"
        queries.write_text(
            "".join(json.dumps({"id": query, "title": labels.titles[query]}) + "\n" for query in relevant)
        )
        asked = "--queries", queries, "--model", model, "--limit", depth, "--format", "csv"
        ranked = defaultdict(list)
        for row in csv.DictReader(io.StringIO(output_of(folder, command, *asked, *options))):
            ranked[row["query"]].append(row[column])
        return {query: average_precision(ranked[query], right) for query, right in relevant.items()}

    tracks = {query: people for query, people in labels.people.items() if query.startswith("track")}
    pooled = scored("experts", "source_id", tracks, DEPTH, "--pool", labels.folder / "pool.txt")
    everyone = scored("experts", "source_id", labels.people, DEPTH)
    columns = {
        TASKS[0]: list(pooled.values()),
        TASKS[1]: [value for query, value in everyone.items() if query.startswith("track")],
        TASKS[2]: [value for query, value in everyone.items() if query.startswith("workshop")],
        "papers": list(scored("papers", "source_id", labels.papers, 100).values()),
        "venues": list(scored("venues", "name", labels.venues, 100).values()),
    }
    return {name: round(float(np.mean(values)), 3) for name, values in columns.items()}


class Trials:
    """The default ranking under other weights, in this process."""

    def __init__(self, library: Library, clients: Clients, labels: Labels) -> None:
        everyone = sorted({*labels.pool, *chain(*labels.people.values())})
        numbers = {name: number for number, name in pools.members(clients.network, everyone).items()}
        edition, pool = library.edition(), Filter(people=tuple(map(numbers.get, labels.pool)))
        self._wiki, lexicon = clients.wiki, library.lexicon(edition)
        self._asked = [
            [
                (
                    Question(library, edition, interpret(title, lexicon), admitted),
                    set(map(numbers.get, labels.people[query])),
                )
                for query, title in labels.titles.items()
                if query.startswith(prefix)
            ]
            for prefix, admitted in (("track", pool), ("track", Filter()), ("workshop", Filter()))
        ]

    def scores(self, weights: Weights, concepts: float = 0) -> list[np.ndarray]:
        """For each task, each query's average precision."""

        def ranked(question: Question) -> np.ndarray:
            matches = self._with_concepts(question, weights, concepts) if concepts else None
            return Fused(question, weights, matches).people().things

        return [np.array([average_precision(ranked(asked), right) for asked, right in task]) for task in self._asked]

    def _with_concepts(self, question: Question, weights: Weights, weight: float) -> Matches:
        edition, found = (
            question.edition,
            self._wiki.ScorePapers(ScorePapersRequest(text=question.query.text, limit=DEPTH)),
        )
        usual = question.library.match(edition, question.query, question.admitted, replace(weights, sharpness=1))
        rows, scores = edition.matches(np.array(found.papers), np.array(found.scores))
        total = np.bincount(usual.rows, usual.scores, len(edition.catalogue.ids))
        total[rows] += weight * scaled(scores)
        rows = np.flatnonzero(total * question.admitted.papers(edition.catalogue))
        return Matches(rows, scaled(total[rows]) ** weights.sharpness)


def means(scores) -> list[float]:
    return [round(float(task.mean()), 3) for task in scores]


def cross_validated(trials: Trials) -> list[float]:
    """Each fold of queries is scored with weights that the other folds chose from random draws."""
    random, default = np.random.default_rng(0), asdict(Weights())
    spread = {name: 0.5 if name in ("sharpness", "focus") else 1 for name in default}
    drawn = [
        Weights(
            **{
                name: value * random.uniform(1 - 0.6 * spread[name], 1 + 0.6 * spread[name])
                for name, value in default.items()
            }
        )
        for _ in range(DRAWS)
    ]
    tasks = [np.array(rows) for rows in zip(*map(trials.scores, drawn), strict=True)]
    held_out = [np.zeros(task.shape[1]) for task in tasks]
    for fold in range(FOLDS):
        tested = [np.arange(task.shape[1]) % FOLDS == fold for task in tasks]
        ratios = np.array([task[:, ~mask].mean(1) for task, mask in zip(tasks, tested, strict=True)]).T / TARGETS
        best = np.argmax(ratios.min(1) + ratios.mean(1))
        for task, mask, scores in zip(tasks, tested, held_out, strict=True):
            scores[mask] = task[best, mask]
    return means(held_out)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--keep", type=Path, help="a data folder to use, which is filled if it is new")
    parser.add_argument("--parts", nargs="+", default=["table", "signals", "folds"])
    parser.add_argument("--models", nargs="+", default=MODELS)
    arguments = parser.parse_args()
    labels = Labels(arguments.data / "experts/acl-topics")
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch, "data")
        if not folder.exists():
            output_of(folder, "import", labels.folder / "papers.jsonl.gz")
        if "table" in arguments.parts:
            labels.add_papers(output_of(folder, "convert", labels.folder / "papers.jsonl.gz"))
            print(f"{len(labels.venues)} workshops have papers in the corpus")
            trained = {model["kind"] for model in json.loads(output_of(folder, "status", "--format", "json"))["models"]}
            with serving(folder):
                for model in arguments.models:
                    if model in TOPIC_MODELS and model not in trained:
                        output_of(folder, "train", "--model", model)
                    print(f"{model:8}", table_row(folder, labels, model), flush=True)
        with opened(Settings(data=folder)) as (library, clients):
            trials = Trials(library, clients, labels)
            print(TASKS, "\ndefault", means(trials.scores(Weights())))
            for name in [name for name in asdict(Weights()) if name != "sharpness"] * ("signals" in arguments.parts):
                print(f"without {name:10}", means(trials.scores(replace(Weights(), **{name: 0}))), flush=True)
            for weight in (0.1, 0.25) * ("signals" in arguments.parts):
                print(f"with concepts at {weight}", means(trials.scores(Weights(), weight)), flush=True)
            if "folds" in arguments.parts:
                print("cross-validated", cross_validated(trials))


if __name__ == "__main__":
    main()
