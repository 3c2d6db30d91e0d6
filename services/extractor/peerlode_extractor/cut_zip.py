"""What is left of a zip archive that has lost its end. `zipfile` needs the index that was there."""

import io
import struct
import zlib
from collections.abc import Iterator
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED

_HEADER = struct.Struct("<4s2xHH8xI4xHH")  # signature, flags, method, packed size, lengths of the name and the extras
_SIGNATURE = b"PK\3\4"
_ENCRYPTED, _SIZES_FOLLOW = 1, 8
_LONGEST_TRAILER = 24
_PIECE = 1 << 16


def members(file: IO[bytes]) -> Iterator[tuple[str, Iterator[bytes]]]:
    """Each member's name and content, by its own header. A member is to be read to its end before the next."""
    file.seek(0)
    while len(header := file.read(_HEADER.size)) == _HEADER.size:
        signature, flags, method, size, name_length, extras = _HEADER.unpack(header)
        known = method == ZIP_DEFLATED or (method == ZIP_STORED and not flags & _SIZES_FOLLOW)
        if signature != _SIGNATURE or flags & _ENCRYPTED or not known:
            return
        name = file.read(name_length).decode(errors="replace")
        file.seek(extras, io.SEEK_CUR)
        yield name, _inflated(file) if method == ZIP_DEFLATED else _stored(file, size)
        following = file.read(_LONGEST_TRAILER + len(_SIGNATURE))
        file.seek(max(following.find(_SIGNATURE), 0) - len(following), io.SEEK_CUR)


def _stored(file: IO[bytes], size: int) -> Iterator[bytes]:
    while size:
        if not (piece := file.read(min(size, _PIECE))):
            raise EOFError("the archive ends inside this file")
        size -= len(piece)
        yield piece


def _inflated(file: IO[bytes]) -> Iterator[bytes]:
    stream = zlib.decompressobj(-zlib.MAX_WBITS)
    while not stream.eof:
        packed = stream.unconsumed_tail or file.read(_PIECE)
        if not (piece := stream.decompress(packed, _PIECE)) and not packed:
            raise EOFError("the archive ends inside this file")
        yield piece
    file.seek(-len(stream.unused_data), io.SEEK_CUR)
