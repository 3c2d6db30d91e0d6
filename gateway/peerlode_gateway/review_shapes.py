"""The bodies and answers of reviewer matching. reviews.proto and screening.proto say more about each field."""

from collections.abc import Iterator
from typing import Annotated, Literal, TypeVar

from fastapi import UploadFile
from pydantic import AfterValidator, ConfigDict, Field

from peerlode_gateway.shapes import Body, IfSet, OptionalInt, OptionalText, Page, PaperSummary, PersonSummary, Shape

T = TypeVar("T")
LARGEST_CALL = 48_000_000  # bytes
Task = Literal["affinity", "reviewers", "panels", "assignments"]
State = Literal["found", "ambiguous", "unknown"]
Number = Annotated[int, Field(ge=-(2**31), lt=2**31)]
Many = Annotated[list[T], Field(default_factory=list)]


class Entry(Body):
    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True)

    id: str | None = Field(None, description="The sheet's own. It is also tried as a peerlode id or a source id.")
    person: str | None = Field(None, description="A peerlode id, source id or ORCID that settles who this is.")
    orcid: str | None = None
    email: str | None = None
    name: str | None = None
    affiliation: str | None = None


class Manuscript(Body):
    """A paper in the native format is one."""

    model_config = ConfigDict(extra="ignore", coerce_numbers_to_str=True)

    id: str | None = None
    title: str | None = None
    abstract: str | None = None
    year: Number | None = Field(None, description="Windows count back from it, else from today.")
    authors: Many[Entry]
    conflicts: Many[Entry] = Field(description="People, and institutions as entries with only an affiliation.")
    fields: Many[str] = Field(description="For a panel. By default they are found in the text.")
    seats: Number | None = Field(None, description="Instead of `per_paper`.")


class Member(Entry):
    min_load: Number | None = None
    max_load: Number | None = None
    conflicts: Many[Entry]


class Pair(Body):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    manuscript: str
    reviewer: str
    kind: Literal["conflict", "clear", "bid", "forced", "accepted", "declined"]
    bid: float = Field(0, ge=-1, le=1)


class Policy(Body):
    preset: Literal["acl", "neurips", "nsf"] = "acl"
    coauthor_years: Number | None = Field(None, description="Instead of the preset's. A negative one turns a rule off.")
    institution_years: Number | None = None
    advisor_years: Number | None = None


class CallContent(Body):
    manuscripts: list[Manuscript]
    pool: Many[Member] = Field(description="Without one, reviewers and panels come from the whole network.")
    pairs: Many[Pair]


class Call(CallContent):
    task: Task
    policy: Policy | None = None
    limit: Number | None = Field(None, ge=1, description="How many reviewers, or the largest panel.")
    with_conflicts: bool = False
    only_clear: bool = False
    per_paper: Number = Field(3, ge=1)
    min_load: Number = 0
    max_load: Number | None = Field(None, description="By default, one more than an even share.")
    alternates: Number = 0
    objective: Literal["total", "fair"] = "total"
    bid_weight: float | None = None


class Sheets(Body):
    """A call's files, as a chair saves them or a conference system exports them."""

    manuscripts: UploadFile | None = Field(None, description="A sheet of submissions, or papers in any format.")
    text: str | None = Field(None, description="Or one manuscript: its title, and from the next line its abstract.")
    author: Many[str] = Field(description="Of the one manuscript.", examples=[["Ann Lee (Tarn University)"]])
    authors: UploadFile | None = Field(None, description="A row for each author of each manuscript.")
    pool: UploadFile | None = Field(None, description="A sheet of reviewers, or a list with one on each line.")
    bids: Many[UploadFile] = Field(description="Pairs of manuscript and reviewer, each with its bid.")
    conflicts: Many[UploadFile] = Field(description="Pairs that are declared conflicts.")
    overrides: Many[UploadFile] = Field(description="Pairs that are no conflict, whatever the papers suggest.")
    force: Many[UploadFile] = Field(description="Pairs that must be assigned.")
    keep: Many[UploadFile] = Field(description="An earlier assignment: all but its declined pairs stay.")
    declined: Many[UploadFile] = Field(description="Pairs whose reviewer has declined.")

    def uploads(self) -> Iterator[tuple[str, UploadFile]]:
        for role, given in self:
            if role not in ("text", "author") and given:
                yield from ((role, upload) for upload in (given if isinstance(given, list) else [given]))


class ReadCall(Shape):
    call: CallContent
    notices: list[str] = Field(description="What was left out, and why.")


class Pool(Body):
    entries: list[Entry]


class NewExclusion(Body):
    person: str
    before: Number | None = Field(None, description="Papers of earlier years are left out.")
    papers: Many[str]


class Exclusion(Shape):
    id: str
    person_id: str
    before: OptionalInt
    paper_ids: list[str]
    created_at: str


class Finding(Shape):
    state: State
    person: IfSet[PersonSummary]
    candidates: list[PersonSummary]


class Party(Shape):
    source_id: OptionalText
    name: OptionalText
    email: OptionalText
    affiliation: OptionalText
    person: OptionalText
    state: State
    candidates: list[PersonSummary]


class Reason(Shape):
    rule: Literal["author", "declared", "advisor", "coauthor", "institution", "unchecked", "override"]
    text: str
    paper: IfSet[PaperSummary]


class SimilarPaper(Shape):
    paper: PaperSummary
    similarity: float


class Match(Shape):
    reviewer: Party
    score: float
    verdict: Literal["clear", "conflict", "could not check"]
    reasons: list[Reason]
    evidence: list[SimilarPaper]
    status: OptionalText
    bid: float
    fields: list[str]


class Outcome(Shape):
    id: str
    title: str
    matches: list[Match]
    alternates: list[Match]
    set_aside: list[Match]
    scores: Annotated[list[float], AfterValidator(lambda scores: [round(score, 5) for score in scores])]
    unidentified_authors: list[Party]
    fields: list[str]
    uncovered_fields: list[str]
    declined: list[str]


class Load(Shape):
    assigned: int
    least: int
    most: int


class Result(Page[Outcome]):
    task: Task
    reviewers: list[Party]
    loads: list[Load]
    rules: list[str]
    notices: list[str]
