import json
import re
from collections import defaultdict

import pytest

from tests.access.walking import TEXT, start_reviews, walk

MEMBERS = "staff.thorsby.p", "staff.solvane.p", "staff.lin.u", "staff.voss.b"
OUTSIDER = "staff.quenneville.p"
ORCID = "0000-0002-1825-0097"


def read(site, path, key="reader", **query):
    return site.get(path, params=query, headers=getattr(site.keys, key)).raise_for_status().json()


def seen(site, key="reader"):
    return {person["id"] for person in read(site, "/v1/people", key, limit=100)["items"]}


def id_of(site, person):
    return site.read(f"/v1/people/{person}")["id"]


def correct(site, kind, person, **more):
    return site.post("/v1/corrections", json={"kind": kind, "person": person, **more}).raise_for_status().json()


def undo(site, made):
    site.post(f"/v1/corrections/{made['correction']['id']}/undo").raise_for_status()


@pytest.mark.parametrize("key", ["editor", "admin"])
def test_no_operation_shows_an_outsider_to_anyone_but_an_admin(site, roster, key):
    """An editor may do all that a reader may. The admin's walk shows that this one would find a leak."""
    for person in OUTSIDER, MEMBERS[0]:
        undo(site, correct(site, "rename", person, name="Someone Else"))
        site.post("/v1/exclusions", json={"person": person, "before": 1900}).raise_for_status()
    site.settle()
    roster(*MEMBERS)
    everyone, headers = site.read("/v1/people", limit=100)["items"], getattr(site.keys, key)
    outsiders = [one for one in everyone if not any(source["value"] in MEMBERS for source in one["source_ids"])]
    marks = [rf"{one['id']}\b" for one in outsiders] + [s["value"] for one in outsiders for s in one["source_ids"]]
    marks = re.compile("|".join([*marks, "Keld Valley"]))
    people = *MEMBERS[:2], id_of(site, OUTSIDER)
    reviews = list(start_reviews(site, headers, people[-1], people))
    leaks, statuses = {}, defaultdict(set)
    for operation, answer, text in walk(site, headers, people, ["Quenneville", "Rohan Mistral"], reviews):
        statuses[operation].add(answer.status_code)
        leaks |= {operation: (str(answer.url), found[0])} if (found := marks.search(text)) else {}
    assert not {operation for operation, found in statuses.items() if max(found) >= 500}
    assert not {operation for operation, found in statuses.items() if 200 not in found and found != {403}}
    if key == "admin":
        assert len(leaks) >= 25
    else:
        assert not leaks
        assert sum(found == {403} for found in statuses.values()) < 10


def test_an_outsider_is_a_name_on_a_paper_and_otherwise_like_nobody(site, roster):
    roster(*MEMBERS)
    authors = read(site, "/v1/papers/ex-1", "anonymous")["authors"]
    assert [(one["name"], bool(one["person_id"]), bool(one["affiliation"])) for one in authors] == [
        ("Marisol Quenneville", False, False),
        ("Kalani Thorsby", True, True),
        ("Wei Lin", False, False),
    ]
    hits = read(site, "/v1/search/papers", q="a model of coral bleaching for marine heatwaves")["items"]
    found = next(hit for hit in hits if hit["paper"]["source_id"] == "ex-1")
    assert [one["name"] for one in found["authors"]] == [one["name"] for one in authors]
    for route in "", "/papers", "/coauthors", "/statistics", "/topics", "/concepts", "/similar", "/reading":
        real, unreal = (site.get(f"/v1/people/{who}{route}", headers=site.keys.reader) for who in (OUTSIDER, "x.y"))
        assert (real.status_code, real.json()["detail"].replace(OUTSIDER, "x.y")) == (404, unreal.json()["detail"])
    renaming = {"kind": "rename", "person": OUTSIDER, "name": "Vera Orvanne"}
    assert site.post("/v1/corrections", json=renaming, headers=site.keys.editor).status_code == 404


def test_pages_are_full_of_members(site, roster):
    last = site.read("/v1/experts", q=TEXT, limit=5)["items"][-1]["person"]["id"]
    roster(last, MEMBERS[-1])
    for path, query in [
        ("/v1/experts", {"q": TEXT}),
        ("/v1/experts", {"q": TEXT, "model": "efs"}),
        ("/v1/wiki/categories/Coral reefs/experts", {}),
    ]:
        assert [one["person"]["id"] for one in read(site, path, limit=1, **query)["items"]] == [last]
    assert read(site, "/v1/venues/Journal of Reef Studies/topics")["people"][0]["person"]["id"] == last
    assert (read(site, "/v1/status")["people"], len(seen(site)), len(seen(site, "admin")) > 10) == (2, 2, True)
    events, cursor = [], ""
    while (page := read(site, "/v1/changes", limit=1, cursor=cursor))["items"]:
        events, cursor = events + page["items"], page["next_cursor"]
    assert {event["subject"] for event in events if event["data"] and event["data"]["profile"]} == seen(site)


