"""What a user names as input: a file, a folder, a URL, or "-" for standard input."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from peerlode.output import messages
from peerlode_core.errors import InvalidError, UnavailableError

URL_SECONDS = 60  # of silence
_CHUNK = 1 << 20


class Input(NamedTuple):
    shown: str
    chunks: Iterator[bytes]  # nothing is opened until they are asked for


def named(names: list[str]) -> list[Input]:
    """A folder gives each bibliography in it. A mistyped name fails here, before anything is read."""
    inputs = []
    for name in names:
        if name == "-":
            inputs.append(Input("stdin", iter(lambda: sys.stdin.buffer.read(_CHUNK), b"")))
        elif name.lower().startswith(("http://", "https://")):
            shown = printable(_without_secrets(name))
            inputs.append(Input(shown, _download(name, shown)))
        elif (path := Path(name)).is_dir():
            inputs += map(_file, _bibliographies(path))
        else:
            if not path.is_fifo():
                path.open("rb").close()
            inputs.append(_file(path))
    return inputs


def printable(name: object) -> str:
    return "".join(character if character.isprintable() else "?" for character in str(name))


def _file(path: Path) -> Input:
    def chunks() -> Iterator[bytes]:
        with path.open("rb") as file:
            yield from iter(lambda: file.read(_CHUNK), b"")

    return Input(printable(path), chunks())


def _bibliographies(folder: Path) -> list[Path]:
    from peerlode_extractor import formats, reading

    found = []
    for path in sorted(folder.rglob("*")):
        if path.is_file() and not any(part.startswith(".") for part in path.relative_to(folder).parts):
            with path.open("rb") as file:
                if cause := reading.why_not(file):
                    messages.print(f"{printable(path)}: passed over. {cause}.", style="yellow")
                else:
                    found.append(path)
    if not found:
        raise InvalidError(f"{printable(folder)}: It holds no bibliography. {formats.SUMMARY}")
    return found


def _without_secrets(url: str) -> str:
    """The name is stored with the import, and a URL may hold a password or an API key."""
    try:
        parts = urlsplit(url)
    except ValueError:
        raise InvalidError("The URL is not a valid one.") from None
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


def _download(url: str, shown: str) -> Iterator[bytes]:
    """As it is sent: if that is compressed, the reader unpacks it, within its limits."""
    import httpx

    headers = {"User-Agent": "peerlode", "Accept-Encoding": "gzip"}
    try:
        with httpx.stream("GET", url, headers=headers, follow_redirects=True, timeout=URL_SECONDS) as response:
            if not response.is_success:
                raise UnavailableError(f"{shown}: The server answered {response.status_code}.")
            yield from response.iter_raw()
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        raise UnavailableError(f"{shown}: The download failed: {error}") from None
