"""Drafts a migration from a service's tables:  python scripts/new_migration.py peerlode_search.store "add titles" """

import importlib
import sys
import tempfile
from pathlib import Path

from alembic import command

from peerlode_core.database import Database, alembic_config

if __name__ == "__main__":
    tables, message = importlib.import_module(sys.argv[1]), sys.argv[2]
    with tempfile.TemporaryDirectory() as folder, Database.at(Path(folder, "draft.sqlite")).write() as connection:
        config = alembic_config(connection, tables.MIGRATIONS)
        config.attributes["metadata"] = tables.metadata
        command.upgrade(config, "head")
        number = len(list(tables.MIGRATIONS.glob("[0-9]*.py"))) + 1
        command.revision(config, message, autogenerate=True, rev_id=f"{number:04}")
