"""The files inside a stream: it may be compressed, a zip or tar archive, or several of those in turn."""

import gzip
import io
import tarfile
import tempfile
import zipfile
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import PurePosixPath
from typing import IO, Any

from xopen import xopen

from peerlode_core import sheets
from peerlode_core.decoding import BLOCK_BYTES, blocks_of
from peerlode_core.errors import InvalidError, PeerlodeError, TooLargeError
from peerlode_extractor import cut_zip

MOST_EXPANSION = 200  # bibliographies compress 3 to 20 times
ANY_EXPANSION_UP_TO = 50_000_000
MOST_LAYERS = 5  # a .tar.gz that holds .gz files has three
MOST_FILES = 1_000_000
_COMPRESSIONS = {b"\x1f\x8b": "gz", b"BZh": "bz2", b"\xfd7zXZ\0": "xz", b"\x28\xb5\x2f\xfd": "zst"}
_ZIP = b"PK\3\4"
_OFFICE_PARTS = {"[Content_Types].xml", "mimetype"}


@dataclass(slots=True)
class Member:
    name: str  # empty unless it is in an archive
    blocks: Iterator[bytes] | None = None
    workbook: IO[bytes] | None = None
    damage: str = ""


def as_file(blocks: Iterator[bytes]) -> IO[bytes]:
    """It can be read once."""
    return io.BufferedReader(_Blocks(blocks))


def is_packed(start: bytes) -> bool:
    """Compressed or an archive, as a workbook is too."""
    return start.startswith((*_COMPRESSIONS, _ZIP)) or _is_tar(start)


def _is_tar(start: bytes) -> bool:
    return start[257:263] in (b"ustar\0", b"ustar ")


class _Blocks(io.RawIOBase):
    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks, self._rest = filter(None, blocks), memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        rest = self._rest or memoryview(next(self._blocks, b""))
        size = min(len(buffer), len(rest))
        buffer[:size], self._rest = rest[:size], rest[size:]
        return size


class Unpacker:
    """Counts all that one stream unpacks to. Each member is to be read before the next is asked for."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._packed = self._unpacked = self._files = 0

    def members(self) -> Iterator[Member]:
        return self._members("", self._counted(), 0)

    def _counted(self) -> Iterator[bytes]:
        for block in blocks_of(self._file):
            self._packed += len(block)
            yield block

    def _members(self, name: str, blocks: Iterator[bytes], layers: int) -> Iterator[Member]:
        try:
            if layers > MOST_LAYERS:
                raise TooLargeError(f"It has archives inside archives, more than {MOST_LAYERS} deep.")
            first = next(blocks, b"")
            blocks = chain([first], blocks)
            if kind := next((kind for magic, kind in _COMPRESSIONS.items() if first.startswith(magic)), None):
                yield from self._members(name, self._blocks(partial(_decompressed, blocks, kind)), layers + 1)
            elif first.startswith(_ZIP):
                yield from self._zip(name, blocks, layers)
            elif _is_tar(first):
                yield from self._tar(name, blocks, layers)
            else:
                yield Member(name, blocks)
        except InvalidError as error:
            yield Member(name, damage=str(error))

    def _zip(self, name: str, blocks: Iterator[bytes], layers: int) -> Iterator[Member]:
        with ExitStack() as stack:
            file: IO[bytes] = self._file
            if layers or not file.seekable():  # a zip archive's index is at its end
                file = stack.enter_context(tempfile.TemporaryFile())
                file.writelines(blocks)
            else:
                self._packed = file.seek(0, io.SEEK_END)
            if not zipfile.is_zipfile(file):
                yield from self._cut_zip(name, file, layers)
            elif sheets.is_workbook(file):
                self._count(sum(part.file_size for part in zipfile.ZipFile(file).infolist()))
                yield Member(name, workbook=file)
            elif _OFFICE_PARTS.intersection((archive := zipfile.ZipFile(file)).namelist()):
                yield Member(name, blocks_of(file))
            else:
                for part in archive.infolist():
                    if not part.is_dir():
                        yield from self._inner(name, part.filename, partial(archive.open, part), layers)

    def _cut_zip(self, name: str, file: IO[bytes], layers: int) -> Iterator[Member]:
        for inner, pieces in cut_zip.members(file):
            if inner in _OFFICE_PARTS or inner.startswith(("_rels/", "docProps/", "xl/")):
                break
            content = partial(as_file, pieces)
            if not inner.endswith("/"):
                yield from self._inner(name, inner, content, layers)
            deque(self._blocks(content), maxlen=0)  # whatever its reader left
        raise InvalidError("It is a damaged or cut-off zip archive or workbook.")

    def _tar(self, name: str, blocks: Iterator[bytes], layers: int) -> Iterator[Member]:
        with _damage(), tarfile.open(fileobj=as_file(blocks), mode="r|") as archive:
            while part := archive.next():
                archive.members.clear()  # type: ignore[attr-defined]
                if part.isfile():
                    yield from self._inner(name, part.name, partial(archive.extractfile, part), layers)

    def _inner(self, outer: str, name: str, opened: Callable[[], Any], layers: int) -> Iterator[Member]:
        self._files += 1
        if self._files > MOST_FILES:
            raise TooLargeError(f"It holds more than {MOST_FILES:,} files.")
        if not any(part.startswith((".", "__MACOSX")) and part != ".." for part in PurePosixPath(name).parts):
            shown = "".join(character if character.isprintable() else "?" for character in name[-200:])
            yield from self._members(f"{outer}/{shown}".lstrip("/"), self._blocks(opened), layers + 1)

    def _blocks(self, opened: Callable[[], Any]) -> Iterator[bytes]:
        """What came before any damage is given first."""
        block = bytearray()
        try:
            with _damage():
                file = opened()
                while piece := file.read1(io.DEFAULT_BUFFER_SIZE):
                    self._count(len(piece))
                    block += piece
                    if len(block) >= BLOCK_BYTES:
                        yield bytes(block)
                        block.clear()
        except InvalidError:
            if block:
                yield bytes(block)
            raise
        yield bytes(block)

    def _count(self, size: int) -> None:
        self._unpacked += size
        if self._unpacked > max(ANY_EXPANSION_UP_TO, MOST_EXPANSION * self._packed):
            raise TooLargeError(f"It expands more than {MOST_EXPANSION} times. Import it uncompressed.")


def _decompressed(blocks: Iterator[bytes], kind: str) -> Any:
    """xopen's own gzip reader drops the last half megabyte before a cut."""
    return gzip.open(as_file(blocks)) if kind == "gz" else xopen(as_file(blocks), "rb", threads=0, format=kind)


@contextmanager
def _damage() -> Iterator[None]:
    try:
        yield
    except PeerlodeError:
        raise
    except Exception as error:  # each decompressor has errors of its own
        if "password required" in str(error):
            raise InvalidError("It is protected by a password.") from None
        raise InvalidError(f"It is damaged or cut off: {str(error)[:200]}.") from None
