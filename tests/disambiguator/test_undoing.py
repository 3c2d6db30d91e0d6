import json


def test_undoing_imports_empties_every_service_and_the_network_fills_again(serve, tmp_path, example):
    papers = [json.loads(line) for line in example.read_text().splitlines()]

    def undo(job):
        counts = server.post(f"/v1/imports/{job}/undo").raise_for_status().json()
        assert (
            server.until(f"/v1/imports/{job}", lambda found: found["job"]["state"] != "running")["job"]["state"]
            == "done"
        )
        return counts

    def experts():
        return [expert["person"]["name"] for expert in server.read("/v1/experts", q="coral reef recovery")["items"]]

    with serve(tmp_path, max_sweeps=5, encoder="none") as server:
        first = server.load(papers)["job"]["id"]
        second = server.load([{"title": "Coral reef recovery", "authors": ["Zeno Quill"]}])["job"]["id"]
        assert "Zeno Quill" in experts()
        assert undo(second) == {"removed": 1, "restored": 0, "kept": 0}
        assert "Zeno Quill" not in experts()
        assert server.post(f"/v1/imports/{second}/undo").status_code == 409
        assert undo(first)["removed"] == len(papers)
        status = server.settle()
        assert (status["papers"], status["people"], status["venues"], experts()) == (0, 0, 0, [])
        assert server.load(papers)["added"] == len(papers)
        assert experts()
