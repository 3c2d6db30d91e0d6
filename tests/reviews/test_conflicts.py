import pytest

UNCHECKED = "could not check", "unchecked"
CLEAR = ("clear",)


def by(*authors, **more):
    entries = [{"id": author} if isinstance(author, str) else author for author in authors]
    return {"id": "m", "title": "Coral bleaching", "year": 2026, "authors": entries, **more}


def test_each_rule_gives_its_reason_and_the_rest_are_clear_or_unchecked(network):
    found = network.verdicts(by("ada"))
    assert found["ada"][:2] == ("conflict", "author")
    assert found["bram"] == ("conflict", "institution")
    assert found["cleo"] == found["dov"] == ("conflict", "coauthor")
    assert found["edda"] == found["finn"] == found["gita"] == CLEAR
    assert found["ines"] == UNCHECKED  # no paper gives her institution


def test_conflicted_people_are_set_aside_with_the_paper_that_shows_it(network):
    (outcome,) = network.result("reviewers", [by("ada")], limit=3)["items"]
    assert outcome["matches"][0]["reviewer"]["source_id"] == "finn"
    assert outcome["matches"][0]["evidence"][0]["paper"]["source_id"] in ("w6", "w7")
    assert "conflict" not in {match["verdict"] for match in outcome["matches"]}
    (reason,) = next(match["reasons"] for match in outcome["set_aside"] if match["reviewer"]["source_id"] == "cleo")
    assert (reason["paper"]["title"], reason["paper"]["year"]) == ("Coral bleaching and ocean warming", 2024)


@pytest.mark.parametrize(
    ("policy", "year", "conflicted"),
    [
        ({}, 2026, {"cleo", "dov"}),
        ({}, 2027, {"cleo"}),
        ({"preset": "nsf"}, 2026, {"cleo", "edda"}),
        ({"preset": "nsf"}, 2025, {"cleo", "dov", "edda"}),
        ({"preset": "neurips"}, 2028, {"edda"}),
        ({"preset": "neurips"}, 2015, {"cleo", "dov", "edda", "gita"}),  # gita was at Tarnmouth in 2012
        ({"coauthor_years": -1}, 2026, set()),
    ],
)
def test_windows_count_back_from_the_manuscripts_year(network, policy, year, conflicted):
    found = network.verdicts(by("ada", year=year), ["cleo", "dov", "edda", "gita"], policy=policy)
    assert {member for member, verdict in found.items() if verdict != CLEAR} == conflicted


def test_without_a_year_windows_count_back_from_today(network):
    assert network.verdicts(by("ada", year=None), ["edda"], policy={"coauthor_years": 12})["edda"] == CLEAR


def test_a_likely_advisor_conflicts_in_both_directions(network):
    for one, other in ("ada", "edda"), ("edda", "ada"):
        assert network.verdicts(by(one), [other], policy={"preset": "nsf"})[other] == ("conflict", "advisor")


def test_an_ambiguous_author_rules_out_everyone_it_might_be_and_clears_nobody(network):
    found = network.verdicts(by({"name": "W. Lin"}))
    assert found["lin1"][:2] == found["lin2"][:2] == ("conflict", "author")
    assert found["jory"] == ("conflict", "coauthor")
    assert found["finn"] == UNCHECKED


def test_an_institution_tells_namesakes_apart(network):
    found = network.verdicts(by({"name": "Wei Lin", "affiliation": "Wexcombe Univ."}))
    assert (found["lin1"][:2], found["lin2"], found["jory"]) == (("conflict", "author"), CLEAR, CLEAR)


def test_an_author_whom_the_network_does_not_know_is_never_their_own_reviewer(network):
    pool = [
        {"id": "name", "name": "Vale, Orsolya"},
        {"id": "address", "email": "OV@gmail.com"},
        {"id": "place", "name": "Nia Ost", "affiliation": "Larkfield Univ., Dept. of Physics"},
        {"id": "domain", "email": "pia@cs.larkfield.edu"},
        {"id": "stranger", "email": "quin@gmail.com"},
    ]
    author = {"name": "Orsolya Vale", "email": "ov@gmail.com", "affiliation": "University of Larkfield"}
    found = network.verdicts(by(author), pool)
    assert found["name"] == found["address"] == ("conflict", "author")
    assert found["place"] == found["domain"] == ("conflict", "institution")
    assert found["stranger"] == UNCHECKED


def test_an_authors_id_counts_under_a_new_name(network):
    assert network.verdicts(by({"id": "finn", "name": "Rue Castellane"}))["finn"] == ("conflict", "author")


def test_a_manuscript_without_authors_clears_nobody_and_its_preprint_gives_them_away(network):
    found = network.verdicts(by(title="Coral Bleaching in Marine Heatwaves."))
    assert (found["finn"], found["hugo"]) == (("conflict", "author"), UNCHECKED)


def test_the_calls_own_manuscripts_count_as_collaborations(network):
    together = by("hugo", "finn", id="other")
    assert network.verdicts(by("hugo"), ["finn"])["finn"] == CLEAR
    assert network.verdicts(by("hugo"), ["finn"], [together])["finn"] == ("conflict", "coauthor")


def test_declared_conflicts_hold_however_they_are_declared(network):
    pool = ["finn", "hugo", "jory", {"id": "gita", "conflicts": [{"name": "A. Quenneville"}]}]
    pool.append({"id": "edda", "conflicts": [{"affiliation": "Tarnmouth University"}]})
    manuscript = by("ada", conflicts=[{"email": "hugo@brisa.example"}, {"affiliation": "Orrery College"}])
    pairs = [{"manuscript": "m", "reviewer": "Finn Belkadi", "kind": "conflict"}]
    assert set(network.verdicts(manuscript, pool, pairs=pairs).values()) == {("conflict", "declared")}
    assert network.verdicts(by("ada"), [], pairs=pairs)["finn"] == ("conflict", "declared")


def test_an_override_clears_a_suggested_conflict_but_not_authorship_or_a_declared_one(network):
    pairs = [{"manuscript": "m", "reviewer": member, "kind": "clear"} for member in ("ada", "cleo", "finn")]
    found = network.verdicts(by("ada", conflicts=[{"id": "finn"}]), pairs=pairs)
    assert found["cleo"] == ("clear", "override", "coauthor")
    assert found["ada"][0] == found["finn"][0] == found["dov"][0] == "conflict"


def test_a_panel_is_the_fewest_people_for_all_fields_and_names_what_nobody_covers(network):
    fields = ["coral bleaching", "malaria", "machine translation", "battery ageing", "quantum gravity"]
    (panel,) = network.result("panels", [by("ada", fields=fields)])["items"]
    covered = {match["reviewer"]["source_id"]: set(match["fields"]) for match in panel["matches"]}
    assert covered == {"finn": {fields[0]}, "hugo": {fields[1]}, "gita": set(fields[2:4])}
    assert panel["uncovered_fields"] == ["quantum gravity"]
    (panel,) = network.result("panels", [by("hugo", fields=fields[:2])])["items"]
    assert (panel["uncovered_fields"], panel["set_aside"][0]["reviewer"]["source_id"]) == (["malaria"], "hugo")


def test_a_panels_fields_are_found_in_the_text(network):
    text = {"title": "Malaria transmission and lithium dendrites", "authors": [{"id": "ada"}]}
    (panel,) = network.result("panels", [text])["items"]
    members = {match["reviewer"]["source_id"] for match in panel["matches"]}
    assert (len(panel["fields"]), members - {"lin2", "jory"}, len(members)) == (2, {"hugo"}, 2)
