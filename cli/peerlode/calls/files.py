"""A call's files, read whole."""

from pathlib import Path

from peerlode_core.errors import InvalidError
from peerlode_core.people_lists.tables import File

LARGEST_FILE = 200_000_000


def load(path: Path) -> File:
    with path.open("rb") as file:
        if len(content := file.read(LARGEST_FILE + 1)) > LARGEST_FILE:
            raise InvalidError(f"{path}: It is larger than {LARGEST_FILE // 10**6} MB.")
    return File(str(path), content)
