from playwright.sync_api import expect

from tests.web.helpers import pick, press, region, reloaded, visit


def test_topics_are_filtered_and_each_has_its_trend(page, site):
    visit(page, "/topics?order=largest").get_by_label("Filter").fill("malaria")
    cards = reloaded(page).locator("li.topic")
    topics = site.read("/v1/topics", limit=1000)["items"]
    matching = [one for one in topics if "malaria" in one["label"] + str(one["words"])]
    assert 0 < cards.count() == len(matching) < len(topics)
    expect(cards.first.get_by_role("img", name="highest in")).to_be_visible()
    cards.first.get_by_role("link").click()
    largest = max(matching, key=lambda one: one["share"])
    expect(region(page, "Trend").locator("circle")).to_have_count(len(largest["years"]))
    expect(region(page, "People")).to_contain_text(largest["people"][0]["person"]["name"])


def test_a_venue_has_its_course_and_can_be_searched(page, site):
    visit(page, "/venues").get_by_role("link", name="Storage Materials Letters").click()
    course = site.read("/v1/venues/Storage Materials Letters/rising")
    expect(region(page, "Topics over time").locator(".total rect")).to_have_count(len(course["years"]))
    expect(region(page, "Rising topics")).to_contain_text(course["notice"])
    page.get_by_role("combobox").fill("fast charging")
    press(page, "Search")
    expect(page.get_by_role("combobox", name="Venue")).to_have_value("Storage Materials Letters")


def test_two_peoples_chains_are_drawn_and_one_is_chosen(page):
    pick(visit(page, "/connections"), "From", "maris", "Marisol Quenneville")
    page.get_by_role("combobox", name="To").fill("Oriane Vasquell")
    page.keyboard.press("Enter")
    graph, steps = page.get_by_role("group", name="The chains of co-authors"), region(page, "Step by step")
    expect(graph.get_by_role("link", name="Femi Adarkwah")).to_be_visible()
    expect(steps).to_contain_text("Speech recognition for divers on coral reefs")
    first = steps.locator(".person .name").all_inner_texts()
    page.get_by_role("radio").nth(1).check()
    second = steps.locator(".person .name").all_inner_texts()
    assert first != second
    expect(graph.locator(".edge.chosen")).to_have_count(len(second) - 1)
    expect(region(reloaded(page), "Step by step").locator(".person .name")).to_have_text(second)


def test_namesakes_and_strangers_are_explained(page):
    pick(visit(page, "/connections"), "From", "maris", "Marisol Quenneville")
    page.get_by_role("combobox", name="To").fill("Wei Lin")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("Several people are called Wei Lin")
    pick(page, "To", "henr", "Henrike Stavenow")
    press(page, "Connect")
    expect(page.get_by_role("heading", name="No connection found")).to_be_visible()
