"""The topic model's tables: papers as token arrays, model versions, and training jobs."""

from pathlib import Path
from typing import Any

import sqlalchemy as sa

from peerlode_core import ids
from peerlode_core.database import Id
from peerlode_core.jobs import Jobs
from peerlode_core.storage import counter, service_metadata

MIGRATIONS = Path(__file__).with_name("migrations")
KINDS = "act1", "act2", "act3", "at", "lda"
DEFAULT_KIND = KINDS[0]
CONSUMED = "consumed"  # the last network change that is stored
UNFINISHED = "unfinished"  # 1 if that change promises more
REVISIONS = "revisions"  # papers added or rewritten, ever
metadata = service_metadata()

# Spellings as written; a paper's `tokens` are their ids, as little-endian int32.
spellings = sa.Table(
    "spellings",
    metadata,
    sa.Column("id", Id, primary_key=True),
    sa.Column("written", sa.Text, nullable=False, unique=True),
    sa.Column("stem", sa.Text, nullable=False),
)
documents = sa.Table(
    "documents",
    metadata,
    sa.Column("id", Id, primary_key=True),
    sa.Column("revision", sa.BigInteger, nullable=False),  # changes with the tokens
    sa.Column("year", sa.Integer, nullable=False),
    sa.Column("venue", Id, nullable=False),
    sa.Column("title_length", sa.Integer, nullable=False),
    sa.Column("authors", sa.LargeBinary, nullable=False),  # little-endian int64
    sa.Column("tokens", sa.LargeBinary, nullable=False),
)
# Each kind's current version. The blobs `model_blob` and `chain_blob` change in the same transaction.
models = sa.Table(
    "models",
    metadata,
    sa.Column("kind", sa.Text, primary_key=True),
    sa.Column("version", sa.BigInteger, nullable=False),
    sa.Column("network_position", sa.BigInteger, nullable=False),
    sa.Column("topics", sa.Integer, nullable=False),
    sa.Column("chosen_topics", sa.Integer),  # by a user; later trainings keep to it
    sa.Column("papers", sa.BigInteger, nullable=False),
    sa.Column("backend", sa.Text, nullable=False),
    sa.Column("trained_papers", sa.BigInteger, nullable=False),
    sa.Column("trained_revisions", sa.BigInteger, nullable=False),
)
trainings = Jobs(
    "trainings",
    metadata,
    ids.TRAINING,
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("chosen_topics", sa.Integer),
    sa.Column("seed", sa.BigInteger, nullable=False),
    sa.Column("max_sweeps", sa.Integer, nullable=False),
    sa.Column("automatic", sa.Boolean, nullable=False, default=False),
    sa.Column("topics", sa.Integer),
    sa.Column("sweeps", sa.Integer),
    sa.Column("perplexity", sa.Float),
    sa.Column("backend", sa.Text),
    sa.Column("version", sa.BigInteger),
)
CHECKPOINT_BLOB = "checkpoint"


def model_blob(kind: str) -> str:
    return f"model {kind}"


def chain_blob(kind: str) -> str:
    return f"chain {kind}"


def current_models(connection: sa.Connection) -> dict[str, Any]:
    return {row.kind: row for row in connection.execute(sa.select(models))}


def stale_kind(connection: sa.Connection) -> str | None:
    """The default kind is always kept current, and any other once it has been trained."""
    consumed = 0 if counter(connection, UNFINISHED) else counter(connection, CONSUMED)
    positions = {DEFAULT_KIND: 0} | {kind: row.network_position for kind, row in current_models(connection).items()}
    return next((kind for kind, position in positions.items() if position < consumed), None)
