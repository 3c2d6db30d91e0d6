"""Opens a data folder's search library in this process, to try weights that no interface offers."""

from collections.abc import Iterator
from contextlib import contextmanager

from peerlode import embedded
from peerlode_core.clients import Clients
from peerlode_core.database import Database
from peerlode_core.settings import Settings
from peerlode_search.library import Library


@contextmanager
def opened(settings: Settings) -> Iterator[tuple[Library, Clients]]:
    with embedded.services(settings) as clients:
        database = Database.at(settings.data / "search/store.sqlite")
        yield Library(settings, settings.data / "search", database), clients
