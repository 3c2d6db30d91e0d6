"""Runs the `peerlode` command as a user would."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

PEERLODE = sys.executable, "-m", "peerlode"


def environment(data: Path, **settings: object) -> dict[str, str]:
    outer = {name: value for name, value in os.environ.items() if not name.startswith("PEERLODE_")}
    return outer | {f"PEERLODE_{name.upper()}": str(value) for name, value in {"data": data, **settings}.items()}


def run(data: Path, *arguments: object, **settings: object) -> subprocess.CompletedProcess[str]:
    command = [*PEERLODE, *map(str, arguments)]
    return subprocess.run(command, env=environment(data, **settings), capture_output=True, text=True, check=False)


def output_of(data: Path, *arguments: object, **settings: object) -> str:
    result = run(data, *arguments, **settings)
    if result.returncode:
        raise RuntimeError(result.stderr)
    return result.stdout


def seconds_of(function: Callable, *arguments: object, **options: object) -> float:
    began = time.perf_counter()
    function(*arguments, **options)
    return round(time.perf_counter() - began, 2)


@contextmanager
def serving(data: Path, **settings: object) -> Iterator[str]:
    """The URL of a `peerlode serve` on the folder."""
    address = data / "server-url"
    with subprocess.Popen([*PEERLODE, "serve", "--port", "0"], env=environment(data, **settings)) as server:
        try:
            while not (address.exists() and address.read_text()):
                if server.poll() is not None:
                    raise RuntimeError("The server did not start.")
                time.sleep(0.05)
            yield address.read_text()
        finally:
            server.terminate()
