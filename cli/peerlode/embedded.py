"""The whole product in one process: the servicers over gRPC on loopback, SQLite, and outboxes as event logs."""

import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import sqlalchemy as sa
import uvicorn

from peerlode_core import rpc
from peerlode_core.background import Background
from peerlode_core.clients import Clients
from peerlode_core.database import Database
from peerlode_core.errors import UnavailableError
from peerlode_core.events import OutboxLog
from peerlode_core.settings import Settings
from peerlode_core.stubs.disambiguator.v1.corrections_pb2_grpc import add_CorrectionServiceServicer_to_server
from peerlode_core.stubs.disambiguator.v1.network_pb2_grpc import add_NetworkServiceServicer_to_server
from peerlode_core.stubs.disambiguator.v1.screening_pb2_grpc import add_ScreeningServiceServicer_to_server
from peerlode_core.stubs.events.v1.internal_pb2 import ModelPublished, NetworkChanged, PapersExtracted
from peerlode_core.stubs.extractor.v1.extractor_pb2_grpc import add_ExtractorServiceServicer_to_server
from peerlode_core.stubs.extractor.v1.harvests_pb2_grpc import add_HarvestServiceServicer_to_server
from peerlode_core.stubs.search.v1.connections_pb2_grpc import add_ConnectionServiceServicer_to_server
from peerlode_core.stubs.search.v1.reviews_pb2_grpc import add_ReviewServiceServicer_to_server
from peerlode_core.stubs.search.v1.search_pb2_grpc import add_SearchServiceServicer_to_server
from peerlode_core.stubs.search.v1.suggestions_pb2_grpc import add_SuggestionServiceServicer_to_server
from peerlode_core.stubs.topic_model.v1.topic_model_pb2_grpc import add_TopicModelServiceServicer_to_server
from peerlode_core.stubs.wiki_mapper.v1.wiki_mapper_pb2_grpc import add_WikiMapperServiceServicer_to_server
from peerlode_disambiguator import tables as network_store
from peerlode_disambiguator.correction_servicer import Corrections
from peerlode_disambiguator.screening.servicer import Screening
from peerlode_disambiguator.servicer import Network
from peerlode_extractor import store as extractor_store
from peerlode_extractor.harvesting.servicer import Harvests
from peerlode_extractor.servicer import Extractor
from peerlode_gateway.app import create_app
from peerlode_search import store as search_store
from peerlode_search.connection_servicer import Connections
from peerlode_search.reviewing.servicer import Reviews
from peerlode_search.servicer import Search
from peerlode_search.suggestion_servicer import Suggestions
from peerlode_topic_model import store as topic_store
from peerlode_topic_model.servicer import Topics
from peerlode_wiki_mapper import store as wiki_store
from peerlode_wiki_mapper.servicer import WikiMapper

LOOPBACK = "127.0.0.1"


class _Expiry:
    """Deletes an outbox's events once every consumer is past them."""

    def __init__(self, log: OutboxLog[Any], *positions: Callable[[], int]) -> None:
        self._log, self._positions = log, positions

    def is_pending(self) -> bool:
        return self._log.holds_any(self._delivered())

    def step(self) -> None:
        self._log.expire(self._delivered())

    def rest(self) -> None:
        """There is nothing to give back."""

    def _delivered(self) -> int:
        return min(position() for position in self._positions)


@contextmanager
def running(settings: Settings, port: int) -> Iterator[str]:
    """Serves the REST API and yields its URL. The caller must hold the data folder."""
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise UnavailableError(f"Cannot listen on port {port}: {error.strerror}. Choose another with --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    with listener, services(settings) as clients:
        config = uvicorn.Config(
            create_app(clients), log_level="warning", lifespan="off", ws="none", timeout_graceful_shutdown=2
        )
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield f"http://{LOOPBACK}:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def services(settings: Settings) -> Iterator[Clients]:
    with ExitStack() as stack:

        def storage(service: str, migrations: Path) -> tuple[Path, Database]:
            folder = settings.data.absolute() / service
            folder.mkdir(parents=True, exist_ok=True)
            database = Database.at(folder / "store.sqlite")
            stack.callback(database.engine.dispose)
            try:
                database.migrate(migrations)
            except sa.exc.DatabaseError as error:
                raise UnavailableError(f"{folder} cannot be opened: {error.orig}.") from None
            return folder, database

        of_extractor = storage("extractor", extractor_store.MIGRATIONS)
        of_network = storage("disambiguator", network_store.MIGRATIONS)
        of_topics = storage("topic_model", topic_store.MIGRATIONS)
        of_wiki = storage("wiki_mapper", wiki_store.MIGRATIONS)
        of_search = storage("search", search_store.MIGRATIONS)
        extracted = OutboxLog(of_extractor[1], PapersExtracted)
        changes, published = OutboxLog(of_network[1], NetworkChanged), OutboxLog(of_topics[1], ModelPublished)

        server, port = rpc.listen(f"{LOOPBACK}:0")
        clients = Clients(stack.enter_context(rpc.connect(f"{LOOPBACK}:{port}")))
        extractor, network = Extractor(settings, *of_extractor, clients), Network(settings, *of_network, extracted)
        topics, search = (
            Topics(settings, *of_topics, changes, clients),
            Search(settings, *of_search, changes, published, clients),
        )
        wiki = WikiMapper(settings, *of_wiki, changes, clients)
        harvests, reviews = Harvests(settings, *of_extractor, clients), Reviews(settings, *of_search, clients)
        add_HarvestServiceServicer_to_server(harvests, server)
        add_ScreeningServiceServicer_to_server(Screening(of_network[1]), server)
        add_WikiMapperServiceServicer_to_server(wiki, server)
        add_ReviewServiceServicer_to_server(reviews, server)
        add_ExtractorServiceServicer_to_server(extractor, server)
        add_NetworkServiceServicer_to_server(network, server)
        add_CorrectionServiceServicer_to_server(Corrections(of_network[1], network.worker), server)
        add_TopicModelServiceServicer_to_server(topics, server)
        add_SearchServiceServicer_to_server(search, server)
        add_ConnectionServiceServicer_to_server(Connections(search.library, clients), server)
        add_SuggestionServiceServicer_to_server(Suggestions(search.library, clients), server)

        expiries = (
            _Expiry(extracted, network.consumed),
            _Expiry(changes, topics.consumed, wiki.consumed, search.consumed),
            _Expiry(published, search.replica.seen),
        )
        extractor.background.followers = [network.background]
        network.background.followers = [topics.background, search.background, *wiki.loops]
        topics.background.followers = [search.fetcher]
        loops = [extractor.background, network.background, topics.background, search.background, search.fetcher]
        loops += [*harvests.loops, *wiki.loops, *reviews.loops]
        loops += [Background("expiry", expiry.is_pending, expiry) for expiry in expiries]
        server.start()
        for loop in loops:
            loop.start()
        try:
            yield clients
        finally:  # workers are killed: whatever they were doing, the next start does again
            for loop in loops:
                loop.stop()
            workers = [extractor.worker, network.worker, topics.worker, search.worker]
            for worker in *workers, *harvests.workers, *wiki.workers, *reviews.workers:
                worker.close()
            server.stop(grace=1).wait()
            for loop in loops:
                loop.join()
            for expiry in expiries:  # a delivered event may name someone who has been erased
                with suppress(sa.exc.DatabaseError):
                    if expiry.is_pending():
                        expiry.step()
