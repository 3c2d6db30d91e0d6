import pytest


@pytest.mark.parametrize(
    ("kind", "ids"),
    [
        ("people", ["pl-p2", "pl-p1", "PL-P2"]),
        ("people", ["pl-p2", "nobody", "pl-p1", "pl-p2", "pl-p999"]),
        ("papers", ["ex-3", "10.1/unknown", "pl-w1", "ex-3"]),
        ("venues", ["storage materials letters", "pl-v999", "pl-v1"]),
        ("venues", []),
    ],
)
def test_a_look_up_gives_what_each_id_would_give_alone(loaded, kind, ids):
    alone = [loaded.get(f"/v1/{kind}/{one}") for one in ids]
    assert loaded.post(f"/v1/{kind}/lookup", json={"ids": ids}).json()["items"] == [
        {"id": one, "found": answer.json(), "error": None}
        if answer.is_success
        else {"id": one, "found": None, "error": answer.json()["detail"]}
        for one, answer in zip(ids, alone, strict=True)
    ]
    assert not ids or alone[0].is_success


def test_a_merged_id_finds_its_survivor(scratch):
    kept, merged = (person["id"] for person in scratch.read("/v1/people", name="Wei Lin")["items"])
    scratch.post("/v1/corrections", json={"kind": "merge", "person": kept, "other": merged}).raise_for_status()
    (item,) = scratch.post("/v1/people/lookup", json={"ids": [merged]}).json()["items"]
    assert (item["id"], item["found"]["id"]) == (merged, kept)


def test_too_many_ids_are_refused(loaded):
    answer = loaded.post("/v1/papers/lookup", json={"ids": ["pl-w1"] * 1001}).json()
    assert (answer["status"], "1000" in answer["detail"]) == (400, True)
