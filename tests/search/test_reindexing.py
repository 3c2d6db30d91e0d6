import json
import shutil

from benchmarks.command import output_of

LIGHT = {"encoder": "none", "max_sweeps": 5}


def experts(server):
    return [hit["person"] for hit in server.read("/v1/experts", q="coral bleaching")["items"]]


def test_the_index_is_replaced_on_request_when_it_is_lost_and_after_an_erasure(serve, tmp_path, example):
    def indexes():
        return set(tmp_path.glob("search/index*"))

    with serve(tmp_path, **LIGHT) as server:
        server.load(example.read_bytes())
        before, first, papers = experts(server), indexes(), server.read("/v1/status")["papers"]
        job = server.post("/v1/reindexings").headers["location"]
        while (rebuild := server.read(job))["job"]["state"] != "done":
            assert experts(server) == before
        assert (rebuild["papers"], experts(server), len(indexes() - first), len(indexes())) == (papers, before, 1, 1)
        shutil.rmtree(*indexes())
        server.until("/v1/reindexings", lambda jobs: len(jobs["items"]) == 2)
        server.settle()
        assert experts(server) == before
        second = indexes()
        server.post("/v1/corrections", json={"kind": "erase", "person": before[0]["id"]}).raise_for_status()
        server.settle()
        assert (indexes() & second, before[0] in experts(server)) == (set(), False)
        assert [job["reason"] for job in server.read("/v1/reindexings")["items"]] == ["erasure", "lost", "asked"]
    assert json.loads(output_of(tmp_path, "reindex", "--format", "json", **LIGHT))["papers"] == papers
