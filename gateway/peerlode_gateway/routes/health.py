from collections.abc import Iterable
from typing import Any, Literal

import grpc
import sqlalchemy as sa
from fastapi import APIRouter, HTTPException, Request, Response
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import Field

from peerlode_core.clients import SERVICES, Clients
from peerlode_core.errors import UnavailableError
from peerlode_core.stubs.disambiguator.v1 import network_pb2
from peerlode_core.stubs.extractor.v1 import extractor_pb2
from peerlode_core.stubs.search.v1 import search_pb2
from peerlode_core.stubs.topic_model.v1 import topic_model_pb2
from peerlode_core.stubs.wiki_mapper.v1 import wiki_mapper_pb2
from peerlode_gateway.access import Scope, needs
from peerlode_gateway.problems import cause_of
from peerlode_gateway.shapes import OptionalGraph, OptionalText, Services, Shape

router = APIRouter(tags=["health"])
CHECK_SECONDS = 4
ESSENTIAL = "disambiguator", "search"  # without the others, searches and profiles are still answered
ServiceName = Literal["extractor", "disambiguator", "topic_model", "wiki_mapper", "search"]


class Health(Shape):
    status: Literal["ok"]


class Service(Shape):
    name: ServiceName
    up: bool
    error: OptionalText = Field(description="Why it is not up.")
    dead_letters: int = Field(description="In a cluster, how many events it has set aside.")


class Backlog(Shape):
    service: ServiceName
    stage: str
    progress: float
    error: OptionalText = Field(description="Set while the work keeps failing, or its service is down.")


class TopicModel(Shape):
    kind: str
    version: int
    topics: int
    papers: int
    backend: str


class Status(Shape):
    """What a service that is down would have told is null, or an empty list."""

    papers: int | None
    people: int | None
    venues: int | None
    models: list[TopicModel]
    wikipedia: OptionalGraph
    wikipedia_advice: OptionalText
    backlog: list[Backlog] = Field(description="Empty when every service is up and has caught up with every change.")
    services: list[Service]


@router.get("/v1/status")
@needs(Scope.READ)
def get_status(services: Services) -> Status:
    """The network's size, the topic models, the work that is under way, and which services are up."""
    down, told = _down(services, SERVICES), dict[str, Any]()
    # Upstream first: work that passes on between two of these calls is then still seen.
    for name, stub, messages in (
        ("extractor", services.extractor, extractor_pb2),
        ("disambiguator", services.network, network_pb2),
        ("topic_model", services.topics, topic_model_pb2),
        ("wiki_mapper", services.wiki, wiki_mapper_pb2),
        ("search", services.search, search_pb2),
    ):
        try:
            if name not in down:
                told[name] = stub.GetStatus(messages.GetStatusRequest())
        except grpc.RpcError as error:
            down[name] = f"The service {name} cannot tell its state. {cause_of(error)}"
    network, wiki = told.get("disambiguator"), told.get("wiki_mapper")
    return Status.model_validate(
        {size: getattr(network, size, None) for size in ("papers", "people", "venues")}
        | {"wikipedia": getattr(wiki, "graph", None), "wikipedia_advice": getattr(wiki, "advice", None)}
        | {"models": getattr(told.get("topic_model"), "models", [])}
        | _states(told, down)
    )


@router.get("/healthz")
@needs(None)
async def is_alive() -> Health:
    """Answers for as long as the process runs."""
    return Health(status="ok")


@router.get("/readyz")
@needs(None)
def is_ready(services: Services, request: Request) -> Health:
    """Whether this gateway can answer searches: its database, the disambiguator and search are up."""
    lacking = list(_down(services, ESSENTIAL))
    try:
        with request.app.state.database.read() as connection:
            connection.execute(sa.select(1))
    except UnavailableError:
        lacking.append("the gateway's database")
    if lacking:
        raise HTTPException(503, f"Not ready: {', '.join(lacking)}.", {"Retry-After": "5"})
    return Health(status="ok")


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
@needs(Scope.READ, anonymous=False)
def get_metrics(request: Request) -> Response:
    """Metrics in Prometheus's format."""
    return Response(generate_latest(request.app.state.metrics), media_type=CONTENT_TYPE_LATEST)


def _down(services: Clients, names: Iterable[str]) -> dict[str, str]:
    """Asks all at once, and only for health, which even a busy service tells quickly."""
    checks = {name: services.health[name].Check.future(HealthCheckRequest(), CHECK_SECONDS) for name in names}
    return {
        name: f"The service {name} is down."
        for name, check in checks.items()
        if check.exception() or check.result().status != HealthCheckResponse.SERVING
    }


def _states(told: dict[str, Any], down: dict[str, str]) -> dict[str, Any]:
    backlog, services = [], []
    for name in SERVICES:
        work = told[name].backlog if name in told else None
        if work is None:
            backlog.append({"service": name, "stage": f"waiting for {name}", "progress": 0, "error": down[name]})
        elif work.pending:
            backlog.append({"service": name, "stage": work.stage, "progress": work.progress, "error": work.error})
        letters = len(work.dead_letters) if work else 0
        services.append({"name": name, "up": name in told, "error": down.get(name), "dead_letters": letters})
    return {"backlog": backlog, "services": services}
