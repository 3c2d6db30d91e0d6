"""Name disambiguation, cross-validated by name:  python -m benchmarks.names DATA [--only PART]

default  each set through `import` and `export authorships`, once a fold, with a scorer that has not seen the fold
parts    the same, with the papers shuffled into ten imports (one fold of the ACL corpus, all of the others)
hmrf     the paper's method on each labelled name, with k given and estimated, and without each relation in turn
extremes time and memory for a very common name (2,000 people, 12,000 with co-authors) and for very large teams
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np

from benchmarks.command import output_of, serving
from benchmarks.pipeline import timed_import
from peerlode_disambiguator.identity import hmrf, relations
from peerlode_disambiguator.identity.mentions import Mention, Paper
from peerlode_disambiguator.identity.names import parse
from scripts import train_names
from scripts.train_names import FOLDS, SETS, fold_of, json_lines

People = dict[tuple[str, int], str]


def score(data: Path, labels: str, found: People, scratch: Path, folds: dict | None = None) -> float:
    """By the data folder's scorer; only the mentions in `folds`, if that is given."""
    gold, output = scratch / "gold.jsonl", scratch / "found.jsonl"
    rows = [row for row in json_lines(data / labels) if folds is None or (row["paper"], row["position"]) in folds]
    gold.write_text("\n".join(map(json.dumps, rows)))
    output.write_text(
        "\n".join(json.dumps({"paper": p, "position": n, "person": who}) for (p, n), who in found.items())
    )
    return json.loads(subprocess.check_output([sys.executable, data.parent / "score.py", "names", gold, output]))[
        "pairwise_f1"
    ]


def imported(papers: list[dict], parts: int, model: Path, scratch: Path) -> People:
    papers = random.Random(0).sample(papers, len(papers)) if parts > 1 else papers
    with (
        tempfile.TemporaryDirectory(dir=scratch) as name,
        serving(folder := Path(name), name_model=model, max_sweeps=1, topics=2),
    ):
        for part in range(parts):
            (scratch / "part.jsonl").write_text("\n".join(map(json.dumps, papers[part::parts])))
            output_of(folder, "import", scratch / "part.jsonl")
        rows = map(json.loads, output_of(folder, "export", "authorships").splitlines())
        return {(row["paper"], row["position"]): row["person"] for row in rows}


def cross_validate(data: Path, scratch: Path, in_parts: bool) -> None:
    if not (scratch / f"{FOLDS - 1}.npz").exists():
        loaded = train_names.load(data)
        for fold in range(FOLDS):
            train_names.train(*loaded, held_out=fold).save(scratch / f"{fold}.npz")
    for name, (corpus, label_files, _) in SETS.items():
        papers = json_lines(data / corpus)
        authors = {paper["id"]: paper["authors"] for paper in papers}
        # A person goes to one fold with all their spellings, so that no join is scored across two runs.
        blocks, folds = {}, {}
        for row in (row for labels in label_files for row in json_lines(data / labels)):
            own = fold_of(parse(authors[row["paper"]][row["position"]]["name"]))
            folds[row["paper"], row["position"]] = blocks.setdefault(row["person"], own)
        chosen = [0] if in_parts and len(papers) > 50_000 else range(FOLDS)
        folds = {mention: fold for mention, fold in folds.items() if fold in chosen}
        for parts in (1, 10) if in_parts else (1,):
            found = {}
            for fold in chosen:
                people = imported(papers, parts, scratch / f"{fold}.npz", scratch)
                found |= {mention: f"{fold} {people[mention]}" for mention in folds if folds[mention] == fold}
            scores = {
                Path(labels).name.split(".")[0]: score(data, labels, found, scratch, folds) for labels in label_files
            }
            print(json.dumps({"set": name, "imports": parts, "folds": len(chosen), **scores}), flush=True)


