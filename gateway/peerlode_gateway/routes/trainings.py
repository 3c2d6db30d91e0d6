from fastapi import APIRouter, Request, Response
from pydantic import Field

from peerlode_core.settings import MOST_SWEEPS, MOST_TOPICS
from peerlode_core.stubs.topic_model.v1 import topic_model_pb2 as pb
from peerlode_gateway.access import Scope, needs
from peerlode_gateway.routes.topics import ModelKind
from peerlode_gateway.shapes import Body, Job, OptionalFloat, OptionalInt, OptionalText, Page, Paging, Services, Shape

router = APIRouter(prefix="/trainings", tags=["topics"])


class TrainingOptions(Body):
    kind: ModelKind = "act1"
    topics: int | None = Field(None, ge=2, le=MOST_TOPICS, description="By default, what suits the network's size.")
    seed: int | None = Field(None, ge=0, lt=2**63)
    max_sweeps: int | None = Field(None, ge=1, le=MOST_SWEEPS)


class Training(Shape):
    job: Job
    kind: str
    topics: OptionalInt
    seed: int
    max_sweeps: int
    sweeps: int = Field(description="Done so far.")
    perplexity: OptionalFloat = Field(description="On held-out words. Lower is better.")
    backend: OptionalText
    version: OptionalInt = Field(description="Of the model that it published.")


@router.post("", status_code=202)
@needs(Scope.WRITE)
def start_training(services: Services, request: Request, response: Response, options: TrainingOptions) -> Training:
    """The current version answers until the new one replaces it."""
    training = services.topics.StartTraining(pb.StartTrainingRequest(**options.model_dump())).training
    response.headers["Location"] = f"{request.url.path}/{training.job.id}"
    return Training.model_validate(training)


@router.get("")
@needs(Scope.WRITE)
def list_trainings(services: Services, page: Paging) -> Page[Training]:
    """Training jobs, newest first."""
    return Page[Training].model_validate(services.topics.ListTrainings(pb.ListTrainingsRequest(page=page)))


@router.get("/{job}")
@needs(Scope.WRITE)
def get_training(services: Services, job: str) -> Training:
    """A training's sweeps so far, and its held-out perplexity."""
    return Training.model_validate(services.topics.GetTraining(pb.GetTrainingRequest(id=job)).training)


@router.post("/{job}/cancel")
@needs(Scope.WRITE)
def cancel_training(services: Services, job: str) -> Training:
    """Stops a training. The current model stays."""
    return Training.model_validate(services.topics.CancelTraining(pb.CancelTrainingRequest(id=job)).training)
