import re

from peerlode_core.settings import Settings
from peerlode_gateway.app import create_app
from peerlode_gateway.operations import of as documented
from tests.access.walking import TEXT, operations, start_reviews, walk

HELD = {"anonymous": {"read"}, "reader": {"read"}, "colleague": {"read", "contact"}, "editor": {"read", "write"}}


def test_every_operation_declares_its_scope():
    app = create_app(Settings(), None, None)
    app.complete()
    assert not [route.name for route in documented(app) if not hasattr(route.endpoint, "need")]


def test_every_operation_is_refused_without_the_scope_that_the_document_names(site):
    listed = list(operations(site))
    assert {one["path"] for one in listed if not one["scopes"]} == {"/healthz", "/readyz", "/v1/me"}
    for operation in listed:
        for key, held in HELD.items():
            is_job = "{job}" in operation["path"] or "202" in operation["responses"]
            if not held.issuperset(operation["scopes"]) or (key == "anonymous" and is_job):
                path = re.sub(r"{\w+}", "0", operation["path"])
                answer = site.request(operation["method"], path, headers=getattr(site.keys, key))
                assert answer.status_code == (401 if key == "anonymous" else 403), (path, key)
                assert answer.headers["www-authenticate"].startswith("Bearer")


def test_a_correction_records_who_made_it_and_only_an_admin_erases(site):
    def post(key, path="", **body):
        return site.post(f"/v1/corrections{path}", json=body or None, headers=getattr(site.keys, key))

    made = post("editor", kind="rename", person="staff.mistral.k", name="Rohan M. Mistral").json()["correction"]
    undone = post("rival", f"/{made['id']}/undo").json()["correction"]
    editor, rival = (site.get("/v1/me", headers=key).json()["id"] for key in (site.keys.editor, site.keys.rival))
    assert (undone["made_by"], undone["undone_by"]) == (f"editor ({editor})", f"rival ({rival})")
    assert post("editor", kind="erase", person="staff.mistral.k").status_code == 403


def test_a_job_is_visible_only_to_its_owner_and_to_admins(site):
    editor, rival = site.keys.editor, site.keys.rival
    call = {"task": "reviewers", "manuscripts": [{"title": TEXT}]}
    starts = {
        "imports": {"content": b'{"title": "Notes on lichens"}'},
        "trainings": {"json": {"kind": "lda", "topics": 2, "max_sweeps": 1}},
        "harvests": {"json": {"kind": "search", "query": "lichens"}},
        "enrichments": {"json": {"people": [{"person": "staff.mistral.k"}]}},
        "reviews": {"json": call},
    }
    listed = list(operations(site))
    for_editors = [one for one in listed if "{job}" in one["path"] and one["scopes"] != ["admin"]]
    assert {one["path"].split("/")[2] for one in for_editors} == set(starts)
    for kind, body in starts.items():
        job = site.finish(site.post(f"/v1/{kind}", headers=editor, **body))["job"]["id"]
        for operation in (one for one in for_editors if one["path"].startswith(f"/v1/{kind}/")):
            path = operation["path"].format(job=job, form="csv")
            assert site.request(operation["method"], path, headers=rival).status_code == 404, path
            assert operation["method"] != "GET" or site.get(path, headers=editor).status_code == 200, path
        if any(one["path"] == f"/v1/{kind}" and one["method"] == "GET" for one in listed):
            lists = (site.get(f"/v1/{kind}", headers=key).json()["items"] for key in (rival, editor, site.keys.admin))
            assert [job in [one["job"]["id"] for one in items] for items in lists] == [False, True, True]
    assert site.post("/v1/harvests/refresh", json={}, headers=rival).json()["items"] == []
    same = site.finish(site.post("/v1/harvests", headers=rival, **starts["harvests"]))
    assert site.get(f"/v1/harvests/{same['job']['id']}", headers=editor).status_code == 404


def test_contact_details_take_their_own_scope(site):
    person, details = "staff.thorsby.p", {"email": "kt@post.example", "phone": "+1 555 0142", "address": "9 Quay Lane"}
    for field, value in details.items():
        site.post(f"/v1/people/{person}/edits", json={"field": field, "action": "set", "values": [value]})
    marks, shown = re.compile(r"@post\.example|555.?0142|Quay Lane|mbox_sha1"), {}
    for key in "editor", "colleague":
        headers = getattr(site.keys, key)
        reviews = list(start_reviews(site, headers, "staff.solvane.p", [person])) if key == "editor" else ()
        answers = walk(site, headers, [person], ["Thorsby"], reviews)
        shown[key] = {operation for operation, _, text in answers if marks.search(text)}
    assert shown == {"editor": set(), "colleague": {"get_person_facts", "list_person_edits", "export_profiles"}}


def test_an_address_identifies_nobody_to_an_anonymous_caller(site):
    entries = {"entries": [{"email": "mailbox19@post.example"}]}
    found = (
        site.post("/v1/pools/resolve", json=entries, headers=key) for key in (site.keys.reader, site.keys.anonymous)
    )
    assert [answer.json()["items"][0]["state"] for answer in found] == ["found", "unknown"]
