"""A restore over a network that has gone on since the backup."""

from contextlib import closing

import pytest

from peerlode_core.errors import NotFoundError
from tests.backup.sites import Follower, History, Site
from tests.disambiguator.conftest import _paper
from tests.disambiguator.facts.conftest import Desk


@pytest.fixture
def site(tmp_path):
    with closing(Site(tmp_path / "data")) as site:
        yield site


@pytest.fixture
def namesakes(site):
    site.add(*map(_paper, ["r1", "r2", "r3", "b1", "b2"]))
    return site


@pytest.mark.parametrize("seed", range(12))
def test_a_follower_stays_right_and_nobody_erased_comes_back(site, seed):
    history, follower = History(site, seed), Follower(site)
    history.go_on(4, kinds=("add", "merge", "merge", "split"))
    backup, before = site.backup(), site.authorships()
    history.go_on(3)
    follower.profiles()
    history.go_on(3)
    ever = set(follower.profiles() if seed % 2 else site.profiles()) | set(follower.events)

    site.restore(backup)
    assert site.authorships().keys() == before.keys() - history.erased
    assert history.erased or site.authorships() == before
    assert follower.profiles() == site.profiles()
    site.add(_paper("m900", "Noor Vance"))
    assert site.author("m900") not in ever
    assert follower.profiles() == site.profiles()


def test_only_what_differs_is_announced(namesakes):
    backup, reef, battery = namesakes.backup(), namesakes.author("r1"), namesakes.author("b1")
    namesakes.news()
    namesakes.restore(backup)
    assert not namesakes.news()

    namesakes.correct("merge", reef, other=battery)
    namesakes.add({"id": "k1", "title": "Kelp", "authors": ["Noor Vance"]})
    newcomer, kelp = namesakes.author("k1"), namesakes.paper("k1").id
    namesakes.news()
    namesakes.restore(backup)
    assert [(event.person_id, event.change, event.version) for event in namesakes.news()] == [
        (reef, "updated", 3),
        (battery, "created", 3),
        (newcomer, "removed", 2),
    ]
    namesakes.add({"id": "k2", "title": "Seagrass"})
    assert namesakes.paper("k2").id != kelp


def test_a_cursor_from_a_lost_database_misses_no_later_event(namesakes):
    backup = namesakes.backup()
    namesakes.add(*map(_paper, ["m1", "m2"]))
    namesakes.news()
    namesakes.restore(backup, is_lost=True, replaces=False)
    namesakes.add({"id": "k1", "title": "Kelp", "authors": ["Noor Vance"]})
    assert [event.profile.name for event in namesakes.news()] == ["Noor Vance"]


def test_an_erased_person_leaves_no_trace_and_stays_out_of_imports(namesakes):
    backup, person = namesakes.backup(), namesakes.author("r1", 2)
    namesakes.correct("erase", person)
    assert namesakes.restore(backup).erased == [person]
    namesakes.add(_paper("r4"))
    with pytest.raises(NotFoundError):
        namesakes.person(person)
    assert not any(b"olvane" in path.read_bytes() for path in namesakes.settings.data.glob("disambiguator/*"))
    assert all(len(paper.authors) == 2 for key, paper in namesakes.replica().items() if "reef" in paper.title)


def test_a_name_that_was_hidden_since_stays_hidden(namesakes):
    backup, person = namesakes.backup(), namesakes.author("r1", 2)
    namesakes.correct("rename", person, name="Ingrid Halloran", hide_former=True)
    namesakes.restore(backup)
    assert namesakes.profile(person)["name"] == "Ingrid Halloran"
    assert "Solvane" not in str(namesakes.news())


def test_an_erasure_in_another_network_takes_nobody_who_only_has_the_same_id(namesakes, tmp_path):
    with closing(Site(tmp_path / "other")) as other:
        other.add({"id": "k1", "title": "Kelp", "authors": ["Noor Vance", "Odile Farrant", "Tomas Brekke"]})
        other.correct("erase", other.author("k1", 1))
        follower = Follower(other)
        follower.profiles()
        assert other.restore(namesakes.backup()).erased == []
        assert follower.profiles() == other.profiles() == namesakes.profiles()


@pytest.mark.parametrize("erased_paper", ["r1", "b1"])
def test_of_two_who_were_one_in_the_backup_each_has_their_own_facts(namesakes, erased_paper):
    positions = {"r1": "Reef Lecturer", "b1": "Battery Professor"}
    for paper, position in positions.items():
        person, url = namesakes.author(paper), f"https://example.org/{paper}"
        Desk(namesakes).submit(person=person, url=url, found_by="given", lists=[paper], position=position)
    merge = namesakes.correct("merge", namesakes.author("r1"), other=namesakes.author("b1"))
    backup = namesakes.backup()
    namesakes.writer.undo(merge)
    namesakes.correct("erase", namesakes.author(erased_paper))
    namesakes.restore(backup)
    assert positions.pop(erased_paper).encode() not in namesakes.stored()
    ((paper, position),) = positions.items()
    assert namesakes.profile(namesakes.author(paper))["position"] == position
