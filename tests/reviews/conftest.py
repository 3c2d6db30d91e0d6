"""A small network in which every tie is deliberate. Its people are made up."""

from functools import partial

import pytest

from tests.conftest import Server

PLACES = {
    "ada": "University of Tarnmouth",
    "bram": "Dept. of Biology, Tarnmouth Univ., Tarnmouth, UK",
    "cleo": "Keld Valley Polytechnic",
    "dov": "Marlow Bay University",
    "edda": "Northgate Institute of Technology",
    "finn": "Port Arlen Marine Institute",
    "gita": "Selwick University",
    "hugo": "Brisa School of Public Health",
    "ines": "",
    "jory": "Orrery College",
    "lin1": "Wexcombe University",
    "lin2": "Yarrow University",
}
NAMES = {
    "ada": "Ada Quenneville",
    "bram": "Bram Solvane",
    "cleo": "Cleo Thorsby",
    "dov": "Dov Halloway",
    "edda": "Edda Stavenow",
    "finn": "Finn Belkadi",
    "gita": "Gita Terrazo",
    "hugo": "Hugo Achterberg",
    "ines": "Ines Pellegrin",
    "jory": "Jory Brandvold",
    "lin1": "Wei Lin",
    "lin2": "Wei Lin",
}
PAPERS = [
    ("Coral reef surveys by divers", 2000, ["edda"]),
    ("Coral larvae in lagoons", 2008, ["ada", "edda"]),
    ("Coral larvae on atolls", 2010, ["ada", "edda"]),
    ("Coral bleaching and ocean warming", 2024, ["cleo", "ada"]),
    ("Coral recovery after storms", 2021, ["dov", "ada"]),
    ("Coral symbionts under heat", 2025, ["bram"]),
    ("Coral bleaching in marine heatwaves", 2025, ["finn"]),
    ("Reef fish and coral bleaching", 2025, ["finn"]),
    ("Coral disease mapping", 2025, ["ines"]),
    ("Coral growth rings", 2025, ["lin1"]),
    ("Lithium dendrites in solid electrolytes", 2025, ["lin2", "jory"]),
    ("Malaria transmission in rural clinics", 2025, ["hugo"]),
    ("Machine translation of spoken dialects", 2012, ["gita"]),
    ("Battery ageing in grid storage", 2025, ["gita"]),
]


def author(key, year):
    place = "University of Tarnmouth" if (key, year) == ("gita", 2012) else PLACES[key]
    contact = {"finn": {"orcid": "0000-0002-1825-0097"}, "hugo": {"email": "hugo@brisa.example"}}.get(key, {})
    return {"id": key, "name": NAMES[key], "affiliation": place, **contact}


class Network(Server):
    def start(self, task, manuscripts, pool=(), **options):
        members = [{"id": member} if isinstance(member, str) else member for member in pool]
        return self.post("/v1/reviews", json={"task": task, "manuscripts": manuscripts, "pool": members, **options})

    def job(self, *call, **options):
        return self.finish(self.start(*call, **options))["job"]

    def result(self, *call, **options):
        job = self.job(*call, **options)
        assert job["state"] == "done", job
        return self.read(f"/v1/reviews/{job['id']}/result", limit=1000)

    def verdicts(self, manuscript, pool=tuple(NAMES), others=(), **options):
        """Each member's verdict, with the rules that gave it."""
        result = self.result("reviewers", [manuscript, *others], pool, with_conflicts=True, limit=50, **options)
        return {
            match["reviewer"]["source_id"]: (match["verdict"], *dict.fromkeys(r["rule"] for r in match["reasons"]))
            for match in result["items"][0]["matches"]
        }


@pytest.fixture(scope="session")
def client():
    return partial(Network, trust_env=False, timeout=120)


@pytest.fixture(scope="session")
def network(tmp_path_factory, client, serve):
    """Without an encoder, which changes scores and no rule."""
    papers = [
        {"id": f"w{number}", "title": title, "year": year, "authors": [author(key, year) for key in team]}
        for number, (title, year, team) in enumerate(PAPERS)
    ]
    folder = tmp_path_factory.mktemp("reviews")
    with (
        serve(folder, encoder="none", max_sweeps=5) as plain,
        client(base_url=plain.base_url, headers=plain.headers) as server,
    ):
        erasable = {"title": "Tide tables", "authors": [{"id": "zed", "name": "Zed Marrowby"}]}
        assert server.load([*papers, erasable])["job"]["state"] == "done"
        server.folder = folder
        yield server
