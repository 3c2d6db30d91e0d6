"""The small files of a call: a spreadsheet with a header, or plain lines."""

import io
import math
import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import IO, NamedTuple, TypeVar

from peerlode_core import decoding
from peerlode_core.errors import InvalidError, PeerlodeError
from peerlode_core.sheets import Row

T = TypeVar("T")
YES = "yes", "y", "true", "x", "✓", "✔"
NO = "no", "n", "false"


class File(NamedTuple):
    """It is held in memory, because a call is confidential."""

    name: str
    content: bytes


@contextmanager
def opened(file: File) -> Iterator[IO[bytes]]:
    """Errors are given the file's name."""
    try:
        yield io.BytesIO(file.content)
    except PeerlodeError as error:
        raise InvalidError(f"{file.name}: {error}") from None


def text_of(file: IO[bytes]) -> str:
    text = "".join(decoding.decode(decoding.blocks_of(file)))
    if "\0" in text:
        raise InvalidError("It is neither text nor a workbook.")
    return text


def lines_of(file: IO[bytes]) -> dict[int, str]:
    """By their numbers, without empty lines, comments and Excel's note of its separator."""
    lines = enumerate(map(str.strip, text_of(file).replace("\xa0", " ").split("\n")), 1)
    return {n: line for n, line in lines if line.strip(",;\t\x1a") and not line.startswith(("#", "```", "sep="))}


def at_most(most: int, items: Iterable[T], what: str) -> list[T]:
    if len(found := list(islice(items, most + 1))) > most:
        raise InvalidError(f"It has more than {most:,} {what}.")
    return found


def number(text: str) -> float:
    """NaN if it is none."""
    try:
        return float(unicodedata.normalize("NFKC", text).replace(",", ".").replace("−", "-"))
    except ValueError:
        return math.nan


def whole_number(row: Row, field: str) -> int | None:
    text = row.cells.get(field, "")
    is_grouped = re.search(r"[.,]000", text)  # a thousand, or one
    if text and (is_grouped or not (0 <= number(text) < 10**6 and number(text).is_integer())):
        raise InvalidError(f"In {row.place}, {text[:50]!r} is no whole number, as {field.replace('_', ' ')} must be.")
    return int(number(text)) if text else None
