from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import Barrier, BrokenBarrierError

import pytest

from peerlode_core import callers, ids
from peerlode_core.stubs.disambiguator.v1 import screening_pb2 as pb
from peerlode_disambiguator.screening import posts
from peerlode_disambiguator.screening.servicer import Screening

ADDRESS = "lab@keld.example.org"


@pytest.fixture
def screening(network, paper):
    """Odile has one paper. Wei has two, with an address and the source id "7"."""
    network.add(paper("m1", "Odile Ferrandiz"), *(paper(key, id="7", email=ADDRESS) for key in ("b1", "b2")))
    return Screening(network.database)


@pytest.mark.parametrize("borrowed", [{"id": "7"}, {"email": ADDRESS}])
@pytest.mark.parametrize("name", ["O. Ferrandiz", "Ferrandiz Odile"])
def test_a_strangers_id_or_address_does_not_outweigh_a_name_in_another_form(network, screening, name, borrowed):
    request = pb.FindPeopleRequest(entries=[pb.Entry(name=name, **borrowed)])
    (finding,) = screening.FindPeople(request, None).findings
    shown = [finding.person] if finding.state == "found" else finding.candidates
    assert [person.name for person in shown] == ["Odile Ferrandiz"]
    assert finding.likely == [ids.PERSON.parse(network.author("m1"))]


def test_an_address_finds_nobody_for_an_anonymous_caller_whoever_asked_before(screening):
    def state(caller):
        with callers.acting_for(caller, caller, "read"):
            return screening.Screen(pb.ScreenRequest(pool=[pb.Entry(email=ADDRESS)]), None).pool[0].state

    assert [state(caller) for caller in ("key:1", callers.ANONYMOUS, "key:1")] == ["found", "unknown", "found"]


def test_questions_that_come_together_read_everyones_posts_once(network, screening, monkeypatch):
    read, readings, together = posts.Staff, [], Barrier(2)

    def lingering(connection):
        readings.append(connection)
        with suppress(BrokenBarrierError):
            together.wait(0.5)
        return read(connection)

    monkeypatch.setattr(posts, "Staff", lingering)
    request = pb.ListPeopleAtRequest(institution="Keld Valley Polytechnic")
    with ThreadPoolExecutor(2) as threads:
        answers = [list(found.people) for found in threads.map(screening.ListPeopleAt, [request] * 2, [None] * 2)]
    assert answers == [[ids.PERSON.parse(network.author("b1"))]] * 2
    assert len(readings) == 1
