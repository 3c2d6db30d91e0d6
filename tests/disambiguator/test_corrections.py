from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from peerlode_core.errors import ConflictError, InvalidError, NotFoundError
from peerlode_core.stubs.disambiguator.v1.network_pb2 import GetPaperRequest, ListPeopleRequest


def test_a_merge_redirects_survives_and_can_be_undone(namesakes, paper):
    reef, battery = namesakes.author("r1"), namesakes.author("b1")
    merge = namesakes.correct("merge", battery, other=reef)
    assert [(e.person_id, e.change, e.merged_into) for e in namesakes.news()] == [
        (battery, "updated", ""),
        (reef, "merged", battery),
    ]
    namesakes.rerun()
    namesakes.add(paper("m1"))
    assert namesakes.person(reef).profile.id == namesakes.author("r1") == namesakes.author("b1") == battery
    namesakes.writer.undo(merge)
    assert (namesakes.author("r1"), namesakes.author("b1")) == (reef, battery)
    assert namesakes.person(reef).version == 3


def test_after_a_split_the_larger_part_keeps_the_id(namesakes):
    reef = namesakes.author("r1")
    split = namesakes.correct("split", reef, papers=["r2", "r3"])
    assert namesakes.author("r2") == reef != namesakes.author("r1")
    assert [list(e.split_into) for e in namesakes.news() if e.change == "split"] == [[namesakes.author("r1")]]
    namesakes.writer.undo(split)
    assert namesakes.author("r1") == namesakes.author("r2") == reef


def test_corrections_outrank_source_ids_on_later_imports_too(network, paper):
    papers = [paper("r1", id="a"), paper("r2", id="a"), paper("b2", id="a"), paper("b1", id="b"), paper("m1", id="c")]
    network.add(*papers)
    network.correct("disown", "a", papers=["r2"])
    network.correct("claim", "b", papers=["b2"])
    network.correct("merge", "b", other="c")
    network.add(*({**known, "year": 2021} for known in papers), paper("r4", id="a"), paper("m2", id="c"))
    assert network.first_authors() == ["b1 b2 m1 m2", "r1 r4", "r2"]
    assert network.person("a").profile.id == network.author("r1")


def test_a_contradiction_is_refused_by_name_and_changes_nothing(namesakes):
    reef, battery = namesakes.author("r1"), namesakes.author("b1")
    disown = namesakes.correct("disown", reef, papers=["r3"])
    merge = namesakes.correct("merge", reef, other=battery)
    before = namesakes.authorships()
    with pytest.raises(ConflictError, match=disown):
        namesakes.correct("claim", reef, papers=["r3"])
    with pytest.raises(ConflictError, match=disown):
        namesakes.correct("merge", reef, other=namesakes.author("r3"))
    with pytest.raises(ConflictError, match=merge):
        namesakes.correct("split", reef, papers=["b1", "b2"])
    assert namesakes.authorships() == before


def test_one_paper_cannot_be_claimed_by_two_people(namesakes, paper):
    namesakes.add(paper("m1"))
    claim = namesakes.correct("claim", namesakes.author("r1"), papers=["m1"])
    with pytest.raises(ConflictError, match=claim):
        namesakes.correct("claim", namesakes.author("b1"), papers=["m1"])


def test_a_later_correction_may_refine_a_merge_and_does_not_outlive_its_undoing(namesakes):
    reef = namesakes.author("r1")
    merge = namesakes.correct("merge", reef, other=namesakes.author("b1"))
    namesakes.correct("disown", reef, papers=["r3"])
    assert namesakes.first_authors() == ["b1 b2 r1 r2", "r3"]
    namesakes.writer.undo(merge)
    assert namesakes.first_authors() == ["b1 b2", "r1 r2", "r3"]


def test_coauthors_cannot_be_merged(namesakes):
    with pytest.raises(ConflictError, match="both authors"):
        namesakes.correct("merge", namesakes.author("r1", 0), other=namesakes.author("r1", 1))


