"""Asks the network whom and what a request means."""

from collections.abc import Sequence

import grpc

from peerlode_core import ids
from peerlode_core.arrays import Array
from peerlode_core.clients import Clients
from peerlode_core.errors import InvalidError, NotFoundError, TooLargeError
from peerlode_core.rosters import Confinement
from peerlode_core.stubs.common.v1.common_pb2 import Author, Page
from peerlode_core.stubs.disambiguator.v1 import network_pb2 as network
from peerlode_core.stubs.disambiguator.v1 import screening_pb2 as screening
from peerlode_core.stubs.search.v1 import search_pb2 as pb
from peerlode_search.filters import LAST_YEAR, Filter

MOST_VENUES = 100
MOST_AUTHORS = 100  # of a manuscript; the rest are not looked for


class Audience:
    """Whom the caller may be shown, as a filter that stays the same object while the roster does."""

    def __init__(self, confinement: Confinement) -> None:
        self._confinement = confinement
        self._known: tuple[Array | None, Filter] = None, Filter()

    def admitted(self) -> Filter:
        if (members := self._confinement.members()) is None:
            return Filter()
        if (known := self._known)[0] is not members:
            known = self._known = members, Filter(people=tuple(members.tolist()))
        return known[1]


def person(clients: Clients, reference: str) -> int:
    """By any id, or by a name that one person has."""
    try:
        return clients.network.IdentifyPeople(network.IdentifyPeopleRequest(people=[reference])).numbers[0]
    except grpc.RpcError as error:
        if error.code() != grpc.StatusCode.NOT_FOUND or not reference.strip():
            raise
    bearers = clients.network.ListPeople(network.ListPeopleRequest(name=reference, page=Page(limit=6))).items
    if not bearers:
        raise NotFoundError(f"The network has no person with the id or name {reference!r}.")
    if len(bearers) > 1:
        choices = "; ".join(f"{one.id} ({one.name}, papers: {one.paper_count})" for one in bearers[:5])
        raise InvalidError(f"{reference!r} may be {choices}{'; or others' * (len(bearers) > 5)}. Give the id.")
    return ids.PERSON.parse(bearers[0].id) or 0


def authors(clients: Clients, printed: Sequence[Author]) -> tuple[list[int], list[str]]:
    """A manuscript's authors who are surely in the network, and the names of the rest."""
    entries = [
        screening.Entry(id=one.id, orcid=one.orcid, email=one.email, name=one.name, affiliation=one.affiliation)
        for one in printed[:MOST_AUTHORS]
    ]
    findings = clients.screening.FindPeople(screening.FindPeopleRequest(entries=entries)).findings if entries else ()
    pairs = list(zip(entries, findings, strict=True))
    unsure = [entry.name or entry.id for entry, finding in pairs if finding.state != "found"]
    return [finding.likely[0] for _, finding in pairs if finding.state == "found"], unsure


def venue(clients: Clients, reference: str) -> int:
    return ids.VENUE.parse(clients.network.GetVenue(network.GetVenueRequest(venue=reference)).venue.id) or 0


def admitted(clients: Clients, wanted: pb.Filter, members: Sequence[int]) -> Filter:
    years = wanted.year_from or 1, wanted.year_to or LAST_YEAR
    if not 1 <= years[0] <= years[1] <= LAST_YEAR:
        raise InvalidError(f"Years run from 1 to {LAST_YEAR}, and the first cannot come after the last.")
    if len(wanted.venues) > MOST_VENUES:
        raise TooLargeError(f"A search names at most {MOST_VENUES} venues.")
    people = set(members) or None
    if wanted.institution.strip():
        staff = clients.screening.ListPeopleAt(screening.ListPeopleAtRequest(institution=wanted.institution)).people
        if not staff:
            raise NotFoundError(f"Nobody's latest affiliation in the network is {wanted.institution!r}.")
        people = people.intersection(staff) if people else set(staff)
    return Filter(
        years if wanted.year_from or wanted.year_to else None,
        tuple(venue(clients, name) for name in wanted.venues),
        None if people is None else tuple(people),
    )
