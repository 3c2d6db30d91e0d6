import pytest
from playwright.sync_api import expect

from tests.web.helpers import press, region, visit

HOMEPAGE = """<html><head><title>Wei Lin</title></head><body><h1>Wei Lin</h1><p>Associate Professor</p>
<p>Room {0}</p><h2>Research interests</h2><p>Puzzles, kites</p></body></html>"""


@pytest.mark.parametrize("answer", ["One person", "Two people"])
@pytest.mark.parametrize("kind", ["maybe_same", "maybe_two"])
def test_either_answer_settles_a_doubt_and_undoing_it_brings_the_doubt_back(page, site, kind, answer):
    def doubted():
        return {one["person"]["name"]: one for one in site.read("/v1/doubts")["items"] if one["kind"] == kind}

    name, doubt = next(iter(doubted().items()))
    card = visit(page, "/queue").locator("li.doubt").filter(has_text=name)
    expect(card).to_contain_text(doubt["papers"][0]["title"])
    press(card, answer)
    expect(page.locator(".settled")).to_have_text(f"{name}: {answer.lower()}.")
    holders = [one for one in site.read("/v1/people", name=name)["items"] if one["name"] == name]
    assert (len(holders), name in doubted()) == (1 if answer == "One person" else 2, False)
    press(page.locator("#toasts"), "Undo")
    expect(card).to_be_visible()
    assert name in doubted()


def test_no_doubt_is_passed_over_when_a_decision_moves_the_list_up(page, site):
    first, second = (one["person"]["name"] for one in site.read("/v1/doubts", limit=2)["items"])
    page.route("**/v1/doubts?*", lambda route: route.continue_(url=route.request.url.replace("limit=10", "limit=1")))
    press(visit(page, "/queue"), "Two people")
    expect(page.locator(".settled")).to_contain_text(first)
    press(page, "Show more")
    expect(page.locator("li.doubt")).to_contain_text(second)
    press(page.locator("#toasts"), "Undo")
    expect(page.locator("li.doubt")).to_have_count(2)


def test_a_waiting_homepage_is_given_to_its_owner_or_rejected(page, site):
    for number in 1, 2:
        sent = {"name": "Wei Lin", "filename": f"wei{number}.html"}
        assert site.finish(site.post("/v1/enrichments/uploads", params=sent, content=HOMEPAGE.format(number)))["review"]
    cards = visit(page, "/queue/homepages").locator("li.doubt")
    press(cards.filter(has_text="wei2.html"), "Reject the page")
    press(cards.filter(has_text="wei1.html").get_by_role("listitem").filter(has_text="Tarnmouth"), "It is theirs")
    page.locator(".settled").get_by_role("link", name="Wei Lin").click()
    expect(page.locator(".profile")).to_contain_text("University of Tarnmouth")
    expect(region(page, "Profile")).to_contain_text("Associate Professor")
    expect(visit(page, "/queue/homepages").get_by_role("heading", name="No homepages are waiting")).to_be_visible()
