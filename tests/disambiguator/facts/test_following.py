from hypothesis import given, settings
from hypothesis import strategies as st

from peerlode_core.errors import ConflictError


def positions(desk):
    return [desk.network.person(desk.network.author(key)).profile.position for key in ("r1", "b1")]


def test_facts_go_through_a_merge_and_come_back(desk):
    desk.submit(lists=["r1"], position="Reader")
    desk.edit(desk.battery, "position", "Dean")
    merge = desk.network.correct("merge", desk.reef, other=desk.battery)
    assert positions(desk) == ["Dean", "Dean"]
    desk.network.writer.undo(merge)
    assert positions(desk) == ["Reader", "Dean"]


def test_a_page_goes_with_the_papers_that_it_lists_and_an_edit_with_the_larger_part(desk):
    desk.submit(lists=["r1"], position="Reader")
    desk.edit(desk.reef, "fax", "555 0101")
    split = desk.network.correct("split", desk.reef, papers=["r1"])
    assert desk.values(desk.network.author("r1")) == {"position": "Reader"}
    assert desk.values(desk.reef) == {"fax": "555 0101"}
    desk.network.writer.undo(split)
    assert desk.values(desk.reef) == {"position": "Reader", "fax": "555 0101"}


def test_facts_outlast_the_import_of_their_papers_but_not_their_person(desk, paper):
    job = desk.network.add(paper("r4"), paper("m1", "Odile Ferrandiz"))
    desk.submit(lists=["r4"], position="Reader")
    desk.submit(name="Odile Ferrandiz", lists=["m1"], email="odile@brisa.example.org")
    desk.submit(name="Odile Ferrandiz", url="https://b.example.org/", position="Baker")
    desk.edit(desk.network.author("m1"), "phone", "555 0177")
    desk.network.writer.undo_import(job)
    assert positions(desk) == ["Reader", ""]
    assert not [trace for trace in (b"Ferrandiz", b"odile", b"555 0177") if trace in desk.network.stored()]


def test_facts_follow_someone_whose_paper_turns_out_to_be_another(desk, paper):
    desk.network.add(paper("m1"))
    desk.edit(third := desk.network.author("m1"), "position", "Reader")
    assert positions(desk) == ["", ""]
    desk.network.add(paper("r1") | {"id": "m1"})
    assert desk.network.person(third).profile.id == desk.reef
    assert positions(desk) == ["Reader", ""]


KEYS = ["r1", "r2", "r3", "b1", "b2"]
STEPS = st.tuples(st.sampled_from(["merge", "split", "disown", "undo"]), st.sampled_from(KEYS), st.sampled_from(KEYS))


@settings(max_examples=8)
@given(st.lists(STEPS, min_size=2, max_size=5))
def test_a_page_is_always_with_the_author_of_its_paper(make_network, make_desk, paper, steps):
    network, made = make_network(), []
    network.add(*map(paper, KEYS))
    desk = make_desk(network)
    desk.submit(lists=["r2"], position="Reader")
    for kind, one, other in steps:
        details = {"other": network.author(other)} if kind == "merge" else {"papers": [one]}
        try:
            if kind != "undo":
                made.append(network.correct(kind, network.author(one), **details))
            elif made:
                network.writer.undo(made.pop())
        except ConflictError:
            continue
        people = set(map(network.author, KEYS))
        assert {person for person in people if network.person(person).profile.position} == {network.author("r2")}
