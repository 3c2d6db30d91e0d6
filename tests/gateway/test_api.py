import json

import pytest

KEYLESS = pytest.mark.embedded("a cluster has keys")


@pytest.mark.parametrize(
    ("method", "path", "options", "status"),
    [
        ("GET", "/v1/experts", {}, 400),
        ("GET", "/v1/experts?q=%20", {}, 400),
        ("GET", "/v1/experts?q=coral&limit=0", {}, 400),
        ("GET", "/v1/people?cursor=nonsense!", {}, 400),
        ("GET", "/v1/people/pl-p999", {}, 404),
        ("GET", "/v1/papers/10.1/unknown", {}, 404),
        ("GET", "/v1/imports/x", {}, 404),
        ("GET", "/v1/topics/1999", {}, 404),
        ("GET", "/v1/topics?model=lda", {}, 404),
        ("GET", "/nowhere", {}, 404),
        ("POST", "/v1/corrections", {"json": {"kind": "merge", "person": "pl-p1"}}, 400),
        ("POST", "/v1/corrections", {"json": {"kind": "merge", "person": "pl-p1", "other": "pl-p1"}}, 409),
        (
            "POST",
            "/v1/topics/infer",
            {"content": rb'{"text": "\ud800"}', "headers": {"content-type": "application/json"}},
            400,
        ),
        ("POST", "/v1/experts/search", {"json": {"q": "x" * 200_000}}, 413),
        ("POST", "/v1/imports?source=a:b", {"content": b"x"}, 400),
        ("POST", "/v1/imports", {"files": {"file": b"x"}}, 415),
        pytest.param("GET", "/v1/people", {"headers": {"host": "elsewhere.example"}}, 403, marks=KEYLESS),
        pytest.param(
            "POST",
            "/v1/imports",
            {"content": b"x", "headers": {"origin": "https://elsewhere.example"}},
            403,
            marks=KEYLESS,
        ),
    ],
)
def test_an_error_is_a_problem_with_a_cause(loaded, method, path, options, status):
    response = loaded.request(method, path, **options)
    assert (response.status_code, response.headers["content-type"]) == (status, "application/problem+json")
    assert response.json()["status"] == status
    assert response.json()["detail"]


@pytest.mark.parametrize(
    ("path", "count"), [("/v1/people", 20), ("/v1/papers", 77), ("/v1/venues", 4), ("/v1/topics", 6)]
)
def test_paging_gives_every_item_once(loaded, path, count):
    seen, cursor = [], ""
    while cursor is not None:
        page = loaded.read(path, limit=3, cursor=cursor)
        seen, cursor = seen + [item["id"] for item in page["items"]], page["next_cursor"]
    assert len(seen) == len(set(seen)) == count


def test_health_and_metrics(loaded):
    assert loaded.read("/healthz") == loaded.read("/readyz") == {"status": "ok"}
    assert 'operation="is_ready",status="200"' in loaded.get("/metrics").text


def test_topics_describe_a_person_a_venue_a_text_and_the_years(loaded):
    person = loaded.read("/v1/people", name="H. Stavenow")["items"][0]
    interests, venue = (
        loaded.read(f"/v1/people/{person['id']}/topics"),
        loaded.read("/v1/venues/storage materials letters/topics"),
    )
    assert interests["venues"][0]["venue"] == venue["venue"]
    assert sum(year["papers"] for year in interests["years"]) == person["paper_count"]
    assert person in [share["person"] for share in venue["people"][:5]]
    topic = loaded.post("/v1/topics/infer", json={"text": "Lithium dendrites"}).json()["topics"][0]["topic"]
    assert topic in [share["topic"] for share in venue["topics"]]
    assert [year["year"] for year in loaded.read(f"/v1/topics/{topic}")["years"]] == list(range(2016, 2027))