def test_a_claim_under_another_name_needs_a_position(namesakes):
    person = namesakes.author("r1", 1)
    with pytest.raises(InvalidError, match="position"):
        namesakes.correct("claim", person, papers=["b1"])
    namesakes.correct("claim", person, papers=["b1"], position=2)
    assert namesakes.author("b1", 2) == person


def test_a_hidden_name_shows_nowhere_and_both_names_keep_finding_the_person(network, paper):
    network.add(paper("r1", "Tobiah Harrowell"), paper("r2", "Tobiah Harrowell"))
    person = network.author("r1")
    rename = network.correct("rename", person, name="Vera Orvanne", hide_former=True)
    network.add(paper("r3", "T. Harrowell"))
    network.add(paper("r4", "Vera Orvanne"))
    assert network.first_authors() == ["r1 r2 r3 r4"]
    shown = network.news(), [network.reader.GetPaper(GetPaperRequest(paper=key), None) for key in ("r1", "r3")]
    assert "Harrowell" not in str(shown)
    assert not network.reader.ListPeople(ListPeopleRequest(name="Tobiah Harrowell"), None).items
    assert [found.id for found in network.reader.ListPeople(ListPeopleRequest(name="V Orvanne"), None).items] == [
        person
    ]
    network.writer.undo(rename)
    assert network.person(person).profile.name == "Tobiah Harrowell"


def test_an_erased_person_is_not_brought_back_and_their_namesake_stays(namesakes, paper):
    reef, others = namesakes.author("r1"), {k: v for k, v in namesakes.authorships().items() if k[0][0] == "b" or k[1]}
    erasure = namesakes.correct("erase", reef)
    assert [(e.person_id, e.change, e.version) for e in namesakes.news()] == [
        (reef, "erased", 2),
        (reef, "tombstone", 3),
    ]
    assert namesakes.authorships() == others
    namesakes.add(paper("r1"), paper("r4"), paper("b3"))
    assert namesakes.first_authors() == ["b1 b2 b3"]
    with pytest.raises(NotFoundError):
        namesakes.person(reef)
    with pytest.raises(ConflictError, match="cannot be undone"):
        namesakes.writer.undo(erasure)


def test_erasing_one_of_two_namesakes_on_a_paper_spares_the_other(network, paper):
    twins = paper("r1")
    twins["authors"].append(twins["authors"][0])
    network.add(twins)
    other = network.author("r1", 3)
    network.correct("erase", network.author("r1"))
    network.add(twins)
    assert (network.author("r1"), network.author("r1", 3)) == (None, other)
    assert network.person(other).profile.name == "Wei Wang"


KEYS = ["r1", "r2", "r3", "b1", "b2", "m1"]
STEPS = st.tuples(
    st.sampled_from(["merge", "split", "claim", "disown", "undo"]), st.sampled_from(KEYS), st.sampled_from(KEYS)
)


@settings(max_examples=30)
@given(st.lists(STEPS, min_size=3, max_size=8))
def test_any_corrections_take_effect_outlive_a_rerun_and_reach_the_feed(make_network, paper, steps):
    network, made, claims = make_network(), [], {}
    network.add(*map(paper, KEYS))
    for kind, a, b in steps:
        with suppress(ConflictError):
            if kind == "undo":
                network.writer.undo(made.pop(KEYS.index(a) % len(made))) if made else None
                continue
            details = {"other": network.author(b)} if kind == "merge" else {"papers": [b]}
            made.append(network.correct(kind, network.author(a), **details))
            assert a == b or (network.author(a) == network.author(b)) == (kind in ("merge", "claim"))
    before = network.authorships()
    network.rerun()
    assert network.authorships() == before
    for event in network.news():
        assert event.version == claims.get(event.person_id, (0,))[0] + 1
        claims[event.person_id] = event.version, event.profile
    rebuilt = {person: profile for person, (_, profile) in claims.items() if profile.id}
    assert rebuilt == {person: network.person(person).profile for person in before.values()}
    assert all(network.person(person).profile.id in rebuilt for person in claims)
