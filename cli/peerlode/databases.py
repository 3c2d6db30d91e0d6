"""Opens a service's database, or the gateway's, in either deployment."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from importlib import import_module
from types import ModuleType

from peerlode.backup import swapping
from peerlode_core.database import Database
from peerlode_core.engines import postgres
from peerlode_core.errors import ConflictError, InvalidError
from peerlode_core.settings import Settings

FILE = "store.sqlite"


def wiring_of(name: str) -> ModuleType:
    """Imported on demand, so that a service's process loads no other service."""
    return import_module(f"peerlode.wiring.{name}")


def opened(settings: Settings, name: str) -> AbstractContextManager[Database]:
    """The cluster's, if the settings name one."""
    return in_cluster(settings, name) if settings.database_url else in_folder(settings, name)


def located(settings: Settings, name: str) -> Database | None:
    """As it is, neither made nor migrated. The caller disposes of it."""
    if settings.database_url:
        return _schema(settings, name)
    path = settings.data.absolute() / name / FILE
    return Database.at(path) if path.exists() else None


@contextmanager
def in_folder(settings: Settings, name: str) -> Iterator[Database]:
    swapping.recover(settings.data)
    folder = settings.data.absolute() / name
    folder.mkdir(parents=True, exist_ok=True)
    database = Database.at(folder / FILE)
    try:
        database.migrate(wiring_of(name).MIGRATIONS)
        yield database
    finally:
        database.engine.dispose()


@contextmanager
def in_cluster(settings: Settings, name: str, migrates: bool = False, holder: int = 0) -> Iterator[Database]:
    database, versions = _schema(settings, name, holder), wiring_of(name).MIGRATIONS
    try:
        if migrates:
            database.migrate(versions)
        elif not database.is_migrated(versions):
            raise ConflictError(f"{database} is not ready for this version. Run `peerlode migrate`.")
        yield database
    finally:
        database.engine.dispose()


def _schema(settings: Settings, name: str, holder: int = 0) -> Database:
    if not settings.database_url:
        raise InvalidError("The cluster needs PEERLODE_DATABASE_URL.")
    return Database(postgres.url_of(settings.database_url.get_secret_value()), settings.database_prefix + name, holder)
