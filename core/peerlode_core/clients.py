"""Stubs for every service."""

import grpc

from peerlode_core.stubs.disambiguator.v1.corrections_pb2_grpc import CorrectionServiceStub
from peerlode_core.stubs.disambiguator.v1.network_pb2_grpc import NetworkServiceStub
from peerlode_core.stubs.extractor.v1.extractor_pb2_grpc import ExtractorServiceStub
from peerlode_core.stubs.search.v1.search_pb2_grpc import SearchServiceStub
from peerlode_core.stubs.topic_model.v1.topic_model_pb2_grpc import TopicModelServiceStub


class Clients:
    def __init__(self, channel: grpc.Channel) -> None:
        self.extractor = ExtractorServiceStub(channel)
        self.network = NetworkServiceStub(channel)
        self.corrections = CorrectionServiceStub(channel)
        self.topics = TopicModelServiceStub(channel)
        self.search = SearchServiceStub(channel)
