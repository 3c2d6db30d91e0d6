import csv
import io

from playwright.sync_api import expect

from tests.web.corpus import EXAMPLES
from tests.web.helpers import downloaded, drop, press, region, settled, visit


def test_a_pasted_abstract_gives_candidates_conflicts_and_a_panel_and_leaves_no_trace(page, site):
    jobs = []
    page.on("request", lambda sent: sent.url.endswith("/result") and jobs.append(sent.url))
    visit(page, "/reviewers").get_by_label("Abstract").fill("We follow coral bleaching with machine translation.")
    page.get_by_label("Authors").fill("Oriane Vasquell (University of Tarnmouth)\nUna Zyxwvut")
    page.get_by_text("Options").click()
    page.get_by_label("Fields to cover").fill("coral bleaching, lithium dendrites")
    press(page, "Find reviewers")
    expect(region(page, "Panel").locator(".match")).to_have_count(2)
    expect(region(page, "Candidates")).to_contain_text("Marisol Quenneville")
    expect(region(page, "Candidates")).not_to_contain_text("Oriane Vasquell")
    expect(region(page, "Conflicts").locator(".match").filter(has_text="Tarnmouth").first).to_contain_text("Conflict")
    expect(page.locator(".notice.warn")).to_contain_text("Una Zyxwvut is not in the network")
    assert "coral" not in page.evaluate("location.href + JSON.stringify([history.state, sessionStorage, localStorage])")
    assert [site.get(job).status_code for job in jobs] == [409, 409]


def test_a_call_and_a_pool_are_uploaded_and_the_assignment_is_downloaded(page):
    visit(page, "/reviewers/assign").get_by_label("Submissions").set_input_files(EXAMPLES / "submissions.csv")
    drop(page, page.get_by_label("Pool of reviewers"), "committee.csv", (EXAMPLES / "committee.csv").read_text())
    page.get_by_text("Bids, conflicts and further rules").click()
    page.get_by_label("Bids", exact=True).set_input_files(EXAMPLES / "bids.csv")
    page.get_by_label("Reviewers for each paper").fill("2")
    page.get_by_label("Most papers for a reviewer").fill("3")
    press(page, "Assign")
    expect(page.locator(".manuscript")).to_have_count(5)
    expect(page.locator(".notice.warn")).to_contain_text("Sable Whitlock is not in the network")

    page.reload()
    name, content = downloaded(page, "CSV")
    rows = list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))
    assert (name, len(rows)) == ("assignments.csv", 10)
    assert ("4", "rohan@keld.example") not in {(row["query"], row["email"]) for row in rows}
    for row in rows:
        expect(page.locator(".seats").nth(int(row["query"]) - 1)).to_contain_text(row["name"])
    assert downloaded(page, "Workbook")[1].startswith(b"PK")
    assert b"paper,action,email" in downloaded(page, "Download", region(page, "Download"))[1]

    press(page, "Delete it and start again")
    expect(page.get_by_role("button", name="Assign")).to_be_visible()
    page.reload()
    expect(settled(page).get_by_role("button", name="Assign")).to_be_visible()


def test_a_bad_sheet_and_an_impossible_call_are_explained_and_the_form_is_kept(page):
    page.refusals.append(400)
    visit(page, "/reviewers/assign").get_by_label("Submissions").set_input_files(EXAMPLES / "submissions.csv")
    drop(page, page.get_by_label("Pool of reviewers"), "pool.csv", "name,max load\nAnn Lee,few\n")
    press(page, "Assign")
    expect(page.get_by_role("alert")).to_contain_text("pool.csv: In line 2, 'few' is no whole number")
    drop(page, page.get_by_label("Pool of reviewers"), "pool.csv", "name\nRohan Mistral\n")
    press(page, "Assign")
    expect(page.locator(".failed")).to_contain_text("reviewer")
    expect(page.locator(".dropzone.filled").first).to_contain_text("submissions.csv")
