"""The file: Zstandard frames, each with its checksum and its number, of MessagePack values.

A frame's first value says what it holds. The first frame is the header, and the last says only that it is the last.
"""

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count
from typing import IO, Any, NamedTuple

import msgpack

from peerlode_core.errors import ConflictError, InvalidError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

NAME, VERSION = "peerlode backup", 1
FRAME_BYTES = 4 << 20
LARGEST_FRAME = 256 << 20
NEWER = "The backup was made by a newer peerlode. Upgrade peerlode to restore it."
_OPTIONS: dict[int, int] = {zstd.CompressionParameter.checksum_flag: 1, zstd.CompressionParameter.compression_level: 3}


class Header(NamedTuple):
    time: str
    revisions: Mapping[str, str]  # each database's last migration


class Rows(NamedTuple):
    database: str
    table: str
    columns: Sequence[str]
    rows: Iterable[Sequence[Any]]


def write(file: IO[bytes], header: Header, tables: Iterable[Rows]) -> None:
    packer, numbers = msgpack.Packer(), count()

    def frame(label: dict[str, Any], packed: bytes | bytearray = b"") -> None:
        file.write(zstd.compress(packer.pack(label | {"frame": next(numbers)}) + packed, options=_OPTIONS))

    frame({"format": NAME, "version": VERSION, **header._asdict()})
    for database, table, columns, rows in tables:
        label, packed = {"database": database, "table": table, "columns": columns}, bytearray()
        for row in rows:
            packed += packer.pack(row)
            if len(packed) > FRAME_BYTES:
                frame(label, packed)
                packed.clear()
        if packed:
            frame(label, packed)
    frame({"end": True})
    file.flush()


def read(file: IO[bytes]) -> tuple[Header, Iterator[Rows]]:
    """No row is given before its frame's checksum has been checked. The whole is sound once the rows have ended."""
    frames = _frames(file)
    try:
        label, _ = next(frames)
    except (InvalidError, StopIteration):
        label = {}
    if label.get("format") != NAME:
        raise InvalidError("That is not a peerlode backup, or its beginning is damaged.")
    if label.get("version") != VERSION:
        raise ConflictError(NEWER)
    return Header(label["time"], label["revisions"]), _rows(frames)


def damaged(cause: str) -> InvalidError:
    return InvalidError(f"The backup is damaged: {cause}. Nothing was changed.")


def _rows(frames: Iterator[tuple[dict[str, Any], list[Any]]]) -> Iterator[Rows]:
    for label, rows in frames:
        if label.get("end"):
            if next(frames, None):
                raise damaged("something follows its end")
            return
        yield Rows(label["database"], label["table"], label["columns"], rows)
    raise damaged("it was cut short")


def _frames(file: IO[bytes]) -> Iterator[tuple[dict[str, Any], list[Any]]]:
    unread = b""
    for number in count():
        if not (unread := unread or file.read(1 << 16)):
            return
        decompressor, unpacker = (
            zstd.ZstdDecompressor(),
            msgpack.Unpacker(use_list=False, max_buffer_size=LARGEST_FRAME),
        )
        try:
            while not decompressor.eof:
                if decompressor.needs_input and not (unread := unread or file.read(1 << 16)):
                    raise damaged("it was cut short")
                unpacker.feed(decompressor.decompress(unread, FRAME_BYTES))
                unread = b""
            label, *rows = unpacker
        except (zstd.ZstdError, msgpack.UnpackException, ValueError):
            raise damaged(f"its part {number + 1:,} is not as it was written") from None
        if not isinstance(label, dict) or label.get("frame") != number:
            raise damaged(f"its part {number + 1:,} is missing or out of place")
        unread = decompressor.unused_data
        yield label, rows
