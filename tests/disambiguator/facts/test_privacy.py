import pytest

from peerlode_core import callers

CONTACT = {"email": "wwang@keld.example.org", "phone": "+44 20 7946 0001", "fax": "7946 0002", "address": "12 Quay Rd"}
NAMED = {
    "homepage": "https://a.example.org/~ofz",
    "photo": "https://a.example.org/ofz.jpg",
    "email": "ofz@a.example.org",
}


def test_contact_details_are_in_no_event_and_need_the_scope(desk):
    desk.submit(
        lists=["r1"],
        affiliation="Tarn University, 12 Quay Rd",
        position="Reader, wwang [at] keld [dot] org",
        interests=["reefs", "ww at keld.example.org", "ww AT keld DOT org", "Tel: +44 20 7946 0001"],
        **CONTACT,
    )
    with callers.acting_for("oidc:1", "ed@keld.example.org", "write"):
        desk.edit(desk.reef, "fax", "7946 0003")
        shown = desk.everything_shown(desk.reef)
    assert "tarn university" in shown
    public = f"{shown} {desk.network.news()}".lower()
    assert not [trace for trace in ("keld.", "keld dot", "[at]", "7946", "quay") if trace in public]
    with callers.acting_for("key:2", "staff", "contact"):
        facts = {fact.field: fact for fact in desk.facts(desk.reef).facts}
    assert (facts["email"].value, facts["fax"].by) == (CONTACT["email"], "ed@keld.example.org (oidc:1)")
    assert "12 Quay Rd" in facts["position"].text


@pytest.mark.parametrize(
    "value", ["Professor at Tarn", "Engineer at Booking.com", "2001 - 2005", "AT&T Labs", "Web 2.0"]
)
def test_ordinary_values_are_not_taken_for_contact_details(desk, value):
    desk.submit(lists=["r1"], position=value)
    assert desk.values(desk.reef) == {"position": value}


@pytest.mark.parametrize("link", ["javascript:alert(1)", "me.jpg", "http://localhost:4000/"])
def test_only_web_addresses_are_kept_as_links(desk, link):
    desk.submit(lists=["r1"], position="Reader", homepage=link, photo=link)
    assert desk.values(desk.reef) == {"position": "Reader"}


@pytest.fixture
def odile(desk, paper):
    """She has a page, one that waits, and an edit, and is named on a student's page."""
    desk.network.add(paper("m1", "Odile Ferrandiz"))
    person, name = desk.network.author("m1"), "Odile Ferrandiz"
    desk.submit(name=name, url="https://a.example.org/~ofz", lists=["m1"], position="Reader", **NAMED)
    desk.submit(name=name, url="https://b.example.org/~ofz", position="Baker", person=person)
    with callers.acting_for("oidc:1", name, "write"):
        desk.edit(person, "interests", "malaria; the Ferrandiz index")
    desk.submit(lists=["r1"], position="Student", text="advised by Prof. Ferrandiz")
    return person


def test_a_hidden_name_is_in_no_fact_link_or_text(desk, odile):
    rename = desk.network.correct("rename", odile, name="Remy Castellane", hide_former=True)
    again = desk.submit(name="Odile Ferrandiz", url="https://c.example.org/~ofz", person=odile, position="Cook")
    assert again.is_discreet
    desk.network._cursor = ""
    shown = f"{desk.everything_shown(odile)} {desk.facts(desk.reef)} {desk.network.news()}".lower()
    assert not [trace for trace in ("odile", "ferrandiz", "ofz") if trace in shown]
    assert desk.values(odile) == {"position": "Reader", "interests": "malaria"}
    desk.edit(odile, "homepage", "remy.example.org")
    assert desk.network.person(odile).profile.homepage == "https://remy.example.org/"
    desk.network.writer.undo(rename)
    assert desk.values(odile)["photo"] == NAMED["photo"]


def test_erasure_leaves_nothing_and_the_page_does_not_come_back(desk, odile, paper):
    desk.network.correct("erase", odile)
    stored = desk.network.stored().lower()
    assert not [trace for trace in (b"odile", b"ferrandiz", b"ofz", b"baker") if trace in stored]
    assert desk.values(desk.reef) == {"position": "Student"}


def test_an_erased_persons_page_does_not_go_to_a_namesake(desk, paper):
    desk.submit(lists=["r1"], position="Reader")
    desk.network.add(paper("m1", "Odile Wang"))
    desk.submit(name="Odile Wang", lists=["m1"], position="Dean")
    desk.network.correct("erase", desk.reef)
    assert desk.facts(desk.network.author("m1")).facts[0].text == "Odile Wang Dean"
    assert desk.submit(position="Reader").state == "unknown"
