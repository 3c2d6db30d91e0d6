"""Reads what the consumer has stored: the graph, the corpus's statistics and the expertise index."""

import shutil
import tempfile
import threading
import zipfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import orjson
import sqlalchemy as sa
from filelock import FileLock

from peerlode_core import arrays
from peerlode_core.database import Database
from peerlode_core.storage import blob, blob_pieces, blobs, counter
from peerlode_wiki_mapper import store
from peerlode_wiki_mapper.efs.domain import Domain
from peerlode_wiki_mapper.efs.index import ExpertiseIndex
from peerlode_wiki_mapper.efs.reading import Reader
from peerlode_wiki_mapper.terms.cvalue import CValues
from peerlode_wiki_mapper.wikipedia.graph import Graph


class Knowledge(NamedTuple):
    reader: Reader
    expertise: ExpertiseIndex


class Replica:
    """Loads nothing until it is asked, and then only what has changed."""

    def __init__(self, database: Database, folder: Path) -> None:
        self._database, self._folder, self._loading = database, folder / "graphs", threading.Lock()
        self._known = Knowledge(Reader.of_corpus([], None), ExpertiseIndex.empty())
        self._versions = {store.STATISTICS: 0, store.INDEX: 0}

    def current(self) -> Knowledge:
        with self._loading, self._database.read() as connection:
            if counter(connection, store.INDEX) != self._versions[store.INDEX]:
                versions = {name: counter(connection, name) for name in self._versions}
                reader = self._known.reader
                if versions[store.STATISTICS] != self._versions[store.STATISTICS]:
                    found = arrays.unpack(blob(connection, store.STATISTICS))
                    domain = Domain(*orjson.loads(found.pop("domain").tobytes()))
                    reader = Reader(CValues(**found), self.graph(connection, counter(connection, store.GRAPH)), domain)
                index = ExpertiseIndex.from_arrays(arrays.unpack(blob(connection, store.INDEX)))
                self._known, self._versions = Knowledge(reader, index), versions
            return self._known

    def graph(self, connection: sa.Connection, version: int) -> Graph | None:
        """Mapped from a copy on this machine's disk, so that even the whole English edition opens at once."""
        if not version:
            return None
        self._folder.mkdir(exist_ok=True)
        copy = self._folder / store.graph_blob(version)
        with FileLock(self._folder.with_suffix(".lock")):
            stored = set(connection.scalars(sa.select(blobs.c.name).where(blobs.c.number == 0)))
            for stale in (path for path in self._folder.iterdir() if path.name not in stored):
                shutil.rmtree(stale, ignore_errors=True)
            if not copy.exists():
                with tempfile.TemporaryFile(dir=self._folder) as packed:
                    packed.writelines(blob_pieces(connection, copy.name))
                    zipfile.ZipFile(packed).extractall(self._folder / "partial")
                (self._folder / "partial").rename(copy)
            return Graph({path.stem: np.asarray(np.load(path, mmap_mode="r")) for path in copy.iterdir()})


def pack_statistics(reader: Reader) -> bytes:
    return arrays.pack(**reader.cvalues._asdict(), domain=np.frombuffer(orjson.dumps(tuple(reader.domain)), np.uint8))
