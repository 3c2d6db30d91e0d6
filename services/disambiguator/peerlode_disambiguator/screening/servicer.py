"""The gRPC face of screening."""

from peerlode_core.database import Database
from peerlode_core.stubs.disambiguator.v1.screening_pb2_grpc import ScreeningServiceServicer


class Screening(ScreeningServiceServicer):
    def __init__(self, database: Database) -> None:
        self._database = database
