"""Search."""

from peerlode.wiring import CHANGES, MODELS, Parts, Reader, Site
from peerlode_core.stubs.search.v1.connections_pb2_grpc import add_ConnectionServiceServicer_to_server
from peerlode_core.stubs.search.v1.reviews_pb2_grpc import add_ReviewServiceServicer_to_server
from peerlode_core.stubs.search.v1.search_pb2_grpc import add_SearchServiceServicer_to_server
from peerlode_core.stubs.search.v1.suggestions_pb2_grpc import add_SuggestionServiceServicer_to_server
from peerlode_search import store
from peerlode_search.connection_servicer import Connections
from peerlode_search.reviewing.servicer import Reviews
from peerlode_search.servicer import Search
from peerlode_search.suggestion_servicer import Suggestions

MIGRATIONS = store.MIGRATIONS


def assemble(site: Site) -> Parts:
    search = Search(site.settings, site.folder, site.database, site.log(CHANGES), site.log(MODELS), site.clients)
    reviews = Reviews(site.settings, site.folder, site.database.unfenced(), site.clients)
    add_SearchServiceServicer_to_server(search, site.server)
    add_ConnectionServiceServicer_to_server(Connections(search.library, site.clients), site.server)
    add_SuggestionServiceServicer_to_server(Suggestions(search.library, site.clients), site.server)
    add_ReviewServiceServicer_to_server(reviews, site.server)
    readers = {CHANGES: Reader(search.background, search.consumed), MODELS: Reader(search.fetcher, search.replica.seen)}
    return Parts([search.background, search.fetcher], [search.worker], readers, reviews.loops, reviews.workers)
