"""Stubs for every service."""

import grpc

from peerlode_core.stubs.disambiguator.v1.corrections_pb2_grpc import CorrectionServiceStub
from peerlode_core.stubs.disambiguator.v1.network_pb2_grpc import NetworkServiceStub
from peerlode_core.stubs.disambiguator.v1.screening_pb2_grpc import ScreeningServiceStub
from peerlode_core.stubs.extractor.v1.extractor_pb2_grpc import ExtractorServiceStub
from peerlode_core.stubs.extractor.v1.harvests_pb2_grpc import HarvestServiceStub
from peerlode_core.stubs.search.v1.connections_pb2_grpc import ConnectionServiceStub
from peerlode_core.stubs.search.v1.reviews_pb2_grpc import ReviewServiceStub
from peerlode_core.stubs.search.v1.search_pb2_grpc import SearchServiceStub
from peerlode_core.stubs.search.v1.suggestions_pb2_grpc import SuggestionServiceStub
from peerlode_core.stubs.topic_model.v1.topic_model_pb2_grpc import TopicModelServiceStub
from peerlode_core.stubs.wiki_mapper.v1.wiki_mapper_pb2_grpc import WikiMapperServiceStub


class Clients:
    def __init__(self, channel: grpc.Channel) -> None:
        self.extractor = ExtractorServiceStub(channel)
        self.harvests = HarvestServiceStub(channel)
        self.network = NetworkServiceStub(channel)
        self.corrections = CorrectionServiceStub(channel)
        self.screening = ScreeningServiceStub(channel)
        self.topics = TopicModelServiceStub(channel)
        self.wiki = WikiMapperServiceStub(channel)
        self.search = SearchServiceStub(channel)
        self.connections = ConnectionServiceStub(channel)
        self.suggestions = SuggestionServiceStub(channel)
        self.reviews = ReviewServiceStub(channel)
