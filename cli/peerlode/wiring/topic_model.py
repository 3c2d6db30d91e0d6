"""The topic model."""

from peerlode.wiring import CHANGES, Parts, Reader, Site
from peerlode_core.stubs.topic_model.v1.topic_model_pb2_grpc import add_TopicModelServiceServicer_to_server
from peerlode_topic_model import store
from peerlode_topic_model.servicer import Topics

MIGRATIONS = store.MIGRATIONS


def assemble(site: Site) -> Parts:
    topics = Topics(site.settings, site.folder, site.database, site.log(CHANGES), site.clients)
    add_TopicModelServiceServicer_to_server(topics, site.server)
    return Parts([topics.background], [topics.worker], {CHANGES: Reader(topics.background, topics.consumed)})
