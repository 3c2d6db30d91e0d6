"""Finds the server that a command should talk to, or starts one inside the command."""

import signal
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING
from urllib.parse import quote

import typer

from peerlode_core.errors import InvalidError

if TYPE_CHECKING:  # imported where they are used, so that --help need not load them
    from peerlode.api import Api
    from peerlode_core.settings import Settings


def segment(text: str) -> str:
    """Users' text as one part of a URL's path."""
    return quote(text, safe="").replace(".", "%2E")


def stop_request() -> threading.Event:
    """Set by Ctrl-C or SIGTERM, which from now on do nothing else."""
    stopped = threading.Event()
    for number in signal.SIGINT, signal.SIGTERM:
        signal.signal(number, lambda *_: stopped.set())
    return stopped


def settings_of(context: typer.Context) -> "Settings":
    from pydantic import ValidationError

    from peerlode_core.settings import Settings

    try:
        return Settings(**context.obj)
    except ValidationError as error:
        name, cause = str(error.errors()[0]["loc"][0]), error.errors()[0]["msg"]
        raise InvalidError(f"--{name.replace('_', '-')} (PEERLODE_{name.upper()}): {cause}.") from None


@contextmanager
def connect(context: typer.Context, writes: bool = False, finishes_work: bool = True) -> Iterator["Api"]:
    """Without a server, the command also finishes what an interrupted one left, and what it starts itself."""
    from peerlode.api import Api
    from peerlode.folder import DataFolder

    settings = settings_of(context)
    folder = DataFolder(settings.data)
    if url := settings.server or folder.claim():
        key = settings.key and settings.key.get_secret_value() if settings.server else folder.token()
        with closing(Api(url if "://" in url else f"http://{url}", key or "")) as api:
            yield api
        return
    from logging import getLogger

    from peerlode.embedded import running

    # The command reports a loop's failure itself, so the log need only add a fault's traceback.
    getLogger("peerlode_core.background").addFilter(lambda record: bool(record.exc_info))
    with closing(folder), running(settings, port=0) as url, closing(Api(url, folder.token())) as api:
        if finishes_work:
            api.catch_up()
        yield api
        if writes:
            api.catch_up()
