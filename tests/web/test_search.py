from playwright.sync_api import expect

from tests.web.helpers import downloaded, pick, press, region, reloaded, settled, visit


def names(page):
    return settled(page).locator("ol.cards h2").all_inner_texts()


def test_one_box_finds_experts_papers_and_venues_with_evidence(page, site):
    visit(page, "/").keyboard.type("coral bleaching")
    page.keyboard.press("Enter")
    expect(page).to_have_title("coral bleaching · Experts · peerlode")
    experts = site.read("/v1/experts", q="coral bleaching", limit=10)["items"]
    assert names(page) == [one["person"]["name"] for one in experts]
    best = page.locator("li.hit").first
    expect(best).to_contain_text(experts[0]["papers"][0]["paper"]["title"])
    assert {word.lower() for word in best.locator("mark").all_inner_texts()} == {"coral", "bleaching"}
    assert experts[0]["person"]["name"].encode() in downloaded(page, "CSV")[1]

    page.get_by_role("navigation", name="What to find").get_by_role("link", name="Papers").click()
    expect(page).to_have_title("coral bleaching · Papers · peerlode")
    assert len(first := names(page)) == 10
    press(page, "Show more")
    assert names(page)[:10] == first != names(page)
    assert downloaded(page, "BibTeX")[1].startswith(b"@")

    page.get_by_role("navigation", name="What to find").get_by_role("link", name="Venues").click()
    expect(page.locator("ol.cards h2").first).to_have_text("Journal of Reef Studies")


def test_filters_are_in_the_address_so_that_a_link_gives_the_same_answer(page):
    everything = names(visit(page, "/search?q=model&kind=papers"))
    page.get_by_label("From year").fill("2022")
    pick(page, "Venue", "reef", "Journal of Reef Studies")
    press(page, "Apply")
    expect(page.get_by_text("Filters (2)")).to_be_visible()
    filtered = names(page)
    assert filtered != everything
    for facts in page.locator("ol.cards header > p.small").all_inner_texts():
        assert facts.startswith("Journal of Reef Studies")
        assert int(facts.split()[4]) >= 2022
    assert names(reloaded(page)) == filtered


def test_a_suggestion_is_picked_by_keyboard(page):
    visit(page, "/").keyboard.type("maris")
    expect(page.get_by_role("option").first).to_contain_text("Port Arlen Marine Institute")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("Marisol Quenneville")
    expect(page.locator("main")).to_be_focused()


def test_going_back_finds_the_results_as_they_were_left(page):
    press(visit(page, "/search?q=coral&kind=papers"), "Show more")
    shown = names(page)
    page.get_by_role("link", name=shown[-1], exact=True).click()
    expect(region(page, "Abstract")).to_be_visible()
    page.go_back()
    expect(page.get_by_role("link", name=shown[-1], exact=True)).to_be_in_viewport()


def test_no_answer_says_why_and_offers_a_way_on(page):
    visit(page, "/search?q=coral&year_to=1900")
    expect(page.get_by_role("heading", name="No experts found")).to_be_visible()
    page.get_by_role("link", name="Search without filters").click()
    expect(page.locator("li.hit").first).to_be_visible()


def test_a_slow_answer_shows_a_skeleton_and_a_failed_one_can_be_tried_again(page):
    page.refusals.append("ERR_CONNECTION_REFUSED")
    held = []
    page.route("**/v1/experts?*", lambda route: held.append(route), times=1)
    with page.expect_request("**/v1/experts?*"):
        page.goto("/search?q=coral")
    expect(page.locator(".skeleton")).to_be_visible()
    held[0].abort("connectionrefused")
    expect(page.get_by_role("alert").filter(has_text="cannot be reached")).to_be_visible()
    press(page, "Try again")
    expect(page.locator("li.hit").first).to_be_visible()
