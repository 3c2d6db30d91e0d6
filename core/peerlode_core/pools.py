"""A request's pool: who its members are, and what an answer calls them."""

from collections.abc import Mapping, Sequence

from peerlode_core.errors import TooLargeError
from peerlode_core.stubs.common.v1.common_pb2 import PersonSummary
from peerlode_core.stubs.disambiguator.v1.network_pb2 import IdentifyPeopleRequest
from peerlode_core.stubs.disambiguator.v1.network_pb2_grpc import NetworkServiceStub

LARGEST_POOL = 100_000


def members(network: NetworkServiceStub, references: Sequence[str]) -> dict[int, str]:
    """Each member's number, with the pool's first name for them."""
    if len(references) > LARGEST_POOL:
        raise TooLargeError(f"A pool has at most {LARGEST_POOL:,} people.")
    numbers = network.IdentifyPeople(IdentifyPeopleRequest(people=references)).numbers if references else ()
    return dict(zip(reversed(numbers), reversed(references), strict=True))


def source_id(pool: Mapping[int, str], person: int, summary: PersonSummary) -> str:
    """The pool's own name for the person, else their first source id."""
    return pool.get(person) or next((source.value for source in summary.source_ids), "")
