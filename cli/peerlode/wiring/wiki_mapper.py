"""The wiki mapper."""

from peerlode.wiring import CHANGES, Parts, Reader, Site
from peerlode_core.stubs.wiki_mapper.v1.wiki_mapper_pb2_grpc import add_WikiMapperServiceServicer_to_server
from peerlode_wiki_mapper import store
from peerlode_wiki_mapper.servicer import WikiMapper

MIGRATIONS = store.MIGRATIONS


def assemble(site: Site) -> Parts:
    wiki = WikiMapper(site.settings, site.folder, site.database, site.log(CHANGES), site.clients)
    add_WikiMapperServiceServicer_to_server(wiki, site.server)
    return Parts(wiki.loops, wiki.workers, {CHANGES: Reader(wiki.loops[0], wiki.consumed)})
