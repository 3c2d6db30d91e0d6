"""The extractor."""

from peerlode.wiring import Parts, Site
from peerlode_core.stubs.extractor.v1.calls_pb2_grpc import add_CallServiceServicer_to_server
from peerlode_core.stubs.extractor.v1.enrichments_pb2_grpc import add_EnrichmentServiceServicer_to_server
from peerlode_core.stubs.extractor.v1.extractor_pb2_grpc import add_ExtractorServiceServicer_to_server
from peerlode_core.stubs.extractor.v1.harvests_pb2_grpc import add_HarvestServiceServicer_to_server
from peerlode_extractor import store
from peerlode_extractor.calls.servicer import Calls
from peerlode_extractor.enriching.servicer import Enrichments
from peerlode_extractor.harvesting.servicer import Harvests
from peerlode_extractor.servicer import Extractor

MIGRATIONS = store.MIGRATIONS


def assemble(site: Site) -> Parts:
    extractor = Extractor(site.settings, site.folder, site.database, site.clients)
    harvests = Harvests(site.settings, site.folder, site.database, site.clients)
    enrichments = Enrichments(site.settings, site.folder, site.database, site.clients)
    add_ExtractorServiceServicer_to_server(extractor, site.server)
    add_HarvestServiceServicer_to_server(harvests, site.server)
    add_CallServiceServicer_to_server(Calls(), site.server)
    add_EnrichmentServiceServicer_to_server(enrichments, site.server)
    loops = [extractor.background, *harvests.loops, enrichments.background]
    workers = [extractor.worker, *harvests.workers, enrichments.worker]
    return Parts(loops, workers, last_steps=[harvests.forgetting.run, enrichments.forgetting.catch_up])
