"""As many different queries as a benchmark needs, cut from the ACL corpus's titles."""

import random
from pathlib import Path

from benchmarks.acl import read_papers
from peerlode_core.text import term, words


def different_queries(data: Path, count: int) -> list[str]:
    """Runs of two to five words that begin and end with a telling one. No two have the same terms."""
    titles, draw = [words(paper["title"].lower()) for paper in read_papers(data)], random.Random(0)
    found: dict[frozenset[str], str] = {}
    while len(found) < count:
        title = draw.choice(titles)
        start = draw.randrange(len(title) or 1)
        run = title[start : start + draw.randint(2, 5)]
        if len(run) > 1 and term(run[0]) and term(run[-1]):
            found.setdefault(frozenset(filter(None, map(term, run))), " ".join(run))
    return list(found.values())
