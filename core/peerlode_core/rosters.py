"""The roster, for the services that rank people. The disambiguator hides outsiders anyway; this keeps pages full."""

from collections.abc import Iterable

import numpy as np

from peerlode_core import callers
from peerlode_core.arrays import Array
from peerlode_core.stubs.common.v1.common_pb2 import PersonSummary
from peerlode_core.stubs.disambiguator.v1.roster_pb2 import GetBylinesRequest, GetMembersRequest
from peerlode_core.stubs.disambiguator.v1.roster_pb2_grpc import RosterServiceStub


class Confinement:
    def __init__(self, roster: RosterServiceStub) -> None:
        self._roster = roster
        self._known: tuple[bytes, Array] = b"", np.zeros(0, np.int64)

    def members(self) -> Array | None:
        """The only people whom this call may show, sorted, or None if it may show everyone.

        It is the same array for as long as they are the same people. It may be empty.
        """
        if callers.may("admin"):
            return None
        known = self._known
        found = self._roster.GetMembers(GetMembersRequest(known_digest=known[0]))
        if not found.confined:
            return None
        if found.digest != known[0]:
            known = self._known = found.digest, np.array(found.people, np.int64)
        return known[1]

    def bylines(self, people: Iterable[int]) -> dict[int, PersonSummary]:
        """For a paper's authors whom `Summarize` left out: a name and nothing else."""
        if callers.may("admin") or not (wanted := set(people)):
            return {}
        names = self._roster.GetBylines(GetBylinesRequest(people=wanted)).names
        return {person: PersonSummary(name=name) for person, name in names.items()}