def papers_method(data: Path, scratch: Path) -> None:
    variants = {
        "k given": relations.WEIGHTS,
        "k estimated": relations.WEIGHTS,
        "no relations": dict.fromkeys(relations.WEIGHTS, 0.0),
    }
    variants |= {f"without {name}": relations.WEIGHTS | {name: 0.0} for name in relations.WEIGHTS if name != "feedback"}
    variants["with feedback on a fifth"] = relations.WEIGHTS
    for corpus, label_files, _ in SETS.values():
        papers, labels = json_lines(data / corpus), label_files[min(1, len(label_files) - 1)]
        numbers = {paper["id"]: number for number, paper in enumerate(papers)}
        graph = relations.CoauthorGraph(
            (n, who) for n, p in enumerate(papers) for a in p["authors"] if (who := parse(a["name"]))
        )
        blocks, found = defaultdict(list), defaultdict(dict)
        for row in json_lines(data / labels):
            blocks[row["block"]].append(row)
        for block, rows in blocks.items():
            mentions, attributes = [], {}
            for row in rows:
                paper = papers[number := numbers[row["paper"]]]
                author, cites = (
                    paper["authors"][row["position"]],
                    tuple(numbers[r] for r in paper.get("references", ()) if r in numbers),
                )
                mentions.append(
                    Mention(
                        0, Paper(number, 0, 0, np.zeros(0), cites), parse(author["name"]), author.get("affiliation", "")
                    )
                )
                text = f"{paper['title']} {paper.get('abstract', '')} {paper.get('year', '')}"
                attributes[number] = relations.Attributes(text, paper.get("venue", ""))
            truth = np.unique([row["person"] for row in rows], return_inverse=True)[1]
            told, unknown = np.random.default_rng(0).random(len(rows)) < 0.2, -1 - np.arange(len(rows))
            for variant, weights in variants.items():
                known = np.where(told & ("feedback" in variant), truth, unknown)
                field = relations.field_of(mentions, attributes, graph, known, weights)
                clusters = hmrf.cluster(field, None if "estimated" in variant else truth.max() + 1)
                found[variant] |= {
                    (r["paper"], r["position"]): f"{block} {c}" for r, c in zip(rows, clusters, strict=True)
                }
        scores = {variant: score(data, labels, people, scratch) for variant, people in found.items()}
        print(json.dumps({"set": labels, **scores}), flush=True)


def extremes(scratch: Path) -> None:
    draw = random.Random(0)

    def word() -> str:
        return "".join(draw.choices("bdgklmnprstv", k=3)) + "".join(draw.choices("aeiourn", k=4))

    labs = [(word(), [f"{word()} {word()}" for _ in range(5)], [word() for _ in range(12)]) for _ in range(2000)]

    def by_a_namesake(number: int) -> dict:
        place, team, words = draw.choice(labs)
        authors = [{"name": "Wei Wang", "affiliation": place}, *draw.sample(team, 2)]
        return {"id": number, "title": " ".join(draw.sample(words, 6)), "year": 2020, "authors": authors}

    crowd = [{"name": f"{word()} {word()}", "affiliation": draw.choice(labs)[0]} for _ in range(3000)]
    cases = {
        "one name on 20,000 papers": map(by_a_namesake, range(20_000)),
        "20 papers with 3,000 authors": ({"title": f"{word()} {word()}", "authors": crowd} for _ in range(20)),
    }
    for case, papers in cases.items():
        (scratch / "extreme.jsonl").write_text("\n".join(map(json.dumps, papers)))
        with tempfile.TemporaryDirectory() as name:
            measured = timed_import(folder := Path(name, "data"), scratch / "extreme.jsonl")
            people = json.loads(output_of(folder, "status", "--format", "json"))["people"]
        print(json.dumps({"case": case, "people": people, **measured}), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=("default", "parts", "hmrf", "extremes"))
    parser.add_argument("--scratch", type=Path, help="a folder that keeps the folds' scorers from run to run")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        data, scratch = arguments.data.resolve(), arguments.scratch or Path(temporary)
        parts = {
            "default": lambda: cross_validate(data, scratch, in_parts=False),
            "parts": lambda: cross_validate(data, scratch, in_parts=True),
            "hmrf": lambda: papers_method(data, scratch),
            "extremes": lambda: extremes(scratch),
        }
        for part in [arguments.only] if arguments.only else parts:
            parts[part]()


if __name__ == "__main__":
    main()
