"""Opens a service's database, or the gateway's, in either deployment."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from importlib import import_module
from types import ModuleType

from peerlode_core.database import Database
from peerlode_core.engines import postgres
from peerlode_core.errors import ConflictError, InvalidError
from peerlode_core.settings import Settings


def wiring_of(name: str) -> ModuleType:
    """Imported on demand, so that a service's process loads no other service."""
    return import_module(f"peerlode.wiring.{name}")


def opened(settings: Settings, name: str) -> AbstractContextManager[Database]:
    """The cluster's, if the settings name one."""
    return in_cluster(settings, name) if settings.database_url else in_folder(settings, name)


@contextmanager
def in_folder(settings: Settings, name: str) -> Iterator[Database]:
    folder = settings.data.absolute() / name
    folder.mkdir(parents=True, exist_ok=True)
    database = Database.at(folder / "store.sqlite")
    try:
        database.migrate(wiring_of(name).MIGRATIONS)
        yield database
    finally:
        database.engine.dispose()


@contextmanager
def in_cluster(settings: Settings, name: str, migrates: bool = False, holder: int = 0) -> Iterator[Database]:
    if not settings.database_url:
        raise InvalidError("The cluster needs PEERLODE_DATABASE_URL.")
    url = postgres.url_of(settings.database_url.get_secret_value())
    database, versions = Database(url, settings.database_prefix + name, holder), wiring_of(name).MIGRATIONS
    try:
        if migrates:
            database.migrate(versions)
        elif not database.is_migrated(versions):
            raise ConflictError(f"{database} is not ready for this version. Run `peerlode migrate`.")
        yield database
    finally:
        database.engine.dispose()