def test_graphs_run_through_members_only(site, roster):
    roster(*MEMBERS)
    chains = read(site, "/v1/associations", source=MEMBERS[0], target=MEMBERS[1], gamma=100)["items"]
    assert [[one["name"] for one in chain["people"]] for chain in chains] == [["Kalani Thorsby", "Ingrid Solvane"]]
    assert len(read(site, "/v1/associations", "admin", source=MEMBERS[0], target=MEMBERS[1], gamma=100)["items"]) > 1
    page = read(site, f"/v1/people/{MEMBERS[0]}/coauthors", limit=1)
    assert ([one["person"]["name"] for one in page["items"]], page["next_cursor"]) == (["Ingrid Solvane"], None)
    completed = (read(site, "/v1/search/completions", key, q="wei")["items"] for key in ("reader", "admin"))
    assert [sum(bool(one["person"]) for one in items) for items in completed] == [1, 2]


def test_an_outside_authors_conflicts_still_count(site, roster):
    roster(*MEMBERS)
    manuscript = {"title": TEXT, "year": 2026, "authors": [{"name": "Marisol Quenneville"}]}
    call = {"task": "reviewers", "manuscripts": [manuscript], "with_conflicts": True}
    job = site.finish(site.post("/v1/reviews", json=call, headers=site.keys.reader))["job"]["id"]
    matches = read(site, f"/v1/reviews/{job}/result")["items"][0]["matches"]
    ingrid = next(match for match in matches if match["reviewer"]["name"] == "Ingrid Solvane")
    assert "coauthor" in {reason["rule"] for reason in ingrid["reasons"]}


def test_a_list_admits_only_those_whom_it_surely_names(site, roster):
    replaced = roster({"name": "Wei Lin"}, {"name": "thorsby, kalani"}, {"name": "Nobody Atall", "id": "7"}, MEMBERS[0])
    assert [finding["state"] for finding in replaced["findings"]] == ["ambiguous", "found", "unknown", "found"]
    assert (replaced["roster"], seen(site)) == (
        {"in_force": True, "members": 1, "awaited": 0},
        {id_of(site, MEMBERS[0])},
    )
    for entries in [], [{"name": "Nobody Atall"}]:
        assert site.put("/v1/roster", json={"entries": entries}).status_code == 400
    assert len(seen(site)) == 1
    site.delete("/v1/roster")
    assert seen(site) == seen(site, "admin")


def test_the_roster_follows_imports_merges_splits_and_erasures(site, roster):
    def paper(number, name, **ids):
        author = {"name": name, "affiliation": "Skerry College", **ids}
        return {"id": f"new-{number}", "title": f"Tidal turbines, trial {number}", "authors": [author]}

    def papers_seen():
        pages = [read(site, f"/v1/people/{person}/papers")["items"] for person in seen(site)]
        return sorted("".join(sorted(one["source_ids"][0]["value"][-1] for one in page)) for page in pages)

    assert roster({"orcid": ORCID})["roster"] == {"in_force": True, "members": 0, "awaited": 1}
    assert (seen(site), read(site, "/v1/experts", q=TEXT)["items"]) == (set(), [])
    assert read(site, "/v1/wiki/categories/Coral reefs/experts")["items"] == []
    ysolde = [paper(number, "Ysolde Marrable") for number in (1, 2, 3)]
    site.load([*ysolde, paper(4, "Quillon Drabble"), paper(5, "Perpetua Skelding", orcid=ORCID)])
    assert papers_seen() == ["5"]

    roster({"name": "Ysolde Marrable"}, {"orcid": ORCID})
    member, other = (site.read(f"/v1/papers/new-{number}")["authors"][0]["person_id"] for number in (1, 4))
    assert papers_seen() == ["123", "5"]
    merged = correct(site, "merge", other, other=member)
    assert papers_seen() == ["1234", "5"]
    undo(site, merged)
    assert papers_seen() == ["123", "5"]
    for moved, left in (["new-1"], "23"), (["new-1", "new-2"], "3"):  # the second takes the id with it
        split = correct(site, "split", member, papers=moved)
        assert papers_seen() == [left, "5"]
        undo(site, split)
        assert papers_seen() == ["123", "5"]

    for person in seen(site):
        correct(site, "erase", person)
    assert (seen(site), site.read("/v1/roster")["roster"]) == (set(), {"in_force": True, "members": 0, "awaited": 0})
    assert "peerlode.profile.tombstone" in json.dumps(read(site, "/v1/changes", limit=1000))
    site.settle()
