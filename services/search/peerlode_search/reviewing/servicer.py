"""The gRPC face of reviewer matching."""

from pathlib import Path

from peerlode_core.background import Background
from peerlode_core.clients import Clients
from peerlode_core.database import Database
from peerlode_core.settings import Settings
from peerlode_core.stubs.search.v1.reviews_pb2_grpc import ReviewServiceServicer
from peerlode_core.worker import Worker


class Reviews(ReviewServiceServicer):
    def __init__(self, settings: Settings, folder: Path, database: Database, clients: Clients) -> None:
        self.loops: list[Background] = []
        self.workers: list[Worker] = []
