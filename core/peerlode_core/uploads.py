"""Files that arrive in pieces, and wait until their job has read them: in a folder, or in the cluster's database."""

import os
import time
import uuid
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Protocol

import sqlalchemy as sa

from peerlode_core.database import Database
from peerlode_core.errors import InvalidError, TooLargeError, UnavailableError
from peerlode_core.storage import PIECE, blob_pieces, blobs

ABANDONED_SECONDS = 86_400  # after which no replica can still be receiving it
_PREFIX = "upload "


class Piece(Protocol):
    chunk: bytes
    end: bool


class Uploads:
    def __init__(self, folder: Path, most_mb: int, database: Database) -> None:
        self.folder, self._most_mb, self._database = folder, most_mb, database
        folder.mkdir(exist_ok=True)

    def keep_only(self, waiting: Iterable[str]) -> None:
        """Deletes what a killed process left."""
        names = set(waiting)
        for abandoned in set(self.folder.iterdir()) - {self.folder / name for name in names}:
            abandoned.unlink()
        if self._database.is_shared:
            is_old = blobs.c.name.between(_PREFIX, f"{_PREFIX}{int(time.time()) - ABANDONED_SECONDS}")
            with self._database.write() as connection:
                connection.execute(sa.delete(blobs).where(is_old, blobs.c.name.not_in([_PREFIX + n for n in names])))

    def receive(self, pieces: Iterable[Piece]) -> str:
        """The whole file, safely stored, or none of it. Returns its name."""
        name = f"{int(time.time())}-{uuid.uuid4().hex}"
        try:
            (self._share if self._database.is_shared else self._write)(name, self._chunks(pieces))
        except BaseException:
            self.discard(name)
            raise
        return name

    def path(self, name: str) -> Path:
        """On this machine. It does not exist if the upload is lost."""
        if self._database.is_shared and not (self.folder / name).exists():
            with self._database.read() as connection:
                self._write("partial", blob_pieces(connection, _PREFIX + name))
            (self.folder / "partial").rename(self.folder / name)
        return self.folder / name

    def discard(self, name: str) -> None:
        (self.folder / name).unlink(missing_ok=True)
        if self._database.is_shared:
            with self._database.write() as connection:
                connection.execute(sa.delete(blobs).where(blobs.c.name == _PREFIX + name))

    def _chunks(self, pieces: Iterable[Piece]) -> Iterator[bytes]:
        gathered, size = bytearray(), 0
        for piece in pieces:
            gathered += piece.chunk
            if (size := size + len(piece.chunk)) > self._most_mb * 1_000_000:
                raise TooLargeError(f"The file is larger than {self._most_mb:,} MB (PEERLODE_MAX_UPLOAD_MB).")
            if piece.end or len(gathered) >= PIECE:
                yield bytes(gathered)
                gathered.clear()
            if piece.end:
                return
        raise InvalidError("The upload broke off.")

    def _write(self, name: str, chunks: Iterable[bytes]) -> None:
        try:
            with (self.folder / name).open("wb") as file:
                file.writelines(chunks)
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise UnavailableError(f"The upload could not be stored: {error.strerror}.") from None

    def _share(self, name: str, chunks: Iterable[bytes]) -> None:
        for number, chunk in enumerate(chunks):  # a transaction each, so that a slow sender holds up no writer
            with self._database.write() as connection:
                connection.execute(sa.insert(blobs).values(name=_PREFIX + name, number=number, piece=chunk))
