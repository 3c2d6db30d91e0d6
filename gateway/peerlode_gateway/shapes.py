"""Shapes and parameters that several routes share. A shape reads its fields from the gRPC message of the same name."""

from typing import Annotated, Any, ClassVar, Generic, Literal, Self, TypeVar

from fastapi import Depends, Request
from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ModelWrapValidatorHandler,
    ValidationError,
    model_validator,
)
from pydantic_core import InitErrorDetails

from peerlode_core.clients import Clients
from peerlode_core.paging import DEFAULT_LIMIT, MOST_ITEMS
from peerlode_core.stubs.common.v1 import common_pb2
from peerlode_core.stubs.wiki_mapper.v1 import wiki_mapper_pb2

T = TypeVar("T")
# Protobuf says "absent" with a zero or an empty string.
OptionalText = Annotated[str | None, BeforeValidator(lambda value: value or None)]
OptionalInt = Annotated[int | None, BeforeValidator(lambda value: value or None)]
OptionalFloat = Annotated[float | None, BeforeValidator(lambda value: value or None)]
IfSet = Annotated[T | None, BeforeValidator(lambda message: message if message.id else None)]
Limit = Annotated[int, Field(ge=1, le=MOST_ITEMS, description="The most items on the page.")]
Cursor = Annotated[str, Field(description="The `next_cursor` of the page before.")]
_MAY_BE_SENT_AS: dict[type, tuple[type, ...]] = {bool: (bool,), int: (int, float), float: (int, float)}


class Shape(BaseModel):
    model_config = ConfigDict(from_attributes=True)


def _admit_numbers(schema: dict[str, Any], model: type[BaseModel]) -> None:
    """Where a model takes a number for a text, such as an id, its schema says so."""
    for field in schema["properties"].values() if model.model_config.get("coerce_numbers_to_str") else ():
        for kind in field, field.get("items", {}), *field.get("anyOf", ()):
            if kind.get("type") == "string" and "enum" not in kind:
                kind["type"] = ["string", "number"]


class Body(BaseModel):
    # The length check also refuses lone surrogates.
    model_config = ConfigDict(extra="forbid", str_min_length=0, allow_inf_nan=False, json_schema_extra=_admit_numbers)
    is_in_url: ClassVar[bool] = False  # where every value is text

    @model_validator(mode="wrap")
    @classmethod
    def _guesses_no_types(cls, given: Any, validate: ModelWrapValidatorHandler[Self]) -> Self:
        """Pydantic would take false for 0, and "no" for false. Its strict mode would refuse JSON's enums too."""
        body = validate(given)
        for name, sent in given.items() if isinstance(given, dict) and not cls.is_in_url else ():
            kind = type(body.__dict__.get(name))
            if type(sent) not in _MAY_BE_SENT_AS.get(kind, (type(sent),)):
                fault = InitErrorDetails(type=f"{kind.__name__}_type", loc=(name,), input=sent)
                raise ValidationError.from_exception_data(cls.__name__, [fault])
        return body


class Page(Shape, Generic[T]):
    items: list[T]
    next_cursor: OptionalText = Field(description="Pass it as `cursor` for the next page. None on the last.")


class Answer(Page[T], Generic[T]):
    """`notice` says how the question was read, or why there is no answer."""

    notice: OptionalText


class SourceId(Shape):
    source: str = Field(description="The namespace, such as `dblp`, `openalex` or `native`.")
    value: str


class PersonSummary(Shape):
    id: str = Field(description="peerlode's own, which is permanent.")
    name: str
    affiliation: OptionalText = Field(description="The latest.")
    orcid: OptionalText
    source_ids: list[SourceId] = Field(description="What the imported files call this person.")
    paper_count: int


class Degree(Shape):
    level: Literal["phd", "ms", "bs"]
    university: OptionalText
    major: OptionalText
    date: OptionalText


class Profile(Shape):
    id: str
    name: str
    other_names: list[str] = Field(description="Other spellings that papers print.")
    affiliation: OptionalText
    orcid: OptionalText
    source_ids: list[SourceId]
    homepages: list[str] = Field(description="Those that imported records list.")
    position: OptionalText
    homepage: OptionalText
    photo: OptionalText = Field(description="A URL.")
    interests: list[str]
    degrees: list[Degree]
    paper_ids: list[str]


class PaperSummary(Shape):
    id: str
    source_id: OptionalText = Field(description="What the imported file calls this paper.")
    title: str
    year: OptionalInt
    venue: OptionalText


class Venue(Shape):
    id: str
    name: str
    paper_count: int


class TopicShare(Shape):
    topic: int = Field(description="The topic's id.")
    label: str
    share: float = Field(description="From 0 to 1.")


class Concept(Shape):
    name: str
    url: OptionalText = Field(description="Its Wikipedia page.")
    share: float
    terms: list[str] = Field(description="The text's own words for it.")
    categories: list[str]


class Graph(Shape):
    source: Literal["dumps", "tables", "api"]
    pages: int
    categories: int
    redirects: int
    mapped_papers: int


OptionalGraph = Annotated[
    Graph | None, BeforeValidator(lambda graph: None if graph == wiki_mapper_pb2.Graph() else graph)
]


class Job(Shape):
    id: str
    state: Literal["queued", "running", "done", "failed", "cancelled"]
    stage: OptionalText = Field(description="What it is doing now.")
    progress: float = Field(description="Of the stage, from 0 to 1.")
    error: OptionalText = Field(description="Why it failed.")
    created_at: str = Field(description="RFC 3339.")


async def _services(request: Request) -> Clients:
    clients: Clients = request.app.state.clients
    return clients


async def _page(limit: Limit = DEFAULT_LIMIT, cursor: Cursor = "") -> common_pb2.Page:
    return common_pb2.Page(limit=limit, cursor=cursor)


Services = Annotated[Clients, Depends(_services)]
Paging = Annotated[common_pb2.Page, Depends(_page)]
