import csv
import io
import shutil

import pytest

from benchmarks.command import run
from peerlode import embedded
from peerlode_core.settings import Settings
from peerlode_core.stubs.wiki_mapper.v1 import wiki_mapper_pb2 as pb
from tests.wiki_mapper.encyclopedia import PAPERS, archive, dump_files, table_files

OPTIONS = {"encoder": "none", "max_sweeps": 1, "wikipedia_url": "unset"}  # no fetch can leave this machine
PROPOSAL = "Sparse matrices for reef whitening"


def concepts(server, text):
    return {
        c["name"]: c["url"] for c in server.post("/v1/concepts", json={"text": text}).raise_for_status().json()["items"]
    }


def load(server, files):
    return server.finish(server.post("/v1/wiki/loads", content=archive(files)))


def names(experts):
    return [expert["person"]["name"].split()[0] for expert in experts]


def test_a_graph_is_loaded_used_kept_current_and_kept_through_failures_and_a_restore(serve, tmp_path):
    with serve(tmp_path / "data", **OPTIONS) as server:
        assert server.post("/v1/wiki/fetches", json={}).status_code == 409
        server.load(PAPERS)
        _without_a_graph(server)
        done = load(server, dump_files())
        assert (done["job"]["state"], done["graph"]["source"], done["graph"]["mapped_papers"]) == ("done", "dumps", 10)
        _with_a_graph(server)
        _by_command(tmp_path, str(server.base_url))
        _through_failures(server)
        _through_changes(server)
    shutil.rmtree(tmp_path / "data/wiki_mapper/graphs")  # a replica, or a backup, has only the database
    with embedded.services(Settings(data=tmp_path / "data", **OPTIONS)) as clients:
        scored = clients.wiki.ScorePeople(pb.ScorePeopleRequest(text="reef whitening", limit=2, explain_to=1))
        ((person, evidence),) = scored.evidence.items()
        assert (person, sum(evidence.shares)) == (scored.people[0], pytest.approx(1))
        assert evidence.concepts[0].url.startswith("https://en.wikipedia.org/wiki/")
        papers = clients.wiki.ScorePapers(pb.ScorePapersRequest(text="reef whitening", limit=4))
        assert evidence.papers[0] in papers.papers
        assert list(papers.scores) == sorted(papers.scores, reverse=True)
    assert not list((tmp_path / "data/wiki_mapper/uploads").iterdir())


def _without_a_graph(server):
    assert concepts(server, PROPOSAL) == {"sparse matrices": None, "reef whitening": None}
    assert "peerlode wiki load" in server.read("/v1/status")["wikipedia_advice"]
    assert "peerlode wiki load" in server.get("/v1/wiki/categories").json()["detail"]
    assert server.post("/v1/concepts", json={"text": " "}).status_code == 400
    assert server.post("/v1/fields", json={"text": "reef " * 30_000}).status_code == 413


def _with_a_graph(server):
    assert concepts(server, PROPOSAL)["Coral bleaching"] == "https://en.wikipedia.org/wiki/Coral_bleaching"
    assert server.read("/v1/status")["wikipedia"]["redirects"] == 3
    assert server.read("/v1/people/ravi/concepts")["items"][0]["name"] == "Sparse matrix"
    assert "Kernel (operating system)" in [c["name"] for c in server.read("/v1/papers/a0/concepts")["items"]]
    assert server.get("/v1/people/nobody/concepts").status_code == 404
    assert names(server.read("/v1/experts", q="hardware drivers", model="efs")["items"]) == ["Anouk"]

    fields = server.post("/v1/fields", json={"text": PROPOSAL, "experts": 1, "pool": ["ravi", "petra"]}).json()[
        "fields"
    ]
    assert {f["concept"]["name"]: names(f["experts"]) for f in fields} == {
        "Sparse matrix": ["Ravi"],
        "Coral bleaching": ["Petra"],
    }

    category = server.read("/v1/wiki/categories/category:marine_ecology")
    assert [(entry["name"], entry["papers"]) for entry in category["children"]] == [("Coral reefs", 4)]
    assert [entry["name"] for entry in category["pages"]] == ["Kelp forest"]
    first = server.read("/v1/wiki/categories/Marine ecology/experts", limit=1)
    rest = server.read("/v1/wiki/categories/Marine ecology/experts", cursor=first["next_cursor"])
    assert (names(first["items"]), sorted(names(rest["items"]))) == (["Petra"], ["Ilse", "Tomo"])
    assert server.read("/v1/wiki/categories")["items"][0]["name"] == "Coral reefs"
    assert server.get("/v1/wiki/categories/Nothing").status_code == 404


def _by_command(folder, url):
    def rows(*arguments):
        result = run(folder, *arguments, "--format", "csv", server=url)
        assert result.returncode == 0, result.stderr
        return list(csv.DictReader(io.StringIO(result.stdout)))

    (folder / "tables").mkdir()
    for name, content in (table_files() | {"README.txt": b"not a table"}).items():
        (folder / "tables" / name).write_bytes(content)
    assert rows("wiki", "load", folder / "tables")[0]["source"] == "tables"
    assert rows("concepts", "--person", "ilse")[0]["name"] == "Coral bleaching"
    assert {row["source_id"] for row in rows("wiki", "category", "coral", "reefs")} == {"ilse", "tomo"}
    (folder / "pool.txt").write_text("ravi\n")
    found = rows("fields", PROPOSAL, "--pool", folder / "pool.txt")
    assert {row["field"]: row["source_id"] for row in found} == {"Sparse matrix": "ravi", "Coral bleaching": ""}


def _through_failures(server):
    before, name = server.read("/v1/status"), "enwiki-20260101-linktarget.sql.gz"
    failed = load(server, dump_files() | {name: dump_files()[name][:-20]})["job"]
    assert (failed["state"], failed["error"].split()[0]) == ("failed", name)
    assert "tar archive" in server.finish(server.post("/v1/wiki/loads", content=b"no archive"))["job"]["error"]
    assert "--replace" in server.post("/v1/wiki/fetches", json={}).json()["detail"]
    assert server.settle()["wikipedia"] == before["wikipedia"]
    assert "Coral bleaching" in concepts(server, PROPOSAL)
    assert [job["job"]["state"] for job in server.read("/v1/wiki/jobs")["items"]] == [
        "failed",
        "failed",
        "done",
        "done",
    ]


def _through_changes(server):
    server.load([PAPERS[-1] | {"title": "Recurrent neural networks"}])
    assert names(server.read("/v1/wiki/categories/Machine learning/experts")["items"]) == ["Ravi"]
    assert "Gaussian elimination" not in [c["name"] for c in server.read("/v1/people/ravi/concepts")["items"]]
