"""Mapping the ACL corpus to the Wikipedia slice:  python -m benchmarks.wiki_mapping DATA [--sample SEED]

Targets: the 108,000 titles in 30 s, and a proposal in 10 ms. Times are processor time. Proposals are titles with their
abstracts, each asked once. With --sample, it also prints 200 mappings, drawn evenly from all, to be judged.
"""

import argparse
import gc
import random
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from benchmarks.acl import read_papers
from benchmarks.wiki_corpus import indexed, read_slice
from peerlode_wiki_mapper.efs.concepts import concepts_of
from peerlode_wiki_mapper.efs.fields import split_fields
from peerlode_wiki_mapper.efs.index import Paper
from peerlode_wiki_mapper.efs.matching import paper_scores
from peerlode_wiki_mapper.efs.ranking import rank
from peerlode_wiki_mapper.efs.reading import Reader


def timed(name: str, ask: Callable[[str], object], texts: Sequence[str]) -> None:
    times = []
    for text in texts:
        began = time.process_time()
        ask(text)
        times.append((time.process_time() - began) * 1000)
    print(f"{name}: {np.median(times):.1f} ms at the median, {np.percentile(times, 95):.1f} ms at p95")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sample", type=int)
    options = parser.parse_args()
    records, graph, people = read_papers(options.data), read_slice(options.data), {}
    teams = ([people.setdefault(author["name"], len(people) + 1) for author in r["authors"]] for r in records)
    papers = [Paper(number, r["title"], team) for number, (r, team) in enumerate(zip(records, teams, strict=True), 1)]
    gc.set_threshold(100_000)  # as in the worker
    began = time.process_time()
    reader, index = indexed(papers, graph)
    print(f"{len(papers):,} titles counted, mapped and indexed: {time.process_time() - began:.1f} s (target: 30)")
    print(f"{len(index.mapped.keys):,} have a concept, among {len(index.pages.keys):,} concepts")

    reader = Reader(reader.cvalues, graph, reader.domain)  # as a server starts: with nothing looked up yet
    chosen = random.Random(0).sample([record for record in records if record.get("abstract")], 600)
    proposals = [f"{record['title']}\n\n{record['abstract']}" for record in chosen]
    queries = [" ".join(record["title"].split()[-3:]) for record in chosen]

    def ranked(text: str) -> object:
        return rank(index, paper_scores(index, graph, reader.read(text)))

    timed("a proposal mapped (target: 10 ms)", reader.read, proposals[:200])
    timed("a proposal mapped, and its experts ranked", ranked, proposals[200:400])
    timed("three words mapped, and their experts ranked", ranked, queries)
    timed(
        "a proposal split into fields",
        lambda text: split_fields(concepts_of([reader.phrases(text)], index), index, reader),
        proposals[400:500],
    )
    if options.sample is not None:
        chance = random.Random(options.sample)
        titles = [paper.title for paper in chance.sample(papers, 5000)]
        mappings = [(key, graph.title(node), title) for title in titles for node, key in reader.read(title).pages]
        for place, mapping in enumerate(chance.sample(mappings, 200), 1):
            print(place, *mapping, sep="\t")


if __name__ == "__main__":
    main()
