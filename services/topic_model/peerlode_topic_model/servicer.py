"""The topic model's gRPC face."""

import threading
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from grpc import ServicerContext

from peerlode_core import ids, paging
from peerlode_core.arrays import Array
from peerlode_core.background import Background
from peerlode_core.clients import Clients
from peerlode_core.database import Database
from peerlode_core.errors import ConflictError, InvalidError, NotFoundError
from peerlode_core.events import EventLog
from peerlode_core.rosters import Confinement
from peerlode_core.settings import MOST_SWEEPS, MOST_TOPICS, Settings
from peerlode_core.storage import blob, blob_pieces, counter
from peerlode_core.stubs.disambiguator.v1 import network_pb2
from peerlode_core.stubs.events.v1.internal_pb2 import NetworkChanged
from peerlode_core.stubs.topic_model.v1 import topic_model_pb2 as pb
from peerlode_core.stubs.topic_model.v1.topic_model_pb2_grpc import TopicModelServiceServicer
from peerlode_core.text import query_terms
from peerlode_core.topics import TopicModel
from peerlode_core.worker import Worker
from peerlode_topic_model import store
from peerlode_topic_model.descriptions import Descriptions, Ranking
from peerlode_topic_model.store import trainings

SHOWN = 10


class Topics(TopicModelServiceServicer):
    def __init__(
        self, settings: Settings, folder: Path, database: Database, changes: EventLog[NetworkChanged], clients: Clients
    ) -> None:
        self._settings, self._database, self._changes, self._network = settings, database, changes, clients.network
        self._loaded: dict[str, Descriptions] = {}
        self._confinement = Confinement(clients.roster)
        self._loading = threading.Lock()
        self.worker = Worker(folder / "lease", "peerlode_topic_model.consumer:Consumer", settings, database, changes)
        self.background = Background("topic_model", lambda: self._stage() is not None, self.worker)

    def consumed(self) -> int:
        with self._database.read() as connection:
            return counter(connection, store.CONSUMED)

    def ListTopics(self, request: pb.ListTopicsRequest, _: ServicerContext) -> pb.ListTopicsResponse:
        described = self._described(request.kind)
        topics, cursor = paging.slice_of(range(described.model.topics), request.page)
        return pb.ListTopicsResponse(items=self._topics(described, topics), next_cursor=cursor)

    def GetTopic(self, request: pb.GetTopicRequest, _: ServicerContext) -> pb.GetTopicResponse:
        described = self._described(request.kind)
        if not 0 <= request.id < described.model.topics:
            raise NotFoundError(f"Topics are numbered from 0 to {described.model.topics - 1}.")
        return pb.GetTopicResponse(topic=self._topics(described, [request.id])[0])

    def DescribePerson(self, request: pb.DescribePersonRequest, _: ServicerContext) -> pb.DescribePersonResponse:
        profile = self._network.GetPerson(network_pb2.GetPersonRequest(person=request.person)).profile
        described, number = self._described(request.kind), ids.PERSON.parse(profile.id) or 0
        model, mixture = described.model, described.mixture(described.model.people, number)
        years = described.years_of(np.array([ids.PAPER.parse(paper) for paper in profile.paper_ids]))
        return pb.DescribePersonResponse(
            person=next((share.person for share in self._people([(number, 1)])), None),
            topics=model.leading(mixture, SHOWN),
            words=_words(described, mixture),
            venues=self._venues(described.venues.likeliest(mixture, SHOWN)),
            years=[
                pb.YearTopics(year=year, papers=count, topics=model.leading(counts, SHOWN))
                for year, count, counts in years
            ],
        )

    def DescribeVenue(self, request: pb.DescribeVenueRequest, _: ServicerContext) -> pb.DescribeVenueResponse:
        venue = self._network.GetVenue(network_pb2.GetVenueRequest(venue=request.venue)).venue
        described = self._described(request.kind)
        mixture = described.mixture(described.model.venues, ids.VENUE.parse(venue.id) or 0)
        return pb.DescribeVenueResponse(
            venue=venue,
            topics=described.model.leading(mixture, SHOWN),
            words=_words(described, mixture),
            people=self._people(described.people.likeliest(mixture, SHOWN, self._confinement.members())),
        )

    def InferTopics(self, request: pb.InferTopicsRequest, _: ServicerContext) -> pb.InferTopicsResponse:
        model = self._described(request.kind).model
        return pb.InferTopicsResponse(topics=model.leading(model.infer(query_terms(request.text)), SHOWN))

    def StartTraining(self, request: pb.StartTrainingRequest, _: ServicerContext) -> pb.StartTrainingResponse:
        if request.topics == 1 or not (0 <= request.topics <= MOST_TOPICS and 0 <= request.max_sweeps <= MOST_SWEEPS):
            raise InvalidError(f"A model has 2 to {MOST_TOPICS:,} topics, and takes at most {MOST_SWEEPS:,} sweeps.")
        if request.seed < 0:
            raise InvalidError("The seed cannot be negative.")
        if not self._changes.last():
            raise ConflictError("The network is empty. Import papers first.")
        with self._database.write() as connection:
            job = trainings.create(
                connection,
                kind=_kind(request.kind),
                chosen_topics=request.topics or None,
                seed=request.seed or self._settings.seed,
                max_sweeps=request.max_sweeps or self._settings.max_sweeps,
            )
        self.background.wake()
        return pb.StartTrainingResponse(training=_training(job))

    def GetTraining(self, request: pb.GetTrainingRequest, _: ServicerContext) -> pb.GetTrainingResponse:
        with self._database.read() as connection:
            return pb.GetTrainingResponse(training=_training(trainings.get(connection, request.id)))

    def ListTrainings(self, request: pb.ListTrainingsRequest, _: ServicerContext) -> pb.ListTrainingsResponse:
        with self._database.read() as connection:
            jobs, cursor = trainings.page(connection, request.page)
        return pb.ListTrainingsResponse(items=map(_training, jobs), next_cursor=cursor)

    def CancelTraining(self, request: pb.CancelTrainingRequest, _: ServicerContext) -> pb.CancelTrainingResponse:
        with self._database.write() as connection:
            return pb.CancelTrainingResponse(training=_training(trainings.cancel(connection, request.id)))

    def StreamModel(self, request: pb.StreamModelRequest, _: ServicerContext) -> Iterator[pb.StreamModelResponse]:
        with self._database.read() as connection:
            for piece in blob_pieces(connection, store.model_blob(_kind(request.kind))):
                yield pb.StreamModelResponse(piece=piece)

    def GetStatus(self, request: pb.GetStatusRequest, _: ServicerContext) -> pb.GetStatusResponse:
        backlog = self.background.backlog(*self._stage() or ("updating topics", 0))
        with self._database.read() as connection:
            rows = store.current_models(connection).values()
        models = [
            pb.Model(kind=m.kind, version=m.version, topics=m.topics, papers=m.papers, backend=m.backend) for m in rows
        ]
        return pb.GetStatusResponse(backlog=backlog, models=models)

    def _stage(self) -> tuple[str, float] | None:
        last = self._changes.last()
        with self._database.read() as connection:
            if jobs := trainings.waiting(connection):
                return "training topics", jobs[0].progress
            consumed = counter(connection, store.CONSUMED)
            return ("updating topics", consumed / last) if consumed < last or store.stale_kind(connection) else None

    def _described(self, requested: str) -> Descriptions:
        kind = _kind(requested)
        with self._loading, self._database.read() as connection:
            if not (current := store.current_models(connection).get(kind)):
                advice = (
                    "Import papers first."
                    if kind == store.DEFAULT_KIND
                    else f"Train one: peerlode train --model {kind}"
                )
                raise NotFoundError(f"There is no {kind} model yet. {advice}")
            if kind not in self._loaded or self._loaded[kind].model.version != current.version:
                self._loaded[kind] = Descriptions(TopicModel.from_bytes(blob(connection, store.model_blob(kind))))
            return self._loaded[kind]

    def _topics(self, described: Descriptions, topics: Sequence[int]) -> list[pb.Topic]:
        """The people and venues of them all are asked for at once: the page's front lists every topic."""
        model, members, mixtures = described.model, self._confinement.members(), list(map(described.only, topics))
        people = [described.people.likeliest(mixture, SHOWN, members) for mixture in mixtures]
        venues = [described.venues.likeliest(mixture, SHOWN) for mixture in mixtures]
        found = self._network.Summarize(
            network_pb2.SummarizeRequest(people=dict(chain(*people)), venues=dict(chain(*venues)))
        )
        return [
            pb.Topic(
                id=topic,
                label=model.labels[topic],
                share=model.totals[topic] / (model.totals.sum() or 1),
                words=_words(described, mixture),
                people=_people_among(found, own_people),
                venues=_venues_among(found, own_venues),
                years=[pb.YearShare(year=year, share=share) for year, share in described.topic_years(topic)],
            )
            for topic, mixture, own_people, own_venues in zip(topics, mixtures, people, venues, strict=True)
        ]

    def _people(self, ranking: Ranking) -> Sequence[pb.PersonShare]:
        return _people_among(self._network.Summarize(network_pb2.SummarizeRequest(people=dict(ranking))), ranking)

    def _venues(self, ranking: Ranking) -> Sequence[pb.VenueShare]:
        return _venues_among(self._network.Summarize(network_pb2.SummarizeRequest(venues=dict(ranking))), ranking)


def _people_among(found: network_pb2.SummarizeResponse, ranking: Ranking) -> list[pb.PersonShare]:
    return [pb.PersonShare(person=found.people[key], share=share) for key, share in ranking if key in found.people]


def _venues_among(found: network_pb2.SummarizeResponse, ranking: Ranking) -> list[pb.VenueShare]:
    return [pb.VenueShare(venue=found.venues[key], share=share) for key, share in ranking]


def _kind(requested: str) -> str:
    if (kind := requested.lower() or store.DEFAULT_KIND) not in store.KINDS:
        raise InvalidError(f"The model is one of: {', '.join(store.KINDS)}.")
    return kind


def _words(described: Descriptions, mixture: Array) -> list[pb.WordShare]:
    ranking = described.words.likeliest(mixture, SHOWN)
    return [pb.WordShare(word=described.model.spellings[word], share=share) for word, share in ranking]


def _training(job: Any) -> pb.Training:
    facts = {
        name: getattr(job, name)
        for name in ("kind", "seed", "max_sweeps", "sweeps", "perplexity", "backend", "version")
    }
    return pb.Training(job=trainings.message(job, "training topics"), topics=job.topics or job.chosen_topics, **facts)
