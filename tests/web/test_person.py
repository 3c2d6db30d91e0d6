from playwright.sync_api import expect

from tests.web.helpers import downloaded, pick, press, region, settled, visit


def titles(page):
    return region(page, "Papers").get_by_role("heading", level=3)


def undo(page):
    press(page.locator("#toasts"), "Undo")
    expect(page.locator("#toasts")).to_contain_text("Undone")


def test_a_person_has_a_profile_interests_concepts_papers_and_coauthors(page, site):
    (person,) = site.read("/v1/people", name="Marisol Quenneville")["items"]
    path = f"/people/{person['id']}"
    expect(visit(page, path).locator(".profile")).to_contain_text("Port Arlen Marine Institute")
    years = site.read(f"/v1{path}/topics")["years"]
    chart = region(page, "Interests over time")
    assert [note.split(":")[0] for note in chart.locator(".total rect title").all_text_contents()] == [
        str(one["year"]) for one in years
    ]
    expect(chart.get_by_role("link", name=years[-1]["topics"][0]["label"])).to_be_visible()
    expect(region(page, "Concepts").get_by_role("link", name="coral bleaching")).to_be_visible()
    expect(titles(page)).to_have_count(min(15, person["paper_count"]))
    assert b"FN:Marisol Quenneville" in downloaded(page, "vCard")[1]
    assert downloaded(page, "BibTeX")[1].count(b"\n@") == person["paper_count"] - 1
    assert b"<graphml" in downloaded(page, "GraphML")[1]

    coauthors = site.read(f"/v1{path}/coauthors")
    graph = region(page, "Co-authors")
    expect(graph.locator(".node")).to_have_count(len(coauthors["items"]) + 1)
    expect(graph.locator(".edge")).to_have_count(len(coauthors["items"]) + len(coauthors["links"]))
    graph.get_by_role("link", name="Ingrid Solvane").press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("Ingrid Solvane")


def test_a_merge_is_undone_and_meanwhile_the_old_link_leads_to_the_survivor(page, site):
    absorbed = site.read("/v1/people/ada-other")["id"]
    press(visit(page, "/people/ada"), "Merge")
    pick(page, "The other profile", "Fennick", "A. Fennick-Roe")
    expect(page.get_by_role("dialog")).to_contain_text("Aurora counts")
    press(page.get_by_role("dialog"), "Merge")
    expect(titles(page)).to_have_count(4)

    expect(visit(page, f"/people/{absorbed}").locator(".notice")).to_contain_text("has been merged")
    assert page.url.endswith(site.read("/v1/people/ada")["id"])
    press(visit(page, "/queue/history").get_by_role("listitem").filter(has_text=f"Merged {absorbed}"), "Undo")
    expect(page.locator("#toasts")).to_contain_text("Undone")
    expect(titles(visit(page, f"/people/{absorbed}"))).to_have_text(["Aurora counts"])


def test_papers_are_disowned_split_off_and_claimed(page):
    press(visit(page, "/people/bo"), "Correct the list")
    press(page.get_by_role("listitem").filter(has_text="Tundra moss"), "Not theirs")
    expect(titles(page)).to_have_text(["Sea ice drift at station bo", "Permafrost cores at station bo"])
    undo(page)
    expect(titles(page)).to_have_count(3)

    press(page, "Correct the list")
    page.get_by_role("checkbox", name="Permafrost").check()
    press(page, "These are by one other person")
    expect(titles(page)).to_have_text(["Tundra moss at station bo", "Sea ice drift at station bo"])
    undo(page)

    press(page, "Add a paper")
    pick(page, "The paper", "snow algae", "Snow algae blooms")
    press(page, "Add")
    page.refusals.append(400)
    expect(page.get_by_role("dialog")).to_contain_text("Say which author")
    page.get_by_label("Which author").select_option(label="Ed Quillon")
    press(page, "Add")
    expect(titles(page).first).to_have_text("Snow algae blooms")


def test_a_name_and_a_detail_are_edited_and_each_is_undone(page):
    press(visit(page, "/people/cy"), "Rename")
    page.get_by_label("Name", exact=True).fill("Cyril Wrenfield")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("Cyril Wrenfield")
    undo(page)
    expect(page.get_by_role("heading", level=1)).to_have_text("Cy Wrenfield")

    press(page, "Edit details")
    page.get_by_label("Value").fill("Reader in Glaciology")
    press(page, "Save")
    expect(page.locator(".profile")).to_contain_text("Reader in Glaciology")
    undo(page)
    expect(settled(page).locator("main")).not_to_contain_text("Reader in Glaciology")


def test_erasing_asks_for_the_name(page):
    press(visit(page, "/people/di"), "Erase")
    page.get_by_label("Type the name").fill("Di")
    press(page, "Erase for good")
    expect(page.get_by_role("dialog")).to_contain_text("That is not the name")
    page.get_by_label("Type the name").fill("Di Marlowe")
    press(page, "Erase for good")
    expect(page.locator("#toasts")).to_contain_text("erased")
    page.refusals.append(404)
    expect(visit(page, "/people/di").get_by_role("heading", name="Not found")).to_be_visible()
