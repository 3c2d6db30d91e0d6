"""Any number of papers, with the ACL corpus's skew in names, words and team sizes.

python -m benchmarks.enlarged DATA 1000000 > papers.jsonl

The corpus is copied into parallel fields. A copy keeps each paper's team, year and length, and takes half of its words
from another paper of its venue. Two copies share their people. Rare words and rare family names are new in each field,
as they would be in a larger corpus; common ones recur, so that common names gather ever more namesakes.
"""

import argparse
import random
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import count, islice
from pathlib import Path

import orjson

from benchmarks import acl

COMMON_WORD, COMMON_FAMILY = 8, 10  # papers; given names
CROSSING = 0.03  # of the people, who also write in the first field
_SYLLABLES = [consonant + vowel for vowel in "aoiue" for consonant in "lrnmtkdvb"]


class Enlarger:
    def __init__(self, papers: list[dict]) -> None:
        self._papers, self._chance = papers, random.Random(0)
        self._spread = Counter(word for paper in papers for word in set(_text(paper).split()))
        self._at_venue, given = defaultdict(list), defaultdict(list)
        for paper in papers:
            self._at_venue[paper["venue"], "abstract" in paper].append(paper)
        for name in sorted({author["name"] for paper in papers for author in paper["authors"]}):
            first, _, family = name.rpartition(" ")
            given[family].append(first)
        self._given = {family: names for family, names in given.items() if len(names) >= COMMON_FAMILY}
        self._name = cache(self._draw_name)

    def papers(self) -> Iterator[dict]:
        yield from self._papers
        for copy in count(1):
            yield from (self._copy(paper, copy) for paper in self._papers)

    def _copy(self, paper: dict, copy: int) -> dict:
        field, other = copy // 2, self._chance.choice(self._at_venue[paper["venue"], "abstract" in paper])
        texts = {key: self._mixed(paper[key], other[key], field) for key in ("title", "abstract") if key in paper}
        authors = [author | {"name": self._name(author["name"], field)} for author in paper["authors"]]
        return texts | {
            "id": f"{paper['id']}/{copy}",
            "year": paper["year"],
            "venue": paper["venue"] + _ending(field).upper(),
            "authors": [{key: author[key] for key in ("name", "affiliation") if key in author} for author in authors],
        }

    def _mixed(self, own: str, other: str, field: int) -> str:
        first, second = own.split(), other.split()
        words = first[: len(first) // 2] + second[len(second) // 2 :]
        ending = _ending(field)
        return " ".join(word if self._spread[word] >= COMMON_WORD else ending + word for word in words)

    def _draw_name(self, name: str, field: int) -> str:
        first, _, family = name.rpartition(" ")
        if not field or self._chance.random() < CROSSING:
            return name
        if family not in self._given:
            return name + _ending(field)
        first = self._chance.choice(self._given[family])
        return f"{first}{_ending(field) * (self._chance.random() < 0.5)} {family}"


def _text(paper: dict) -> str:
    return f"{paper['title']} {paper.get('abstract', '')}"


def _ending(field: int) -> str:
    return _ending((field - 1) // len(_SYLLABLES)) + _SYLLABLES[(field - 1) % len(_SYLLABLES)] if field else ""


def papers(data: Path, size: int) -> Iterator[dict]:
    """Up to the corpus's own size, they are a random sample of it."""
    real = acl.read_papers(data)
    return islice(Enlarger(acl.sample(real, len(real))).papers(), size)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("size", type=int)
    arguments = parser.parse_args()
    sys.stdout.buffer.writelines(orjson.dumps(paper) + b"\n" for paper in papers(arguments.data, arguments.size))
