from playwright.sync_api import expect

from tests.web.corpus import EXAMPLES
from tests.web.helpers import drop, press, visit


def test_an_empty_network_leads_to_an_import_with_progress_and_a_report(open_page, serve, tmp_path):
    with serve(tmp_path / "data", encoder="none", max_sweeps=5) as server, open_page(server) as page:
        for address in "/search?q=coral", "/topics", "/reviewers", "/":
            expect(visit(page, address).get_by_role("heading", level=1)).to_have_text("The network is empty")
        page.get_by_role("link", name="Import a file").click()
        target, cards = page.get_by_label("Drop files here"), page.locator("li.card")
        papers = (EXAMPLES / "papers.jsonl").read_text(encoding="utf-8") + '{"abstract": "It has no title."}\n'
        drop(page, target, "mine.jsonl", papers)
        expect(cards.get_by_role("progressbar")).to_be_visible()
        expect(cards.locator(".badge")).to_have_text("Imported")
        expect(cards.locator(".figures dd")).to_have_text(["77", "0", "0", "1"])
        expect(cards.get_by_role("row").last).to_contain_text("line 78")
        expect(cards.get_by_role("row").last).to_contain_text("title")

        drop(page, target, "page.html", "<html>Please log in</html>")
        expect(cards.filter(has_text="page.html")).to_contain_text("It is a web page")

        page.get_by_role("link", name="Search the network").click()
        expect(page.locator(".sizes")).to_contain_text("77 papers")
        card = visit(page, "/import").locator("li.card").filter(has_text="mine.jsonl")
        card.get_by_text("1 skipped record").click()
        expect(card.get_by_role("row").last).to_contain_text("line 78")
        press(card, "Undo")
        press(page, "Undo the import")
        expect(card.locator(".badge")).to_have_text("Undone")
        assert server.read("/v1/status")["papers"] == 0
