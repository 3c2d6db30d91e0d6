"""The one trainer: it stores network changes, runs training jobs, and keeps every model current."""

import time
from typing import Any

import sqlalchemy as sa

from peerlode_core import events
from peerlode_core.database import Database
from peerlode_core.jobs import JobState
from peerlode_core.settings import Settings
from peerlode_core.storage import blob, counter, set_blob, set_counter
from peerlode_core.stubs.events.v1.internal_pb2 import ModelPublished, NetworkChanged
from peerlode_core.topics import TopicModel
from peerlode_topic_model import documents, fitting, store, versions
from peerlode_topic_model.documents import Collection
from peerlode_topic_model.sampling.act import Kind, Spec, suitable_topics, with_rows
from peerlode_topic_model.sampling.state import State
from peerlode_topic_model.store import trainings

EVENTS_A_STEP = 16
RETRAIN_SHARE = 0.25  # of the papers that a model was trained on, added or rewritten since
CHECKPOINT_SECONDS = 10  # at least, and as many again for every `CHECKPOINT_TOKENS`
CHECKPOINT_TOKENS = 10_000_000


class Consumer:
    def __init__(self, settings: Settings, database: Database, changes: events.EventLog[NetworkChanged]) -> None:
        self._settings, self._database, self._changes = settings, database, changes

    def step(self) -> None:
        with self._database.read() as connection:
            position, stale = counter(connection, store.CONSUMED), store.stale_kind(connection)
            job = next(iter(trainings.waiting(connection)), None)
        # A checkpoint fits only the papers that it was made from, so a job that has begun goes before new ones.
        if job and job.state == JobState.RUNNING:
            self._run(job)
        elif batch := self._changes.after(position, EVENTS_A_STEP):
            with self._database.write() as connection:
                documents.store(connection, [paper for _, event in batch for paper in event.papers])
                set_counter(connection, store.CONSUMED, batch[-1][0])
                set_counter(connection, store.UNFINISHED, int(batch[-1][1].unfinished))
        elif job:
            self._run(job)
        elif stale:
            self._update(stale)

    def _update(self, kind: str) -> None:
        with self._database.write() as connection:
            model = store.current_models(connection).get(kind)
            if (
                not model
                or counter(connection, store.REVISIONS) - model.trained_revisions > RETRAIN_SHARE * model.trained_papers
            ):
                options = {"seed": self._settings.seed, "max_sweeps": self._settings.max_sweeps}
                trainings.create(
                    connection, kind=kind, chosen_topics=model and model.chosen_topics, automatic=True, **options
                )
                return
        self._fold_in(kind)

    def _fold_in(self, kind: str, **facts: Any) -> None:
        with self._database.read() as connection:
            collection, chain = documents.load(connection), blob(connection, store.chain_blob(kind))
            earlier = _published(connection, kind)
        spec = Spec.of(Kind(kind), earlier.topics if earlier else self._topics(None, collection))
        corpus, _ = with_rows(collection.corpus, spec.kind)
        carried = versions.carry_over(chain, collection, corpus, spec, self._settings.seed)
        state = fitting.fold_in(corpus, spec, *carried, self._settings.seed, self._settings.threads)
        self._publish(collection, spec, state, earlier.labels if earlier else None, None, **facts)

    def _run(self, job: Any) -> None:
        try:
            finished = not job.cancelling and self._train(job)
        except (MemoryError, RuntimeError, ImportError) as error:  # too large, or a back end that cannot run here
            if job.automatic:
                raise
            self._end(job, JobState.FAILED, f"{type(error).__name__}: {error}")
            return
        if not finished and job.automatic:  # the network must still become searchable, and not start this job again
            self._fold_in(job.kind, **self._baseline())
        if not finished:
            self._end(job, JobState.CANCELLED)

    def _train(self, job: Any) -> bool:
        with self._database.read() as connection:
            collection, checkpoint = documents.load(connection), blob(connection, store.CHECKPOINT_BLOB)
            earlier = _published(connection, job.kind)
        spec = Spec.of(Kind(job.kind), job.topics or self._topics(job.chosen_topics, collection))
        corpus, _ = with_rows(collection.corpus, spec.kind)
        resumed = fitting.Progress.from_bytes(checkpoint) if checkpoint else None
        options = fitting.Options(job.seed, job.max_sweeps, self._settings.sampler, self._settings.threads)
        training = fitting.Training(corpus, spec, options, resumed)
        with self._database.write() as connection:
            trainings.update(
                connection, job.id, state=JobState.RUNNING, topics=spec.topics, backend=training.backend_name
            )
        saved, pause = time.monotonic(), CHECKPOINT_SECONDS * (1 + corpus.tokens / CHECKPOINT_TOKENS)
        for progress in training.run():
            with self._database.write() as connection:
                if time.monotonic() - saved > pause:
                    set_blob(connection, store.CHECKPOINT_BLOB, progress.to_bytes())
                    saved = time.monotonic()
                measured = {
                    "sweeps": progress.sweeps,
                    "perplexity": progress.perplexities[-1] if progress.perplexities else None,
                }
                if trainings.update(
                    connection, job.id, progress=progress.sweeps / job.max_sweeps, **measured
                ).cancelling:
                    return False
        state, backend = training.finish(), training.backend_name
        del training  # it holds copies of the corpus
        if earlier:
            new_ids = versions.aligned_ids(state.counts.word_topic[:, : spec.topics], collection.stems, earlier)
            state = State.of(corpus, spec.topics, new_ids[state.topics], state.slots)
        facts = {"chosen_topics": job.chosen_topics, "backend": backend, **self._baseline()}
        self._publish(collection, spec, state, None, job, **facts)
        return True

    def _publish(
        self, collection: Collection, spec: Spec, state: State, labels: list[str] | None, job: Any, **facts: Any
    ) -> None:
        """Readers see the old version or the new one: everything changes in one transaction."""
        with self._database.read() as connection:
            version, position = counter(connection, "versions") + 1, counter(connection, store.CONSUMED)
        corpus, row_people = with_rows(collection.corpus, spec.kind)
        model = versions.publishable(collection, spec, row_people, state, version, position, labels)
        with self._database.write() as connection:
            set_counter(connection, "versions", version)
            set_blob(connection, store.model_blob(spec.kind), model.to_bytes())
            set_blob(connection, store.chain_blob(spec.kind), versions.pack_chain(collection, corpus, state))
            before = store.current_models(connection).get(spec.kind)
            row = (before._asdict() if before else {"kind": spec.kind, "backend": "numba"}) | facts
            row |= {"version": version, "network_position": position, "topics": spec.topics, "papers": corpus.papers}
            connection.execute(sa.delete(store.models).where(store.models.c.kind == spec.kind))
            connection.execute(sa.insert(store.models).values(row))
            events.publish(connection, ModelPublished(version=version, kind=spec.kind, network_position=position))
            if job:
                set_blob(connection, store.CHECKPOINT_BLOB, b"")
                trainings.update(connection, job.id, state=JobState.DONE, progress=1, version=version)

    def _end(self, job: Any, state: JobState, error: str = "") -> None:
        with self._database.write() as connection:
            set_blob(connection, store.CHECKPOINT_BLOB, b"")
            trainings.update(connection, job.id, state=state, error=error)

    def _topics(self, chosen: int | None, collection: Collection) -> int:
        return chosen or self._settings.topics or suitable_topics(collection.corpus.papers)

    def _baseline(self) -> dict[str, Any]:
        with self._database.read() as connection:
            papers = connection.scalar(sa.select(sa.func.count()).select_from(store.documents))
            return {"trained_papers": papers, "trained_revisions": counter(connection, store.REVISIONS)}


def _published(connection: sa.Connection, kind: str) -> TopicModel | None:
    packed = blob(connection, store.model_blob(kind))
    return TopicModel.from_bytes(packed) if packed else None
