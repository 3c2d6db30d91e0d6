"""The disambiguator."""

from peerlode.wiring import EXTRACTED, Parts, Reader, Site
from peerlode_core.stubs.disambiguator.v1.corrections_pb2_grpc import add_CorrectionServiceServicer_to_server
from peerlode_core.stubs.disambiguator.v1.facts_pb2_grpc import add_FactServiceServicer_to_server
from peerlode_core.stubs.disambiguator.v1.network_pb2_grpc import add_NetworkServiceServicer_to_server
from peerlode_core.stubs.disambiguator.v1.roster_pb2_grpc import add_RosterServiceServicer_to_server
from peerlode_core.stubs.disambiguator.v1.screening_pb2_grpc import add_ScreeningServiceServicer_to_server
from peerlode_disambiguator import tables
from peerlode_disambiguator.correction_servicer import Corrections
from peerlode_disambiguator.facts.servicer import Facts
from peerlode_disambiguator.roster.servicer import Rosters
from peerlode_disambiguator.screening.servicer import Screening
from peerlode_disambiguator.servicer import Network

MIGRATIONS = tables.MIGRATIONS


def assemble(site: Site) -> Parts:
    network = Network(site.settings, site.folder, site.database, site.log(EXTRACTED))
    network.worker.stays_ready = site.database.is_shared  # a correction must be an event within two seconds
    add_NetworkServiceServicer_to_server(network, site.server)
    add_CorrectionServiceServicer_to_server(Corrections(site.database, network.worker), site.server)
    add_FactServiceServicer_to_server(Facts(site.database, network.worker), site.server)
    add_ScreeningServiceServicer_to_server(Screening(site.database), site.server)
    add_RosterServiceServicer_to_server(Rosters(site.database), site.server)
    parts = Parts([network.background], [network.worker], {EXTRACTED: Reader(network.background, network.consumed)})
    if site.settings.kafka_servers:
        from peerlode_disambiguator.feed.relay import Feed

        feed = Feed(site.settings, site.folder, site.database)
        network.background.followers.append(feed.background)
        parts.loops.append(feed.background)
        parts.workers.append(feed.worker)
    return parts
