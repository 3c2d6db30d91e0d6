"""Search."""

import gc
from importlib import import_module

from peerlode.wiring import CHANGES, MODELS, Parts, Reader, Site
from peerlode_core.stubs.search.v1.connections_pb2_grpc import add_ConnectionServiceServicer_to_server
from peerlode_core.stubs.search.v1.reviews_pb2_grpc import add_ReviewServiceServicer_to_server
from peerlode_core.stubs.search.v1.search_pb2_grpc import add_SearchServiceServicer_to_server
from peerlode_core.stubs.search.v1.suggestions_pb2_grpc import add_SuggestionServiceServicer_to_server
from peerlode_search import store
from peerlode_search.connection_servicer import Connections
from peerlode_search.library import Library
from peerlode_search.reviewing.filling import Filler
from peerlode_search.reviewing.servicer import Reviews
from peerlode_search.servicer import Search
from peerlode_search.suggestion_servicer import Suggestions
from peerlode_search.upkeep import Upkeep

MIGRATIONS = store.MIGRATIONS


def assemble(site: Site) -> Parts:
    settings, folder, database, clients = site.settings, site.folder, site.database, site.clients
    gc.set_threshold(50_000)  # or a search's thousands of short-lived hits would set off full collections
    if database.is_shared:  # a new replica compiles them before it is ready, and not during a search
        import_module("peerlode_search.kernels")
    library = Library(settings, folder, database)
    upkeep = Upkeep(settings, folder, database, site.log(CHANGES), site.log(MODELS), clients)
    upkeep.worker.stays_ready = database.is_shared  # a correction must show within two seconds
    reviews, filler = Reviews(settings, folder, database.unfenced(), clients), Filler(settings, folder, database)
    add_SearchServiceServicer_to_server(Search(settings, library, database, upkeep, clients), site.server)
    add_ConnectionServiceServicer_to_server(Connections(library, clients), site.server)
    add_SuggestionServiceServicer_to_server(Suggestions(library, clients), site.server)
    add_ReviewServiceServicer_to_server(reviews, site.server)
    readers = {CHANGES: Reader(upkeep.background, upkeep.consumed), MODELS: Reader(upkeep.fetcher, upkeep.replica.seen)}
    loops = [upkeep.background, upkeep.fetcher, filler.loop]
    return Parts(loops, [upkeep.worker, filler.worker], readers, reviews.loops, reviews.workers)
