"""A backup holds the graph. The papers and the index come again from the network."""

import sqlalchemy as sa

from peerlode_core.jobs import JobState
from peerlode_core.storage import counter, counters
from peerlode_wiki_mapper import store
from peerlode_wiki_mapper.store import graph_jobs


def has_graph(connection: sa.Connection) -> bool:
    return bool(counter(connection, store.GRAPH))


def ready(connection: sa.Connection) -> None:
    """The job that made the graph goes back to its last stage, which maps the titles."""
    connection.execute(sa.delete(counters).where(counters.c.name != store.GRAPH))
    if (job := store.open_job(connection)) and job.graph:
        return
    if job:
        error = "It had not ended when the backup that was restored was taken. Start it again."
        graph_jobs.update(connection, job.id, state=JobState.FAILED, error=error)
    if made := store.loading_job(connection):
        connection.execute(sa.delete(counters))
        graph_jobs.update(connection, made.id, state=JobState.RUNNING, progress=0)
