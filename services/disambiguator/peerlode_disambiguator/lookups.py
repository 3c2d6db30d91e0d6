"""Finds many people, papers or venues at once. An id that finds nothing costs no other."""

from collections.abc import Callable, Sequence

import sqlalchemy as sa

from peerlode_core.errors import InvalidError, NotFoundError, TooLargeError
from peerlode_core.paging import MOST_ITEMS
from peerlode_core.stubs.disambiguator.v1 import network_pb2 as pb
from peerlode_disambiguator import store, views


def look_up(connection: sa.Connection, request: pb.LookUpRequest) -> pb.LookUpResponse:
    if len(request.people) + len(request.papers) + len(request.venues) > MOST_ITEMS:
        raise TooLargeError(f"A look-up has at most {MOST_ITEMS:,} ids.")
    found = pb.LookUpResponse()

    def numbers(find: Callable[[sa.Connection, str], int], references: Sequence[str]) -> dict[str, int]:
        known = {}
        for reference in set(references):
            try:
                known[reference] = find(connection, reference)
            except (InvalidError, NotFoundError) as error:
                found.errors[reference] = str(error)
        return known

    try:
        people = dict(zip(request.people, store.find_people(connection, request.people), strict=True))
    except (InvalidError, NotFoundError):
        people = numbers(store.find_person, request.people)
    profiles = store.profiles(connection, people.values())
    for reference, number in people.items():
        found.people[reference].CopyFrom(profiles[number])
    papers = numbers(store.find_paper, request.papers)
    distinct = sorted(set(papers.values()))
    shown = dict(zip(distinct, views.papers(connection, distinct), strict=True))
    for reference, number in papers.items():
        found.papers[reference].CopyFrom(shown[number])
    venues = numbers(store.find_venue, request.venues)
    named = views.venues(connection, venues.values())
    for reference, number in venues.items():
        found.venues[reference].CopyFrom(named[number])
    return found
