"""Stores the network's papers as token arrays, and loads them as a corpus."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import sqlalchemy as sa

from peerlode_core.arrays import Array, ranges
from peerlode_core.database import delete_in, insert_all, replace_all, rows_in
from peerlode_core.storage import take_numbers
from peerlode_core.stubs.events.v1.internal_pb2 import NetworkPaper
from peerlode_core.text import term, words
from peerlode_topic_model import boilerplate
from peerlode_topic_model.labels import Wording, numbered
from peerlode_topic_model.sampling.corpus import Corpus, in_parts, owners, sampling_order, starts_of
from peerlode_topic_model.store import REVISIONS, documents, spellings

MOST_TOKENS = 1000  # of one paper
GAP = 0  # a word that was left out of a title, kept so that labels are made of true neighbours
_PHRASES = re.compile(boilerplate.PHRASES)


@dataclass(frozen=True)
class Collection:
    """A corpus, and what its numbers stand for. Each paper's words are sorted."""

    corpus: Corpus
    paper_ids: Array
    revisions: Array
    years: Array
    person_ids: Array
    venue_ids: Array  # from 0, for no venue
    stems: list[str]
    wording: Wording
    pairs: Array  # rows of a paper and two spellings that stand side by side in its title


def store(connection: sa.Connection, papers: Sequence[NetworkPaper]) -> None:
    latest = {paper.id: paper for paper in papers}
    removed = [number for number, paper in latest.items() if paper.removed]
    latest = {number: paper for number, paper in latest.items() if not paper.removed}
    delete_in(connection, documents.c.id, removed)
    take_numbers(connection, REVISIONS, len(removed))  # they count towards training anew
    titles = {number: [_kept(word) for word in _words(paper.title)] for number, paper in latest.items()}
    texts = {n: (titles[n] + list(filter(_kept, _words(p.abstract))))[:MOST_TOKENS] for n, p in latest.items()}
    numbers = _spelling_ids(connection, {word for text in texts.values() for word in text} - {""}) | {"": GAP}
    query = sa.select(documents.c.id, documents.c.revision, documents.c.tokens)
    before = {row.id: row for row in rows_in(connection, query, documents.c.id, latest)}
    tokens = {number: np.array([numbers[word] for word in text], "<i4").tobytes() for number, text in texts.items()}
    revisions = {number: row.revision for number, row in before.items() if row.tokens == tokens[number]}
    fresh = take_numbers(connection, REVISIONS, len(latest) - len(revisions))
    rows = [
        {
            "id": number,
            "revision": revisions.get(number) or next(fresh),
            "year": paper.year,
            "venue": paper.venue,
            "title_length": min(len(titles[number]), MOST_TOKENS),
            "authors": np.array(paper.authors, "<i8").tobytes(),
            "tokens": tokens[number],
        }
        for number, paper in latest.items()
    ]
    replace_all(connection, documents, rows)


def load(connection: sa.Connection) -> Collection:
    rows = connection.execute(sa.select(documents).order_by(documents.c.id)).all()
    rows = [rows[place] for place in sampling_order(np.array([len(row[5]) for row in rows]), seed=0).tolist()]
    *numbers, teams, texts = zip(*rows, strict=True) if rows else [()] * len(documents.c)
    paper_ids, revisions, years, venues, title_lengths = np.array(numbers, np.int64)
    (people, author_starts), (tokens, token_starts) = _joined(teams, "<i8"), _joined(texts, "<i4")
    del rows, teams, texts
    person_ids, authors = np.unique(people, return_inverse=True)
    venue_ids, venues = np.unique(np.append(venues, 0), return_inverse=True)

    in_titles = tokens[ranges(token_starts[:-1], title_lengths)]
    stems, wording = _vocabulary(connection, tokens, in_titles, len(paper_ids))
    sizes = len(stems), len(person_ids), len(venue_ids)
    bags = _sorted_words(tokens, token_starts, wording.word_of)
    corpus = Corpus(*bags, authors.astype(np.int32), author_starts, venues[:-1].astype(np.int32), *sizes)

    papers, usable = owners(starts_of(title_lengths)), wording.word_of[in_titles] >= 0
    firsts = np.flatnonzero(usable[:-1] & usable[1:] & (papers[:-1] == papers[1:]))
    pairs = np.column_stack((papers[firsts], in_titles[firsts], in_titles[firsts + 1]))
    return Collection(corpus, paper_ids, revisions, years, person_ids, venue_ids, stems, wording, pairs)


def _joined(packed: Sequence[bytes], kind: str) -> tuple[Array, Array]:
    """The values end to end, and where each list starts."""
    values = np.frombuffer(b"".join(packed), kind)
    return values, starts_of(np.fromiter(map(len, packed), np.int64, len(packed)) // values.itemsize)


def _vocabulary(connection: sa.Connection, tokens: Array, in_titles: Array, papers: int) -> tuple[list[str], Wording]:
    known = connection.execute(sa.select(spellings.c.written, spellings.c.stem).order_by(spellings.c.id))
    written, stems = zip(("", ""), *known, strict=True)
    distinct, stem_of = numbered(stems)
    uses = np.zeros(len(written), np.int64)
    np.add.at(uses, tokens, 1)
    # A word must recur to say anything about topics; a small network cannot be choosy.
    recurs = np.bincount(stem_of, uses) >= (1 if papers < 200 else 2 if papers < 20_000 else 4)
    recurs[stem_of[GAP]] = False
    kept = sorted(np.flatnonzero(recurs).tolist(), key=distinct.__getitem__)
    word_of = np.full(len(distinct), -1, np.int32)
    word_of[kept] = np.arange(len(kept))
    wording = Wording(written, word_of[stem_of], uses, np.bincount(in_titles, minlength=len(written)))
    return [distinct[stem] for stem in kept], wording


def _sorted_words(tokens: Array, starts: Array, word_of: Array) -> tuple[Array, Array]:
    """Each paper's words in order, and where they start."""
    found, lengths = [np.zeros(0, np.int32)], [np.zeros(0, np.int64)]
    for span, papers, count in in_parts(starts):
        own = word_of[tokens[span]]
        cells = np.sort((papers.astype(np.int64) << 32 | own)[own >= 0])
        found.append(cells.astype(np.int32))
        lengths.append(np.diff(np.searchsorted(cells, np.arange(count + 1) << 32)))
    return np.concatenate(found), starts_of(np.concatenate(lengths))


def _words(text: str) -> list[str]:
    return words(_PHRASES.sub(" the ", text))


@lru_cache(maxsize=1 << 18)
def _kept(word: str) -> str:
    stem = term(word)
    return word if len(stem) > 1 and stem not in boilerplate.STEMS and not stem.isdigit() else ""


def _spelling_ids(connection: sa.Connection, wanted: set[str]) -> dict[str, int]:
    known = {row.written: row.id for row in rows_in(connection, sa.select(spellings), spellings.c.written, wanted)}
    fresh = sorted(wanted - known.keys())
    new = dict(zip(fresh, take_numbers(connection, "spellings", len(fresh)), strict=True))
    insert_all(
        connection, spellings, ({"id": number, "written": word, "stem": term(word)} for word, number in new.items())
    )
    return known | new
