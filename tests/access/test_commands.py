import json

from benchmarks.command import output_of, run, serving
from peerlode.api import Api
from tests.access.gateways import LIGHT


def test_a_folders_owner_needs_no_key_and_sets_a_roster_from_a_spreadsheet(tmp_path, example):
    data, staff = tmp_path / "data", tmp_path / "staff.csv"
    rows = (
        "Tarnmouth staff;;",
        "First name;Surname;Institution",
        "Wei;Lin;Univ. of Tarnmouth",
        "Zoë;Brandvold;",
        "Wei;Lin;",
    )
    staff.write_text("\r\n".join(rows), encoding="utf-8-sig")
    key = output_of(data, "keys", "create", "site").strip()
    assert "no roster" in run(data, "roster", "show", **LIGHT).stderr
    with serving(data, **LIGHT) as url:
        output_of(data, "import", example)
        report = run(data, "roster", "set", staff, key="meant for another server").stderr
        assert ("Wei Lin is ambiguous" in report, "The roster has 2 people." in report) == (True, True), report
        listed = json.loads(output_of(data, "roster", "show", "--format", "json"))["items"]
        assert {(one["name"], one["affiliation"]) for one in listed} == {
            ("Wei Lin", "University of Tarnmouth"),
            ("Zoë Brandvold", "University of Tarnmouth"),
        }
        assert Api(url, key).get("/v1/people")["items"] == listed
        assert "needs the scope admin" in run(data, "--server", url, "roster", "remove", key=key).stderr
        assert "no roster" in run(data, "roster", "remove").stderr
    assert not (data / "gateway/token").exists()
