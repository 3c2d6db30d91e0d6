"""What a paper says about who its authors are, as hashed codes.

A code has its channel in the top 4 bits. Co-author codes carry their weight in the next 4; the other channels are
weighed by how rare the code is in the network.
"""

import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import lru_cache
from typing import Self

import numpy as np
from numpy.typing import NDArray

from peerlode_core.text import terms
from peerlode_disambiguator.identity.commonness import Commonness
from peerlode_disambiguator.identity.names import Name
from peerlode_disambiguator.linkage import venue_names

Codes = NDArray[np.uint32]
MOST_COAUTHORS = 48  # of a larger team, those with the lowest hashes: the same people on each of its papers
MOST_WORDS = 300
CITATION_WEIGHT = 8
_BUCKETS = 1 << 20


class Channel(IntEnum):
    COAUTHOR = 0
    COAUTHOR_INITIAL = 1
    VENUE = 2
    VENUE_WORD = 3
    TITLE = 4
    TEXT = 5
    AFFILIATION = 6
    TEAM_AFFILIATION = 7


def channels(codes: Codes) -> Codes:
    return codes >> np.uint32(28)


def paper_codes(
    title: str, abstract: str, venue: str, team: Sequence[Name], affiliations: Sequence[str], commonness: Commonness
) -> Codes:
    title_hashes = set(map(_hash, terms(title)))
    text_hashes = title_hashes.union(map(_hash, terms(abstract)[:MOST_WORDS]))
    places = {hashed for affiliation in set(affiliations[:MOST_COAUTHORS]) for hashed in _place_hashes(affiliation)}
    people = sorted({name_codes(name, commonness) for name in team}, key=lambda codes: codes[1] & 0xFFFFFF)
    codes = [code for pair in people[:MOST_COAUTHORS] for code in pair]
    codes += _venue_codes(venue)
    for channel, hashes in (
        (Channel.TITLE, title_hashes),
        (Channel.TEXT, text_hashes),
        (Channel.TEAM_AFFILIATION, places),
    ):
        codes += map((channel << 28).__or__, hashes)
    return np.array(sorted(set(codes)), np.uint32)


def affiliation_codes(affiliation: str) -> list[int]:
    return [Channel.AFFILIATION << 28 | hashed for hashed in _place_hashes(affiliation)]


@lru_cache(maxsize=1 << 17)
def name_codes(name: Name, commonness: Commonness) -> tuple[int, int]:
    def code(channel: Channel, first: str) -> int:
        return channel << 28 | round(commonness.surprise(first, name.last)) << 24 | _hash(f"{first} {name.last}")

    return code(Channel.COAUTHOR, name.first), code(Channel.COAUTHOR_INITIAL, name.first[:1])


def citation_codes(paper: int) -> tuple[int, int]:
    """A citation between namesakes' papers counts as much as an uncommon co-author in common."""
    code = CITATION_WEIGHT << 24 | _hash(f"#{paper}")
    return Channel.COAUTHOR << 28 | code, Channel.COAUTHOR_INITIAL << 28 | code


@dataclass
class Frequencies:
    """In how many of the network's papers each code occurs."""

    papers: int = 0
    counts: NDArray[np.int32] = field(default_factory=lambda: np.zeros(_BUCKETS, np.int32))

    def add(self, papers: Iterable[Codes], times: int = 1) -> None:
        listed = list(papers)
        self.papers += times * len(listed)
        buckets = _buckets(np.concatenate([np.zeros(0, np.uint32), *listed]))
        self.counts += times * np.bincount(buckets, minlength=_BUCKETS).astype(np.int32)

    def weights(self, codes: Codes) -> NDArray[np.float32]:
        """About 1 for a code that two papers share, whatever the network's size, and 0 for one that all have."""
        rarity = np.log((self.papers + 50) / (self.counts[_buckets(codes)] + 1)) / np.log((self.papers + 50) / 3)
        named = channels(codes) <= Channel.COAUTHOR_INITIAL
        return np.where(named, (codes >> 24 & 15) / 9, rarity.clip(0.01, 1)).astype(np.float32)

    def to_bytes(self) -> bytes:
        return zlib.compress(np.append(self.counts, self.papers).astype("<i4").tobytes(), 1)

    @classmethod
    def from_bytes(cls, packed: bytes) -> Self:
        values = np.frombuffer(zlib.decompress(packed), "<i4")
        return cls(int(values[-1]), values[:-1].copy())


def _buckets(codes: Codes) -> Codes:
    channel = channels(codes)
    channel[channel == Channel.AFFILIATION] = Channel.TEAM_AFFILIATION  # the papers' codes have only the team's
    return (codes + channel * 65537) % _BUCKETS


@lru_cache(maxsize=1 << 18)
def _hash(text: str) -> int:
    return zlib.crc32(text.encode()) & 0xFFFFFF


@lru_cache(maxsize=1 << 14)
def _venue_codes(venue: str) -> list[int]:
    words = [Channel.VENUE_WORD << 28 | _hash(word) for word in terms(venue) if not word.isdigit()]
    return [Channel.VENUE << 28 | _hash(venue_names.read(venue).key), *words] if venue else []


@lru_cache(maxsize=1 << 16)
def _place_hashes(affiliation: str) -> frozenset[int]:
    """Words are cut short, so that "Univ. of Technol." is "University of Technology"."""
    return frozenset(
        _hash(word[:4] if word.startswith(("univ", "inst", "tech", "dep")) else word[:7])
        for word in terms(affiliation)[:60]
    )
