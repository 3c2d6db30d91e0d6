from typing import Literal

from fastapi import APIRouter, HTTPException, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from peerlode_core.stubs.disambiguator.v1 import network_pb2
from peerlode_core.stubs.extractor.v1 import extractor_pb2
from peerlode_core.stubs.search.v1 import search_pb2
from peerlode_core.stubs.topic_model.v1 import topic_model_pb2
from peerlode_core.stubs.wiki_mapper.v1 import wiki_mapper_pb2
from peerlode_gateway.access import Scope, needs
from peerlode_gateway.routes.wiki import OptionalGraph
from peerlode_gateway.shapes import OptionalText, Services, Shape

router = APIRouter(tags=["health"])


class Health(Shape):
    status: Literal["ok"]


class Backlog(Shape):
    stage: str
    progress: float
    error: OptionalText


class Model(Shape):
    kind: str
    version: int
    topics: int
    papers: int
    backend: str


class Status(Shape):
    papers: int
    people: int
    venues: int
    models: list[Model]
    wikipedia: OptionalGraph
    wikipedia_advice: OptionalText
    backlog: list[Backlog]


@router.get("/v1/status")
@needs(Scope.READ)
def get_status(services: Services) -> Status:
    """The network's size, the topic models, and the work that is under way."""
    # Upstream first: work that passes on between two of these calls is then still seen.
    extractor = services.extractor.GetStatus(extractor_pb2.GetStatusRequest())
    network = services.network.GetStatus(network_pb2.GetStatusRequest())
    topics = services.topics.GetStatus(topic_model_pb2.GetStatusRequest())
    wiki = services.wiki.GetStatus(wiki_mapper_pb2.GetStatusRequest())
    search = services.search.GetStatus(search_pb2.GetStatusRequest())
    backlog = [service.backlog for service in (extractor, network, topics, wiki, search) if service.backlog.pending]
    sizes = {"papers": network.papers, "people": network.people, "venues": network.venues}
    graph = {"wikipedia": wiki.graph, "wikipedia_advice": wiki.advice}
    return Status.model_validate({**sizes, **graph, "models": topics.models, "backlog": backlog})


@router.get("/healthz")
@needs(None)
async def is_alive() -> Health:
    """Answers for as long as the process runs."""
    return Health(status="ok")


@router.get("/readyz")
@needs(None)
def is_ready(services: Services) -> Health:
    """Every service answers, and none is stuck on its work."""
    if errors := [backlog.error for backlog in get_status(services).backlog if backlog.error]:
        raise HTTPException(503, " ".join(errors))
    return Health(status="ok")


@router.get("/metrics", response_class=Response)
@needs(Scope.READ, anonymous=False)
def get_metrics(request: Request) -> Response:
    """Metrics in Prometheus's format."""
    return Response(generate_latest(request.app.state.metrics), media_type=CONTENT_TYPE_LATEST)
