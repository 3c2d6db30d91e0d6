"""Something of everything that a backup holds, and the answers that show it."""

from tests.cluster.checks import QUICK, every
from tests.wiki_mapper.encyclopedia import PAPERS, archive, dump_files

__all__ = ["QUICK", "answers_of", "furnish"]


def furnish(server):
    server.load([paper | {"venue": "Field Letters", "year": 2020} for paper in PAPERS])
    assert server.finish(server.post("/v1/wiki/loads", content=archive(dump_files())))["job"]["state"] == "done"
    person = server.read("/v1/people")["items"][0]["id"]
    server.post("/v1/corrections", json={"kind": "rename", "person": person, "name": "Noor Vance"}).raise_for_status()
    server.post("/v1/exclusions", json={"person": person, "before": 1990}).raise_for_status()


def answers_of(server):
    server.until("/v1/status", lambda status: not status["backlog"], patient=True)
    lists = "people", "papers", "venues", "corrections", "exclusions", "imports", "wiki/categories"
    found = {name: list(every(server, f"/v1/{name}")) for name in lists}
    found["changes"] = server.read("/v1/changes", limit=1000)
    found["concepts"] = server.post("/v1/concepts", json={"text": "Sparse matrices for reef whitening"}).json()
    for model in "lm", "efs":
        experts = server.read("/v1/experts", q="coral bleaching", model=model)["items"]
        found[model] = [expert["person"]["id"] for expert in experts]
    found["topics"] = len(list(every(server, "/v1/topics")))
    assert not [name for name, answer in found.items() if not answer]
    return found
