"""Stubs for every service."""

from collections.abc import Callable

import grpc
from grpc_health.v1.health_pb2_grpc import HealthStub

from peerlode_core.stubs.disambiguator.v1.corrections_pb2_grpc import CorrectionServiceStub
from peerlode_core.stubs.disambiguator.v1.facts_pb2_grpc import FactServiceStub
from peerlode_core.stubs.disambiguator.v1.network_pb2_grpc import NetworkServiceStub
from peerlode_core.stubs.disambiguator.v1.roster_pb2_grpc import RosterServiceStub
from peerlode_core.stubs.disambiguator.v1.screening_pb2_grpc import ScreeningServiceStub
from peerlode_core.stubs.extractor.v1.calls_pb2_grpc import CallServiceStub
from peerlode_core.stubs.extractor.v1.enrichments_pb2_grpc import EnrichmentServiceStub
from peerlode_core.stubs.extractor.v1.extractor_pb2_grpc import ExtractorServiceStub
from peerlode_core.stubs.extractor.v1.harvests_pb2_grpc import HarvestServiceStub
from peerlode_core.stubs.search.v1.connections_pb2_grpc import ConnectionServiceStub
from peerlode_core.stubs.search.v1.reviews_pb2_grpc import ReviewServiceStub
from peerlode_core.stubs.search.v1.search_pb2_grpc import SearchServiceStub
from peerlode_core.stubs.search.v1.suggestions_pb2_grpc import SuggestionServiceStub
from peerlode_core.stubs.topic_model.v1.topic_model_pb2_grpc import TopicModelServiceStub
from peerlode_core.stubs.wiki_mapper.v1.wiki_mapper_pb2_grpc import WikiMapperServiceStub

SERVICES = "extractor", "disambiguator", "topic_model", "wiki_mapper", "search"


class Clients:
    def __init__(self, channel: Callable[[str], grpc.Channel]) -> None:
        """`channel` gives a service's, or for "writer" that of the disambiguator which holds the lease."""
        self.extractor = ExtractorServiceStub(channel("extractor"))
        self.harvests = HarvestServiceStub(channel("extractor"))
        self.enrichments = EnrichmentServiceStub(channel("extractor"))
        self.calls = CallServiceStub(channel("extractor"))
        self.network = NetworkServiceStub(channel("disambiguator"))
        self.corrections = CorrectionServiceStub(channel("writer"))
        self.facts = FactServiceStub(channel("disambiguator"))
        self.fact_writer = FactServiceStub(channel("writer"))
        self.screening = ScreeningServiceStub(channel("disambiguator"))
        self.roster = RosterServiceStub(channel("disambiguator"))
        self.topics = TopicModelServiceStub(channel("topic_model"))
        self.wiki = WikiMapperServiceStub(channel("wiki_mapper"))
        self.search = SearchServiceStub(channel("search"))
        self.connections = ConnectionServiceStub(channel("search"))
        self.suggestions = SuggestionServiceStub(channel("search"))
        self.reviews = ReviewServiceStub(channel("search"))
        self.health = {name: HealthStub(channel(name)) for name in SERVICES}
