"""Stores the network's papers as token arrays, and loads them as a corpus."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import sqlalchemy as sa

from peerlode_core.arrays import Array
from peerlode_core.database import delete_in, insert_all, replace_all, rows_in
from peerlode_core.storage import take_numbers
from peerlode_core.stubs.events.v1.internal_pb2 import NetworkPaper
from peerlode_core.text import term, words
from peerlode_topic_model import boilerplate
from peerlode_topic_model.labels import Wording
from peerlode_topic_model.sampling.corpus import Corpus, owners, sampling_order, starts_of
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
    paper_ids, revisions, years, venues, title_lengths = np.array([row[:5] for row in rows], np.int64).reshape(-1, 5).T
    person_ids, authors = np.unique(np.frombuffer(b"".join(row[5] for row in rows), "<i8"), return_inverse=True)
    author_starts = starts_of(np.array([len(row[5]) // 8 for row in rows]))
    tokens = np.frombuffer(b"".join(row[6] for row in rows), "<i4")
    token_starts = starts_of(np.array([len(row[6]) // 4 for row in rows]))
    venue_ids, venues = np.unique(np.append(venues, 0), return_inverse=True)

    known = connection.execute(sa.select(spellings.c.written, spellings.c.stem).order_by(spellings.c.id)).all()
    written = ["", *(row[0] for row in known)]
    all_stems, stem_of = np.unique(np.array(["", *(row[1] for row in known)]), return_inverse=True)
    uses = np.bincount(tokens, minlength=len(written))
    # A word must recur to say anything about topics; a small network cannot be choosy.
    kept = np.bincount(stem_of, uses) >= (1 if len(rows) < 200 else 2 if len(rows) < 20_000 else 4)
    kept[stem_of[GAP]] = False
    word_of, count = np.where(kept, np.cumsum(kept) - 1, -1).astype(np.int32)[stem_of], int(kept.sum())

    papers, token_words = owners(token_starts), word_of[tokens]
    sorted_words = np.sort((papers.astype(np.int64) << 32 | token_words)[token_words >= 0]).astype(np.int32)
    word_starts = starts_of(token_words >= 0)[token_starts]
    sizes = count, len(person_ids), len(venue_ids)
    corpus = Corpus(
        sorted_words, word_starts, authors.astype(np.int32), author_starts, venues[:-1].astype(np.int32), *sizes
    )

    in_title = np.arange(len(tokens)) < np.repeat(token_starts[:-1] + title_lengths, np.diff(token_starts))
    usable = in_title & (token_words >= 0)
    firsts = np.flatnonzero(usable[:-1] & usable[1:] & (papers[:-1] == papers[1:]))
    wording = Wording(written, word_of, uses, np.bincount(tokens[in_title], minlength=len(written)))
    pairs = np.column_stack((papers[firsts], tokens[firsts], tokens[firsts + 1]))
    return Collection(
        corpus, paper_ids, revisions, years, person_ids, venue_ids, all_stems[kept].tolist(), wording, pairs
    )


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
