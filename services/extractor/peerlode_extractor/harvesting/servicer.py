"""The gRPC face of harvests."""

from pathlib import Path

from peerlode_core.background import Background
from peerlode_core.clients import Clients
from peerlode_core.database import Database
from peerlode_core.settings import Settings
from peerlode_core.stubs.extractor.v1.harvests_pb2_grpc import HarvestServiceServicer
from peerlode_core.worker import Worker


class Harvests(HarvestServiceServicer):
    def __init__(self, settings: Settings, folder: Path, database: Database, clients: Clients) -> None:
        self.loops: list[Background] = []
        self.workers: list[Worker] = []
