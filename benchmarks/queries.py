"""Queries for the benchmarks of search, and how long they take."""

import json
import random
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from benchmarks.acl import read_papers
from peerlode_core.text import term, words


def latencies(ask: Callable, questions: Sequence, warm_ups: int = 1) -> dict:
    """The first questions warm up, and are not counted."""
    times = []
    for question in questions:
        began = time.perf_counter()
        ask(question)
        times.append((time.perf_counter() - began) * 1000)
    return {
        "median_ms": round(float(np.median(times[warm_ups:])), 1),
        "p95_ms": round(float(np.percentile(times[warm_ups:], 95)), 1),
    }


def topic_queries(data: Path) -> list[str]:
    """The names of ACL's tracks and workshops."""
    lines = (data / "experts/acl-topics/queries.jsonl").read_text().splitlines()
    return list(dict.fromkeys(json.loads(line)["title"] for line in lines))


def different_queries(data: Path, count: int) -> list[str]:
    """Two to five words of an ACL title, from one telling word to another. No two have the same terms."""
    titles, draw = [words(paper["title"].lower()) for paper in read_papers(data)], random.Random(0)
    found: dict[frozenset[str], str] = {}
    while len(found) < count:
        title = draw.choice(titles)
        start = draw.randrange(len(title) or 1)
        run = title[start : start + draw.randint(2, 5)]
        if len(run) > 1 and term(run[0]) and term(run[-1]):
            found.setdefault(frozenset(filter(None, map(term, run))), " ".join(run))
    return list(found.values())
