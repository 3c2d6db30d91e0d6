from fastapi import APIRouter
from pydantic import Field

from peerlode_core.stubs.disambiguator.v1 import roster_pb2 as pb
from peerlode_core.stubs.disambiguator.v1.screening_pb2 import Entry
from peerlode_gateway.access import Scope, needs
from peerlode_gateway.review_shapes import LARGEST_CALL, Finding, Pool
from peerlode_gateway.shapes import Page, Paging, PersonSummary, Services, Shape

router = APIRouter(prefix="/roster", tags=["access"])
FINDING_SECONDS = 900


class Roster(Shape):
    in_force: bool
    members: int
    awaited: int = Field(description="ORCIDs and source ids that nobody has yet. Whoever is imported with one joins.")


class RosterMembers(Page[PersonSummary]):
    roster: Roster


class ReplacedRoster(Shape):
    roster: Roster
    findings: list[Finding] = Field(description="Who each entry is, in order. An ambiguous one is left off.")


@router.get("")
@needs(Scope.ADMIN)
def list_roster_members(services: Services, page: Paging) -> RosterMembers:
    """The people on the roster."""
    return RosterMembers.model_validate(services.roster.GetRoster(pb.GetRosterRequest(page=page)))


@router.put("")
@needs(Scope.ADMIN, largest_body=LARGEST_CALL)
def replace_roster(services: Services, pool: Pool) -> ReplacedRoster:
    """From then on, callers who are not admins see nobody else, but as a name on a paper."""
    request = pb.ReplaceRosterRequest(entries=[Entry(**entry.model_dump()) for entry in pool.entries])
    return ReplacedRoster.model_validate(services.roster.ReplaceRoster(request, FINDING_SECONDS))


@router.delete("")
@needs(Scope.ADMIN)
def remove_roster(services: Services) -> Roster:
    """Every caller sees everyone again."""
    return Roster.model_validate(services.roster.RemoveRoster(pb.RemoveRosterRequest()).roster)
