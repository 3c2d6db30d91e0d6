import pytest

from peerlode_core import ids
from peerlode_core.errors import ConflictError, InvalidError

KELD = "Dept. of Chemistry, Keld Valley Polytechnic"


def owner(outcome):
    return ids.PERSON.format(outcome.person) if outcome.state == "attached" else outcome.state


def test_papers_outweigh_the_institution_and_whom_the_search_was_for(desk):
    assert owner(desk.submit(lists=["r2"], affiliation=KELD, person=desk.battery)) == desk.reef
    assert desk.network.person(desk.reef).profile.affiliation == KELD
    assert not desk.values(desk.battery)


def test_the_institution_picks_the_namesake(desk):
    assert owner(desk.submit(affiliation=KELD)) == desk.battery


def test_a_pages_address_names_an_institution_unless_that_only_hosts_it(desk, paper):
    desk.network.add(paper("m1", affiliation="Google"), paper("b3", email="w@keld.example.org"))
    assert owner(desk.submit(url="https://sites.google.com/view/wwang", position="Reader")) == "waiting"
    assert owner(desk.submit(url="https://www.keld.example.org/~ww", position="Reader")) == desk.battery


def test_an_orcid_or_an_address_picks_the_namesake(desk, paper):
    desk.network.add(paper("m1", orcid="0000-0002-1825-0097"), paper("b3", email="ww@keld.example.org"))
    assert owner(desk.submit(text="orcid.org/0000-0002-1825-0097", position="Reader")) == desk.network.author("m1")
    assert owner(desk.submit(url="https://b.example.org", email="WW@keld.example.org")) == desk.battery


@pytest.mark.parametrize(
    "page",
    [
        {"affiliation": "University of Tarn"},
        {"lists": ["r1", "b1"]},
        {"affiliation": KELD, "text": "\nA. Roe, B. Doe, W. Wang: Something else. 2019" * 3},
        {"found_by": "given"},
    ],
)
def test_an_unsure_page_waits_and_changes_nobody(desk, page):
    assert owner(desk.submit(position="Professor", **page)) == "waiting"
    assert not desk.network.news()
    (waiting,) = desk.pages(state="waiting")
    assert {candidate.person.id for candidate in waiting.candidates} == {desk.reef, desk.battery}


def test_a_page_that_is_given_for_someone_is_theirs_unless_it_fits_a_namesake(desk):
    given = {"found_by": "given", "person": desk.battery, "position": "Reader"}
    assert owner(desk.submit(**given, lists=["r1"])) == "waiting"
    assert owner(desk.submit(**given)) == desk.battery


def test_a_rare_name_is_enough_only_for_a_page_that_was_given(desk):
    page = {"name": "Marisol Quenneville", "position": "Reader"}
    assert owner(desk.submit(**page)) == "waiting"
    assert owner(desk.submit(**page, found_by="given")) == desk.network.author("r1", 1)
    assert len(desk.pages()) == 1


def test_nothing_is_kept_of_a_stranger(desk):
    assert owner(desk.submit(name="Odile Ferrandiz", position="Reader")) == "unknown"
    assert b"Ferrandiz" not in desk.network.stored()


def test_a_short_title_proves_nothing(desk):
    desk.network.add({"id": "x", "title": "Machine Learning", "authors": ["Wei Wang"]})
    assert owner(desk.submit(lists=["x"], position="Reader")) == "waiting"


def test_each_public_change_is_one_event_and_nothing_else_is(desk):
    page = {
        "lists": ["r1"],
        "position": "Reader",
        "phd_university": "Tarn",
        "phd_date": "2009",
        "interests": ["a", "b"],
    }
    first = desk.submit(**page, email="w@a.example.org")
    (event,) = desk.network.news()
    assert (event.change, set(event.changed_fields)) == ("updated", {"position", "degrees", "interests"})
    assert [(d.level, d.university, d.date) for d in event.profile.degrees] == [("phd", "Tarn", "2009")]
    again = desk.submit(**page, email="w@b.example.org", url="http://www.people.example.org/wwang/index.html")
    assert again.page_id == first.page_id
    assert desk.values(desk.reef)["email"] == "w@b.example.org"
    desk.network.rerun()
    assert not desk.network.news()
    desk.submit(position="Professor")
    assert desk.values(desk.reef) == {"position": "Professor"}


def test_a_page_that_was_given_outranks_one_that_was_found(desk):
    desk.submit(person=desk.reef, found_by="given", position="Professor")
    desk.submit(lists=["r1"], url="https://old.example.org/", position="Student", phone="555 0100")
    assert desk.values(desk.reef) == {"position": "Professor", "phone": "555 0100"}


def test_a_page_that_names_a_place_long_left_does_not_set_the_affiliation(desk, paper):
    desk.submit(lists=["b1"], affiliation=KELD)
    desk.network.add(paper("b3", affiliation="University of Tarn") | {"year": 2021})
    assert desk.network.person(desk.battery).profile.affiliation == KELD
    desk.network.add(paper("b4", affiliation="University of Tarn") | {"year": 2024})
    assert desk.network.person(desk.battery).profile.affiliation == "University of Tarn"


def test_the_review_queue(desk):
    page = desk.submit(position="Reader").page_id
    with pytest.raises(InvalidError, match="Say whose"):
        desk.decide(page)
    assert desk.decide(page, desk.battery).state == "attached"
    assert owner(desk.submit(position="Reader", lists=["r1"])) == desk.battery
    desk.decide(page, desk.reef)
    assert (desk.values(desk.reef), desk.values(desk.battery)) == ({"position": "Reader"}, {})
    desk.decide(page, accept=False)
    assert not desk.network.person(desk.reef).profile.position
    with pytest.raises(ConflictError):
        desk.decide(page, desk.reef)
    assert owner(desk.submit(position="Reader", lists=["r1"])) == "rejected"
    assert owner(desk.submit(position="Reader", lists=["r1"], found_by="given")) == desk.reef


def test_an_edit_beats_every_page_until_it_is_reverted(desk):
    desk.submit(lists=["r1"], position="Reader", affiliation="Tarn", phone="555 0100")
    desk.edit(desk.reef, "position", " Dean\n of Science")
    desk.edit(desk.reef, "affiliation", action="clear")
    desk.submit(person=desk.reef, found_by="given", position="Professor", affiliation="Tarn")
    profile = desk.network.person(desk.reef).profile
    assert (profile.position, profile.affiliation) == ("Dean of Science", "")
    assert desk.facts(desk.reef).cleared == ["affiliation"]
    desk.edit(desk.reef, "position", action="revert")
    assert desk.network.news()[-1].profile.position == "Professor"


@pytest.mark.parametrize(
    ("field", "values"),
    [
        ("homepage", ["javascript:alert(1)"]),
        ("photo", ["data:image/png;base64,AAAA"]),
        ("email", ["nobody"]),
        ("position", ["Reader (w@a.example.org)"]),
        ("position", ["Reader", "Dean"]),
        ("position", [" "]),
        ("salary", ["1"]),
    ],
)
def test_a_bad_edit_is_refused(desk, field, values):
    with pytest.raises(InvalidError):
        desk.edit(desk.reef, field, *values)
