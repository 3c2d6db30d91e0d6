"""The wiki mapper's gRPC face."""

from pathlib import Path

from grpc import ServicerContext

from peerlode_core.background import Background
from peerlode_core.clients import Clients
from peerlode_core.database import Database
from peerlode_core.events import EventLog
from peerlode_core.settings import Settings
from peerlode_core.stubs.events.v1.internal_pb2 import NetworkChanged
from peerlode_core.stubs.wiki_mapper.v1 import wiki_mapper_pb2 as pb
from peerlode_core.stubs.wiki_mapper.v1.wiki_mapper_pb2_grpc import WikiMapperServiceServicer
from peerlode_core.worker import Worker


class WikiMapper(WikiMapperServiceServicer):
    def __init__(
        self, settings: Settings, folder: Path, database: Database, changes: EventLog[NetworkChanged], clients: Clients
    ) -> None:
        self._changes = changes
        self.loops: list[Background] = []
        self.workers: list[Worker] = []

    def consumed(self) -> int:
        return self._changes.last()

    def ScorePeople(self, request: pb.ScorePeopleRequest, _: ServicerContext) -> pb.ScorePeopleResponse:
        return pb.ScorePeopleResponse()

    def SplitFields(self, request: pb.SplitFieldsRequest, _: ServicerContext) -> pb.SplitFieldsResponse:
        return pb.SplitFieldsResponse()

    def GetStatus(self, request: pb.GetStatusRequest, _: ServicerContext) -> pb.GetStatusResponse:
        return pb.GetStatusResponse(network_position=self.consumed())
