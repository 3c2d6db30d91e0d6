import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from peerlode.databases import wiring_of
from peerlode.wiring import SERVICES
from peerlode_core import events
from peerlode_core.database import Database
from peerlode_core.errors import ConflictError
from peerlode_core.stubs.events.v1.internal_pb2 import ModelPublished
from peerlode_search import store as search


@pytest.fixture
def database(tmp_path):
    database = Database.at(tmp_path / "store.sqlite")
    database.migrate(search.MIGRATIONS)
    return database


@pytest.mark.parametrize("name", [*SERVICES, "gateway"])
def test_migrations_make_the_tables_that_the_code_uses(tmp_path, name):
    database, wiring = Database.at(tmp_path / "store.sqlite"), wiring_of(name)
    database.migrate(wiring.MIGRATIONS)
    tables = wiring.tables if name == "disambiguator" else wiring.store
    with database.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), tables.metadata) == []


def test_a_newer_versions_database_is_refused(database):
    with database.write() as connection:
        connection.execute(sa.text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(ConflictError, match="newer peerlode"):
        database.migrate(search.MIGRATIONS)


def test_a_failed_transaction_publishes_nothing_and_leaves_no_gap(database):
    def fail():
        with database.write() as connection:
            events.publish(connection, ModelPublished(version=1))
            raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        fail()
    with database.write() as connection:
        events.publish(connection, ModelPublished(version=2))
    assert events.OutboxLog(database, ModelPublished).after(0, 10) == [(1, ModelPublished(version=2))]


def test_a_consumer_cannot_skip_expired_events_unawares(database):
    log = events.OutboxLog(database, ModelPublished)
    with database.write() as connection:
        for version in 1, 2:
            events.publish(connection, ModelPublished(version=version))
    log.expire(2)
    assert (log.last(), log.after(2, 10)) == (2, [])
    with pytest.raises(ConflictError):
        log.after(1, 10)
