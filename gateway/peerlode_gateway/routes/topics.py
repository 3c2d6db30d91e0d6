from typing import Annotated, Literal

from fastapi import APIRouter, Path, Query
from pydantic import Field

from peerlode_core.settings import MOST_TOPICS
from peerlode_core.stubs.topic_model.v1 import topic_model_pb2 as pb
from peerlode_gateway.access import Scope, needs
from peerlode_gateway.shapes import Body, Page, Paging, PersonSummary, Services, Shape, TopicShare, Venue

router = APIRouter(tags=["topics"])
ModelKind = Literal["act1", "act2", "act3", "at", "lda"]
KindInUrl = Annotated[ModelKind, Query(description="Which topic model. Only `act1` is trained by default.")]


class WordShare(Shape):
    word: str
    share: float


class PersonShare(Shape):
    person: PersonSummary
    share: float


class VenueShare(Shape):
    venue: Venue
    share: float


class YearShare(Shape):
    year: int
    share: float


class YearTopics(Shape):
    year: int
    papers: int
    topics: list[TopicShare]


class Topic(Shape):
    id: int
    label: str
    share: float = Field(description="Of the whole network, from 0 to 1.")
    words: list[WordShare]
    people: list[PersonShare]
    venues: list[VenueShare]
    years: list[YearShare]


class TextTopics(Shape):
    topics: list[TopicShare]


class PersonTopics(TextTopics):
    person: PersonSummary
    words: list[WordShare]
    venues: list[VenueShare]
    years: list[YearTopics]


class VenueTopics(TextTopics):
    venue: Venue
    words: list[WordShare]
    people: list[PersonShare]


class Text(Body):
    text: str


@router.get("/topics")
@needs(Scope.READ)
def list_topics(services: Services, page: Paging, model: KindInUrl = "act1") -> Page[Topic]:
    """A model's topics, each with its words, people and venues."""
    return Page[Topic].model_validate(services.topics.ListTopics(pb.ListTopicsRequest(kind=model, page=page)))


@router.get("/topics/{topic}")
@needs(Scope.READ)
def get_topic(
    services: Services, topic: Annotated[int, Path(ge=0, le=MOST_TOPICS)], model: KindInUrl = "act1"
) -> Topic:
    """A topic, with its words, people and venues, and its share of each year."""
    return Topic.model_validate(services.topics.GetTopic(pb.GetTopicRequest(kind=model, id=topic)).topic)


@router.post("/topics/infer")
@needs(Scope.READ)
def infer_topics(services: Services, text: Text, model: KindInUrl = "act1") -> TextTopics:
    """The topics of any text, which is not stored."""
    return TextTopics.model_validate(services.topics.InferTopics(pb.InferTopicsRequest(kind=model, text=text.text)))


@router.get("/people/{person:path}/topics")
@needs(Scope.READ)
def get_person_topics(services: Services, person: str, model: KindInUrl = "act1") -> PersonTopics:
    """A person's interests, the venues that suit them, and their course over the years."""
    return PersonTopics.model_validate(
        services.topics.DescribePerson(pb.DescribePersonRequest(kind=model, person=person))
    )


@router.get("/venues/{venue:path}/topics")
@needs(Scope.READ)
def get_venue_topics(services: Services, venue: str, model: KindInUrl = "act1") -> VenueTopics:
    """A venue's themes, and the people who write most on them. By id or name."""
    return VenueTopics.model_validate(services.topics.DescribeVenue(pb.DescribeVenueRequest(kind=model, venue=venue)))
