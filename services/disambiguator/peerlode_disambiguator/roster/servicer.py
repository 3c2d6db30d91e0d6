"""The roster's gRPC face."""

import sqlalchemy as sa
from grpc import ServicerContext

from peerlode_core import ids, paging
from peerlode_core.database import Database
from peerlode_core.errors import InvalidError
from peerlode_core.stubs.disambiguator.v1 import roster_pb2 as pb
from peerlode_core.stubs.disambiguator.v1.roster_pb2_grpc import RosterServiceServicer
from peerlode_core.stubs.disambiguator.v1.screening_pb2 import Entry, Finding
from peerlode_disambiguator import store, views
from peerlode_disambiguator.roster import confinement, members
from peerlode_disambiguator.roster.members import Listed
from peerlode_disambiguator.screening.servicer import find

LONGEST_REFERENCE = 200


class Rosters(RosterServiceServicer):
    def __init__(self, database: Database) -> None:
        self._database = database

    def ReplaceRoster(self, request: pb.ReplaceRosterRequest, _: ServicerContext) -> pb.ReplaceRosterResponse:
        with self._database.read() as connection:
            findings = find(connection, request.entries)[1]
            held = store.holders(connection, {text for entry in request.entries for text in _references(entry)})
        listed = [_listed(entry, finding, held) for entry, finding in zip(request.entries, findings, strict=True)]
        if not any(map(any, listed)):
            raise InvalidError(
                "Nobody on that list is surely in the network, so the roster is as it was. "
                "Import their papers first, or give their ORCIDs."
            )
        with self._database.write() as connection:  # someone may have been merged since they were found
            living = store.survivors(connection, (one.person for one in listed if one.person))
            members.replace(
                connection, (one._replace(person=living.get(one.person or 0)) for one in listed if any(one))
            )
        with self._database.read() as connection:
            return pb.ReplaceRosterResponse(roster=_described(connection), findings=findings)

    def RemoveRoster(self, request: pb.RemoveRosterRequest, _: ServicerContext) -> pb.RemoveRosterResponse:
        with self._database.write() as connection:
            members.remove(connection)
        return pb.RemoveRosterResponse(roster=pb.Roster())

    def GetRoster(self, request: pb.GetRosterRequest, _: ServicerContext) -> pb.GetRosterResponse:
        with self._database.read() as connection:
            numbers, cursor = paging.slice_of(confinement.of_readers(connection).in_order, request.page)
            items = views.people(connection, numbers).values()
            return pb.GetRosterResponse(roster=_described(connection), items=items, next_cursor=cursor)

    def GetMembers(self, request: pb.GetMembersRequest, _: ServicerContext) -> pb.GetMembersResponse:
        with self._database.read() as connection:
            audience = confinement.of(connection)
        people = () if audience.digest == request.known_digest else audience.in_order
        return pb.GetMembersResponse(confined=audience.is_confined, digest=audience.digest, people=people)

    def GetBylines(self, request: pb.GetBylinesRequest, _: ServicerContext) -> pb.GetBylinesResponse:
        with self._database.read() as connection:
            profiles = store.profiles(connection, request.people)
        return pb.GetBylinesResponse(names={person: profile.name for person, profile in profiles.items()})


def _described(connection: sa.Connection) -> pb.Roster:
    audience = confinement.of_readers(connection)
    return pb.Roster(in_force=audience.is_confined, members=len(audience.in_order), awaited=audience.awaited)


def _references(entry: Entry) -> list[str]:
    """Ids that need no name to back them. A sheet's own id may be any stranger's source id, unless it stands alone."""
    alone = entry.id if entry.name in ("", entry.id) and not entry.email and not entry.id.isdecimal() else ""
    given = ids.orcid(entry.person) or entry.person, ids.orcid(entry.orcid), alone
    return [text for text in given if text and len(text) <= LONGEST_REFERENCE and not ids.PERSON.parse(text)]


def _listed(entry: Entry, finding: Finding, held: dict[str, set[int]]) -> Listed:
    """Neither names nor addresses are kept."""
    if finding.state == "found":
        theirs = (text for text in _references(entry) if held.get(text) == set(finding.likely))
        return Listed(finding.likely[0], next(theirs, None))
    return Listed(None, next((text for text in _references(entry) if text not in held and text != entry.name), None))
