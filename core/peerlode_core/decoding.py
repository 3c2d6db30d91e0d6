"""Bytes as text, however they were saved, a block at a time."""

import codecs
import io
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import IO

import chardet

BLOCK_BYTES = 4 << 20
LONGEST_LINE = 16_000_000  # characters
_STEP_BYTES = 1 << 18  # so much text stays in the processor's cache
_ENCODINGS = "ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"


def blocks_of(file: IO[bytes]) -> Iterator[bytes]:
    return iter(lambda: file.read(BLOCK_BYTES), b"")


def decode(blocks: Iterator[bytes]) -> Iterator[str]:
    """Smaller blocks of text. The first block decides the encoding. Every line ends in a line feed."""
    first = next(blocks, b"")
    encoding = chardet.detect(first, max_bytes=BLOCK_BYTES, include_encodings=_ENCODINGS)["encoding"]
    encoding = "utf-8" if encoding in (None, "ascii") else encoding
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)("replace"), translate=True)
    for block in chain([first], blocks):
        for start in range(0, len(block), _STEP_BYTES):
            yield decoder.decode(block[start : start + _STEP_BYTES])
    yield decoder.decode(b"", final=True)


def lines_of(blocks: Iterable[str]) -> Iterator[str]:
    """Lines with their ends. One that passes LONGEST_LINE is cut a little after it, so that its reader can tell."""
    rest = ""
    for block in blocks:
        first, found, others = block.partition("\n")
        rest = rest if len(rest) > LONGEST_LINE else rest + first
        if found:
            yield rest + found
            *whole, rest = others.split("\n")
            for line in whole:
                yield line + "\n"
    if rest:
        yield rest
