import io
import re
from xml.etree import ElementTree

import openpyxl
import pytest

CALL = [
    {"id": "1", "title": "Coral bleaching", "year": 2026, "authors": [{"id": "ada"}]},
    {"id": "2", "title": "Malaria transmission and coral", "year": 2026, "authors": [{"id": "jory"}]},
    {"id": "-3", "title": "=SUM(1) <script>Battery ageing</script>", "authors": [{"name": "Orsolya Vale"}]},
]
POOL = [{"id": key, "email": f"{key}@gmail.com"} for key in ("cleo", "finn", "gita", "hugo", "ines", "lin1")]


def pairs(kind, *named, **more):
    return [{"manuscript": manuscript, "reviewer": reviewer, "kind": kind, **more} for manuscript, reviewer in named]


def seats(network, pool=POOL, **options):
    result = network.result("assignments", CALL, pool, **{"per_paper": 1, **options})
    return {(one["id"], match["reviewer"]["source_id"]): match for one in result["items"] for match in one["matches"]}


def test_the_best_unconflicted_reviewers_are_assigned_and_unchecked_pairs_are_flagged(network):
    verdicts = {pair: match["verdict"] for pair, match in seats(network).items()}
    assert verdicts == {("1", "finn"): "clear", ("2", "hugo"): "clear", ("-3", "gita"): "could not check"}


@pytest.mark.parametrize("objective", ["total", "fair"])
def test_minimum_loads_and_a_persons_own_limits_hold(network, objective):
    pool = [*POOL[:-1], {"id": "lin1", "max_load": 0}]
    result = network.result("assignments", CALL, pool, per_paper=2, min_load=1, max_load=3, objective=objective)
    loads = [load["assigned"] for load in result["loads"]]
    assert (min(loads[:-1]), loads[-1], sum(loads)) == (1, 0, 6)


def test_bids_move_seats_and_forced_pairs_take_them(network):
    wishes = pairs("bid", ("2", "ines@gmail.com"), bid=1) + pairs("forced", ("1", "Gita Terrazo"))
    found = seats(network, pairs=wishes, bid_weight=2, max_load=1)
    assert (found["1", "gita"]["status"], found["2", "ines"]["bid"]) == ("forced", 1)


def test_a_forced_pair_cannot_break_a_conflict(network):
    job = network.job("assignments", CALL, POOL, per_paper=1, pairs=pairs("forced", ("1", "cleo")))
    assert "1 cannot be given to Cleo Thorsby: wrote with the author Ada Quenneville" in job["error"]


def test_a_rerun_fills_only_the_declined_seats(network):
    earlier = pairs("accepted", ("1", "finn"), ("2", "ines"), ("-3", "cleo")) + pairs("declined", ("1", "finn"))
    found = {pair: match["status"] for pair, match in seats(network, pairs=earlier, max_load=1).items()}
    assert found == {("1", "lin1"): "proposed", ("2", "ines"): "accepted", ("-3", "cleo"): "accepted"}


def test_an_alternate_is_unassigned_unconflicted_and_has_room(network):
    outcome = network.result("assignments", CALL, POOL, per_paper=1, max_load=1, alternates=2)["items"][0]
    assert {match["reviewer"]["source_id"] for match in outcome["alternates"]} == {"ines", "lin1"}


def test_someone_listed_twice_fills_one_seat(network):
    twice = ["finn", {"name": "Finn Belkadi"}, "hugo"]
    assert {reviewer for _, reviewer in seats(network, twice, per_paper=2)} == {"finn", "hugo"}


@pytest.mark.parametrize(
    ("options", "cause", "option", "change"),
    [
        ({"per_paper": 3, "max_load": 1}, "1, 2, -3 need 9 more reviews", "max_load", "maximum load from 1 to (2)"),
        ({"per_paper": 6}, "1 (5 for 6 open seats)", "per_paper", "give each paper (5) reviewers"),
        ({"per_paper": 1, "min_load": 1}, "take 6 more seats, and only 3", "min_load", "minimum load from 1 to (0)"),
    ],
)
def test_an_impossible_call_names_what_blocks_and_a_change_that_does(network, options, cause, option, change):
    error = network.job("assignments", CALL, POOL, **options)["error"]
    assert cause in error
    assert seats(network, **options | {option: int(re.search(change, error)[1])})


def test_only_clear_sets_unchecked_pairs_aside(network):
    assert "-3 (0 for 1 open seats)" in network.job("assignments", CALL, POOL, per_paper=1, only_clear=True)["error"]


def test_exports_carry_the_sheets_ids_and_addresses_and_text_stays_text(network):
    pool = [*POOL[:2], {"id": "=7", "person": "gita", "name": "=Gita<b>", "email": "gita@gmail.com"}, *POOL[3:]]
    job = network.job("assignments", CALL, pool, per_paper=1, alternates=1)["id"]

    def export(form):
        return network.get(f"/v1/reviews/{job}/exports/{form}").raise_for_status()

    assert export("hotcrp").text.split()[::3] == ["paper,action,email,round", "-3,primary,gita@gmail.com,"]
    assert export("easychair").text.split() == ["finn,1", "hugo,2", "'=7,-3"]
    assert [user["user"] for user in export("openreview").json()["1"]] == ["finn"]
    assert len(export("openreview-alternates").json()["1"]) == 1
    assert (
        ElementTree.fromstring(export("cmt").content).find("*[@submissionId='2']/user").get("email") == "hugo@gmail.com"
    )
    assert ",'=7,'=Gita<b>," in export("csv").text
    cell = openpyxl.load_workbook(io.BytesIO(export("xlsx").content))["Assignments"]["D4"]
    assert (cell.value, cell.data_type) == ("=Gita<b>", "s")
    page = export("html").text
    assert all(part in page for part in ("Loads", "Score distribution", "Weak matches", "&lt;script&gt;"))
    assert not re.search("<script|<b>Gita|https?:", page)


def test_an_export_that_needs_addresses_says_who_has_none(network):
    job = network.job("assignments", CALL[:1], ["finn"], per_paper=1)["id"]
    assert "has none for Finn Belkadi" in network.get(f"/v1/reviews/{job}/exports/hotcrp").json()["detail"]
