"""The gRPC face of screening."""

import threading
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, Generic, TypeVar

import sqlalchemy as sa
from grpc import ServicerContext

from peerlode_core import callers
from peerlode_core.database import Database
from peerlode_core.errors import InvalidError, TooLargeError
from peerlode_core.events import last_published
from peerlode_core.institutions import named_in
from peerlode_core.storage import counter
from peerlode_core.stubs.common.v1.common_pb2 import PersonSummary
from peerlode_core.stubs.disambiguator.v1 import screening_pb2 as pb
from peerlode_core.stubs.disambiguator.v1.screening_pb2_grpc import ScreeningServiceServicer
from peerlode_core.stubs.events.v1.profile_pb2 import Profile
from peerlode_disambiguator import profiles, store
from peerlode_disambiguator import tables as t
from peerlode_disambiguator.roster import confinement
from peerlode_disambiguator.screening import exclusions, posts
from peerlode_disambiguator.screening.finding import Identity, identify, may_use_addresses
from peerlode_disambiguator.screening.tables import exclusions as exclusion_table
from peerlode_disambiguator.screening.twins import Roll

T = TypeVar("T")
MOST_ENTRIES = 200_000
LONGEST_NAME = 500
CANDIDATES_SHOWN = 10


class _Latest(Generic[T]):
    """One derived value, which is kept until the question or the network changes."""

    def __init__(self) -> None:
        self._kept: tuple[Hashable, T] | None = None

    def get(self, connection: sa.Connection, question: Hashable, derive: Callable[[], T]) -> T:
        versions = (counter(connection, name) for name in ("profile_events", exclusions.CHANGES))
        key, kept = (question, last_published(connection), *versions), self._kept
        if not kept or kept[0] != key:
            kept = self._kept = key, derive()
        return kept[1]


class Screening(ScreeningServiceServicer):
    def __init__(self, database: Database) -> None:
        self._database = database
        self._staff, self._pool = _Latest[posts.Staff](), _Latest[tuple[Roll, pb.ScreenResponse]]()
        self._reading_staff = threading.Lock()  # that reads the whole network, so calls wait for one reading

    def FindPeople(self, request: pb.FindPeopleRequest, _: ServicerContext) -> pb.FindPeopleResponse:
        with self._database.read() as connection:
            return pb.FindPeopleResponse(findings=find(connection, request.entries)[1])

    def ListPeopleAt(self, request: pb.ListPeopleAtRequest, _: ServicerContext) -> pb.ListPeopleAtResponse:
        if not named_in(request.institution):
            raise InvalidError(f"{request.institution[:200]!r} names no particular institution.")
        with self._reading_staff, self._database.read() as connection:
            staff = self._staff.get(connection, None, lambda: posts.Staff(connection))
            audience = confinement.of(connection)
        return pb.ListPeopleAtResponse(people=audience.among(staff.at(request.institution, request.former)))

    def Screen(self, request: pb.ScreenRequest, _: ServicerContext) -> pb.ScreenResponse:
        def screen_pool() -> tuple[Roll, pb.ScreenResponse]:
            members, findings = find(connection, request.pool)
            return Roll(members), pb.ScreenResponse(pool=findings, dossiers=_dossiers(connection, members))

        with self._database.read() as connection:
            rights = confinement.of(connection).digest, may_use_addresses()
            question = pb.ScreenRequest(pool=request.pool).SerializeToString(), rights
            pool, of_pool = self._pool.get(connection, question, screen_pool)
            others, findings = find(connection, request.others, with_outsiders=True)
            response = pb.ScreenResponse(others=findings, dossiers=_dossiers(connection, others))
        response.MergeFrom(of_pool)
        roll = Roll(others)
        for one in others:
            response.twins.add(pool=sorted(pool.maybe(one)), others=sorted(roll.maybe(one)), surely=pool.surely(one))
        return response

    def Exclude(self, request: pb.ExcludeRequest, _: ServicerContext) -> pb.ExcludeResponse:
        with self._database.write() as connection:
            row = exclusions.add(connection, request.person, request.before, request.papers)
        return pb.ExcludeResponse(exclusion=exclusions.message(row))

    def ListExclusions(self, request: pb.ListExclusionsRequest, _: ServicerContext) -> pb.ListExclusionsResponse:
        with self._database.read() as connection:
            query, key = sa.select(exclusion_table), exclusion_table.c.id
            audience = confinement.of(connection)

            def keep(row: Any) -> bool:
                return audience.shows(store.heir(connection, row.person_id))

            rows, cursor = audience.rows_of(connection, query, key, request.page, keep, newest_first=True)
        return pb.ListExclusionsResponse(items=map(exclusions.message, rows), next_cursor=cursor)

    def UndoExclusion(self, request: pb.UndoExclusionRequest, _: ServicerContext) -> pb.UndoExclusionResponse:
        with self._database.write() as connection:
            return pb.UndoExclusionResponse(exclusion=exclusions.message(exclusions.undo(connection, request.id)))

    def GetLastRemoval(self, request: pb.GetLastRemovalRequest, _: ServicerContext) -> pb.GetLastRemovalResponse:
        query = sa.select(t.corrections).where(t.corrections.c.kind.in_(("erase", "rename")))
        with self._database.read() as connection:
            removals = [row.id for row in connection.execute(query) if row.kind == "erase" or row.hidden_names]
        return pb.GetLastRemovalResponse(correction=max(removals, default=0))


def find(
    connection: sa.Connection, entries: Sequence[pb.Entry], with_outsiders: bool = False
) -> tuple[list[Identity], list[pb.Finding]]:
    """People outside the roster are unknown, unless they are needed by number: an author's conflicts still count."""
    if len(entries) > MOST_ENTRIES:
        raise TooLargeError(f"At most {MOST_ENTRIES:,} people can be looked up at once.")
    if any(len(entry.name) > LONGEST_NAME for entry in entries):
        raise TooLargeError(f"A person's name is longer than {LONGEST_NAME} characters.")
    audience = confinement.of(connection)
    with callers.as_service():  # so that an outsider's namesake on the roster is not taken for them
        identities, known = identify(connection, entries)
    for one in identities if not with_outsiders else ():
        one.likely = set(audience.among(one.likely))
        one.is_found = one.is_found and bool(one.likely)
    return identities, [_finding(one, known, audience) for one in identities]


def _finding(one: Identity, known: Mapping[int, Profile], audience: confinement.Audience) -> pb.Finding:
    likely = sorted(one.likely, key=lambda person: (-len(known[person].paper_ids), person))
    shown = [profiles.summary(known[person]) for person in audience.among(likely)[:CANDIDATES_SHOWN]]
    if one.is_found:
        person = shown[0] if shown else PersonSummary(id=known[likely[0]].id)
        return pb.Finding(state="found", person=person, likely=likely)
    return pb.Finding(state="ambiguous" if likely else "unknown", candidates=shown, likely=likely)


def _dossiers(connection: sa.Connection, identities: Sequence[Identity]) -> dict[int, pb.Dossier]:
    people = {person for one in identities for person in one.likely}
    held, excluded = (
        posts.posts_of(connection, store.profiles(connection, people)),
        exclusions.excluded(connection, people),
    )
    return {
        person: pb.Dossier(
            posts=[pb.Post(place=place, year=year) for place, year in held.get(person, {}).items()],
            excluded_papers=sorted(excluded.get(person, ())),
        )
        for person in held.keys() | excluded.keys()
    }
