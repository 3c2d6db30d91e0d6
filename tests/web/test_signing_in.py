import pytest
from playwright.sync_api import expect

from tests.access.gateways import FIRST_KEY, bearing
from tests.web import corpus
from tests.web.helpers import downloaded, press, region, settled, visit


@pytest.fixture(scope="module")
def public(serve, tmp_path_factory):
    """Anyone may read it, and they see only its roster."""
    options = {"encoder": "none", "max_sweeps": 5, "first_key": FIRST_KEY, "anonymous_reading": True}
    with serve(tmp_path_factory.mktemp("public"), **options) as server:
        server.headers.update(bearing(FIRST_KEY))
        server.load(corpus.papers())
        entries = [{"id": "ivo"}, {"id": "cy"}, {"name": "Marisol Quenneville"}]
        server.put("/v1/roster", json={"entries": entries}).raise_for_status()
        server.post("/v1/people/ivo/edits", json={"field": "email", "values": ["ivo@polar.example"]}).raise_for_status()
        server.settle()
        yield server


def new_key(server, name, *scopes):
    return server.post("/v1/keys", json={"name": name, "scopes": scopes}).json()["key"]


def sign_in(page, key):
    page.get_by_label("Key or token").fill(key)
    press(page, "Sign in")


def menu(page):
    return page.get_by_role("navigation", name="Sections").get_by_role("link")


def test_a_closed_site_asks_for_a_key_and_then_shows_the_page_that_was_asked_for(open_page, serve, tmp_path):
    with serve(tmp_path, encoder="none", first_key=FIRST_KEY) as server, open_page(server) as page:
        page.refusals.append(401)
        sign_in(visit(page, "/import"), "wrong")
        expect(page.get_by_role("alert")).to_contain_text("key")
        expect(menu(page)).to_have_count(0)
        sign_in(page, f" {FIRST_KEY} ")
        expect(page.get_by_role("heading", level=1)).to_have_text("Import")
        assert FIRST_KEY not in page.url + page.evaluate("JSON.stringify(localStorage)")
        press(page, "Sign out")
        expect(page.get_by_role("heading", level=1)).to_have_text("Sign in")


def test_a_visitor_sees_the_roster_without_contact_details_or_tools(open_page, public):
    with open_page(public) as page:
        expect(menu(visit(page, "/people/ivo"))).to_have_text(["Search", "Topics", "Venues", "Connections"])
        expect(region(page, "Papers")).to_contain_text("Runa Feld")
        expect(page.get_by_role("link", name="Runa Feld")).to_have_count(0)
        expect(page.locator("main")).not_to_contain_text("ivo@polar.example")
        expect(page.get_by_role("button", name="Rename")).to_have_count(0)
        for address in "/", "/search?q=coral&kind=papers", "/papers/marked-2020", "/topics/0", "/venues/pl-v1":
            assert visit(page, address).locator(".failed").all_inner_texts() == [], address
        expect(visit(page, "/search?q=coral").locator("li.hit h2")).to_have_text(["Marisol Quenneville"])
        expect(visit(page, "/reviewers").get_by_role("heading", level=1)).to_have_text("Sign in")


def test_a_key_shows_what_its_scopes_allow_until_it_is_revoked(open_page, public):
    with open_page(public) as page:
        sign_in(visit(page, "/sign-in"), new_key(public, "press office", "contact"))
        expect(page.locator("#account")).to_contain_text("press office")
        expect(menu(page)).to_have_text(["Search", "Topics", "Venues", "Connections", "Reviewers"])
        expect(visit(page, "/queue").get_by_role("heading", name="does not open this page")).to_be_visible()
        assert b"ivo@polar.example" in downloaded(visit(page, "/people/ivo"), "vCard")[1]
        expect(page.get_by_role("link", name="ivo@polar.example")).to_be_visible()

        page.refusals.append(401)
        public.post("/v1/keys/press office/revoke").raise_for_status()
        menu(page).filter(has_text="Venues").click()
        expect(page.locator("#account")).to_have_text("Sign in")

        sign_in(visit(page, "/sign-in"), new_key(public, "librarian", "write"))
        expect(page.locator("#account")).to_contain_text("librarian")
        expect(visit(page, "/people/cy").locator(".profile button")).to_have_text(["Rename", "Merge", "Add a paper"])
        press(page, "Edit details")
        expect(settled(page).get_by_role("option", name="E-mail")).to_have_count(0)
