"""The small files of a call: a spreadsheet with a header, or plain lines."""

import io
import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from peerlode_core import decoding
from peerlode_core.errors import InvalidError, PeerlodeError, TooLargeError
from peerlode_core.sheets import Row

LARGEST_FILE = 200_000_000


@contextmanager
def naming(path: Path) -> Iterator[None]:
    try:
        yield
    except PeerlodeError as error:
        raise InvalidError(f"{path}: {error}") from None


@contextmanager
def opened(path: Path) -> Iterator[IO[bytes]]:
    """A file that can seek, even if it is a pipe. Errors are given its name."""
    with naming(path), path.open("rb") as file:
        if len(content := file.read(LARGEST_FILE + 1)) > LARGEST_FILE:
            raise TooLargeError(f"It is larger than {LARGEST_FILE // 10**6} MB.")
        yield io.BytesIO(content)


def text_of(file: IO[bytes]) -> str:
    text = "".join(decoding.decode(decoding.blocks_of(file)))
    if "\0" in text:
        raise InvalidError("It is neither text nor a workbook.")
    return text


def lines_of(file: IO[bytes]) -> list[str]:
    """Without empty lines and comments."""
    lines = (line.strip() for line in text_of(file).replace("\xa0", " ").split("\n"))
    return [line for line in lines if line.strip(",;\t\x1a") and not line.startswith(("#", "```"))]


def number(text: str) -> float:
    """NaN if it is none."""
    try:
        return float(text.replace(",", ".").replace("−", "-"))
    except ValueError:
        return math.nan


def whole_number(row: Row, field: str) -> int | None:
    text = row.cells.get(field, "")
    if text and not (0 <= number(text) < 10**6 and number(text).is_integer()):
        raise InvalidError(f"In {row.place}, {text[:50]!r} is no whole number, as {field.replace('_', ' ')} must be.")
    return int(number(text)) if text else None
