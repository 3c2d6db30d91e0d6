"""Texts as they are compared. A paper is embedded when it is first needed, and kept. A manuscript is not kept."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import sqlalchemy as sa
from xxhash import xxh3_64_intdigest

from peerlode_core.arrays import Array
from peerlode_core.database import Database, batches, delete_in, replace_all, rows_in
from peerlode_core.settings import Settings
from peerlode_search import encoder, store
from peerlode_search.reviewing.affinity import BAG, Texts, bag_of, terms_of
from peerlode_search.reviewing.tables import abstracts

TOKENS = 256
BATCH = 64
FILLED_AT_ONCE = 16  # about half a second, after which searches have the core again
_STORED = sa.select(store.texts, abstracts.c.digest, abstracts.c.vector, abstracts.c.bag).outerjoin(
    abstracts, abstracts.c.id == store.texts.c.id
)


class Shelf(NamedTuple):
    texts: Texts
    titles: list[str]


class Library:
    def __init__(self, settings: Settings, database: Database, threads: int | None = None) -> None:
        self._name, self._database = settings.encoder, database
        self._threads = threads or settings.threads or min(os.cpu_count() or 1, 8)

    def papers(self, numbers: Array, report: Callable[[float], None]) -> Shelf:
        """A paper that has just left the network is an empty text."""
        with self._database.read() as connection:
            rows = {row.id: row for row in rows_in(connection, _STORED, store.texts.c.id, numbers.tolist())}
        kept = {number: (row.vector, row.bag) for number, row in rows.items()}
        for done, batch in enumerate(missing := list(batches(self._stale(rows.values()), BATCH))):
            report(done / len(missing))
            kept |= self._keep(batch)
        blank = bytes(len(next(iter(kept.values()), (b"",))[0])), b""
        found = [kept.get(number, blank) for number in numbers.tolist()]
        vectors = np.frombuffer(b"".join(vector for vector, _ in found), "<f2").reshape(len(found), len(blank[0]) // 2)
        texts = Texts.of(vectors.astype(np.float32), [np.frombuffer(bag, BAG) for _, bag in found])
        return Shelf(texts, [rows[number].title if number in rows else "" for number in numbers.tolist()])

    def asked(self, texts: Sequence[tuple[str, str]], rarity: Callable[[Counter[str]], dict[str, float]]) -> Texts:
        """Each text is a title and an abstract."""
        counts = [terms_of(*text) for text in texts]
        return Texts.of(self._embed(texts), [bag_of(count, rarity(count)) for count in counts])

    def fill(self, below: int) -> int:
        """Embeds some of the papers under this id, the highest first. Returns where to go on, or 0 at the end."""
        query = _STORED.where(store.texts.c.id < below).order_by(store.texts.c.id.desc()).limit(FILLED_AT_ONCE * 32)
        with self._database.read() as connection:
            rows = connection.execute(query).all()
        if stale := list(self._stale(rows))[:FILLED_AT_ONCE]:
            self._keep(stale)
        if not rows:
            self._forget_departed()
        return int((stale or rows)[-1].id) if rows else 0

    def _forget_departed(self) -> None:
        """Looks without the write lock. PostgreSQL's NOT IN would be quadratic once the ids outgrow its `work_mem`."""
        is_present = sa.exists().where(store.texts.c.id == abstracts.c.id)
        with self._database.read() as connection:
            departed = connection.scalars(sa.select(abstracts.c.id).where(~is_present)).all()
        with self._database.write() as connection:
            delete_in(connection, abstracts.c.id, departed)

    def _stale(self, rows: Any) -> Iterator[Any]:
        return (row for row in rows if row.digest != self._digest(row))

    def _digest(self, row: Any) -> int:
        return xxh3_64_intdigest(f"{self._name}\0{row.title}\0{row.abstract}".encode()) >> 1

    def _keep(self, rows: Sequence[Any]) -> dict[int, tuple[bytes, bytes]]:
        """Gives what it stored, rounding and all, so that a result is the same whether or not it was cached."""
        vectors = self._embed([(row.title, row.abstract) for row in rows]).astype("<f2")
        fresh = [
            {
                "id": row.id,
                "digest": self._digest(row),
                "vector": vector.tobytes(),
                "bag": bag_of(terms_of(row.title, row.abstract)).tobytes(),
            }
            for row, vector in zip(rows, vectors, strict=True)
        ]
        with self._database.write() as connection:
            replace_all(connection, abstracts, fresh)
        return {row["id"]: (row["vector"], row["bag"]) for row in fresh}

    def _embed(self, texts: Sequence[tuple[str, str]]) -> Array:
        if self._name == encoder.NONE:
            return np.zeros((len(texts), 0), np.float32)
        return self._encoder.encode([". ".join(filter(None, text)) for text in texts], self._threads)

    @cached_property
    def _encoder(self) -> encoder.Encoder:
        return encoder.Encoder(self._name, "fp32", TOKENS)
