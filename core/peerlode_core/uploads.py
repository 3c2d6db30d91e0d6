"""Files that arrive in pieces, and wait in a folder until their job has read them."""

import os
import uuid
from collections.abc import Iterable
from pathlib import Path
from typing import Protocol

from peerlode_core.errors import InvalidError, TooLargeError, UnavailableError


class Piece(Protocol):
    chunk: bytes
    end: bool


class Uploads:
    def __init__(self, folder: Path, most_mb: int, waiting: Iterable[str]) -> None:
        """Deletes every file but those that are `waiting`."""
        self.folder, self._most_mb = folder, most_mb
        folder.mkdir(exist_ok=True)
        for abandoned in set(folder.iterdir()) - {folder / name for name in waiting}:
            abandoned.unlink()

    def receive(self, pieces: Iterable[Piece]) -> Path:
        """The whole file, safely on disk, or none of it."""
        path = self.folder / uuid.uuid4().hex
        try:
            self._write(pieces, path)
        except BaseException:
            path.unlink(missing_ok=True)
            raise
        return path

    def _write(self, pieces: Iterable[Piece], path: Path) -> None:
        try:
            with path.open("wb") as file:
                for piece in pieces:
                    file.write(piece.chunk)
                    if file.tell() > self._most_mb * 1_000_000:
                        raise TooLargeError(f"The file is larger than {self._most_mb:,} MB (PEERLODE_MAX_UPLOAD_MB).")
                    if piece.end:
                        file.flush()
                        os.fsync(file.fileno())
                        return
        except OSError as error:
            raise UnavailableError(f"The upload could not be stored: {error.strerror}.") from None
        raise InvalidError("The upload broke off.")