def test_importing_twice_changes_nothing(empty, example):
    content = example.read_bytes() + b'{"id": "ex-1", "title": "Another paper under a used id"}\n{broken\n'
    first = empty.load(content)
    assert (first["added"], [problem["line"] for problem in first["problems"]]) == (77, [78, 79])
    status, cursor = empty.settle(), empty.read("/v1/changes", limit=1000)["next_cursor"]
    again = empty.load(content)
    assert (again["added"], again["updated"], again["unchanged"], again["skipped"]) == (0, 0, 77, 2)
    assert (empty.settle(), empty.read("/v1/changes", cursor=cursor)) == (status, {"items": [], "next_cursor": cursor})


def test_corrections_reach_search_and_an_erasure_leaves_no_trace_on_disk(empty, example, tmp_path):
    empty.load(example.read_bytes())
    kept, merged = (person["id"] for person in empty.read("/v1/people", name="Wei Lin")["items"])
    assert empty.post("/v1/corrections", json={"kind": "merge", "person": kept, "other": merged}).status_code == 201
    redirect = empty.get(f"/v1/people/{merged}")
    assert (redirect.status_code, redirect.headers["location"]) == (301, f"/v1/people/{kept}")
    leader = empty.read("/v1/people", name="quenneville")["items"][0]["id"]
    empty.post("/v1/corrections", json={"kind": "erase", "person": leader}).raise_for_status()
    empty.settle()
    for query in "coral", "translation":
        found = [expert["person"]["id"] for expert in empty.read("/v1/experts", q=query)["items"]]
        assert (kept in found, merged in found, leader in found) == (True, False, False)
    about = [event for event in empty.read("/v1/changes", limit=1000)["items"] if event["subject"] == leader]
    assert [(event["type"], bool(event["data"])) for event in about] == [
        ("peerlode.profile.erased", True),
        ("peerlode.profile.tombstone", False),
    ]
    assert [
        path for path in tmp_path.rglob("*") if path.is_file() and b"quenneville" in path.read_bytes().lower()
    ] == []
    assert empty.load(example.read_bytes())["unchanged"] == 77


def test_a_close_call_is_listed_with_its_evidence(empty):
    common_to_rare = ["Jun Li", "Anna Meyer", "Kenji Sato", "Maria Rossi", "Pavel Novak", "Ingrid Berg", "Oriane Voss"]
    empty.load(
        {"title": f"{subject} growth", "year": 2005, "venue": subject, "authors": [name, f"Vera {subject}{n}"]}
        for n, name in enumerate(common_to_rare)
        for subject in ("Coral", "Dendrite")
    )
    doubt = empty.read("/v1/doubts")["items"][0]
    assert 0.3 < doubt["probability"] < 0.8
    assert {doubt["papers"][0]["venue"], doubt["compared_with"][0]["venue"]} == {"Coral", "Dendrite"}
    assert (doubt["shared_words"], doubt["shared_venues"]) == (["growth"], [])


def test_queries_go_on_while_a_training_runs_and_it_can_be_cancelled(empty, example):
    empty.load(example.read_bytes())
    before = empty.read("/v1/experts", q="coral")
    started = empty.post("/v1/trainings", json={"topics": 9, "max_sweeps": 100_000})
    empty.until(started.headers["location"], lambda training: training["sweeps"])
    assert empty.read("/v1/experts", q="coral") == before
    empty.post(started.headers["location"] + "/cancel").raise_for_status()
    assert empty.finish(started)["job"]["state"] == "cancelled"
    done = empty.finish(empty.post("/v1/trainings", json={"topics": 9, "max_sweeps": 20}))
    assert [(m["version"], m["topics"], m["backend"]) for m in empty.settle()["models"]] == [
        (done["version"], 9, "numba, 1 thread")
    ]


def test_an_upload_past_the_limit_is_refused_and_leaves_nothing(serve, tmp_path):
    with serve(tmp_path, max_upload_mb=1) as server:
        assert server.post("/v1/imports", content=json.dumps({"title": "x" * 1_100_000})).status_code == 413
        assert server.read("/v1/imports")["items"] == list(tmp_path.glob("**/extractor/uploads/*")) == []
