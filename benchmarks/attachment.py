"""How often a page joins the right namesake:  python -m benchmarks.attachment DATA

No set links real homepages to labelled namesakes, so the pages are generated, from real people: each labelled person
of a names set gets a page with their name, the affiliation on their latest paper, and a few of their real titles.
The network is built by the product's own disambiguation, from the papers of only four fifths of those people, and
without a fifth of their papers. So some pages are of strangers, and some list papers that the network lacks.

A page is attached rightly if its author wrote most of the labelled papers of the person whom it joined,
and "mixed" if they wrote only some: then the network holds two people as one. A page spells titles and affiliations
as the papers do, which real pages do not always.
"""

import gzip
import random
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import orjson

from peerlode_core import events, ids
from peerlode_core.contact import separate
from peerlode_core.database import Database
from peerlode_core.settings import Settings
from peerlode_core.storage import service_metadata
from peerlode_core.stubs.common.v1.common_pb2 import Record
from peerlode_core.stubs.disambiguator.v1.facts_pb2 import Fact, ReadPage, SubmitPageRequest
from peerlode_core.stubs.events.v1.internal_pb2 import ExtractedPaper, PapersExtracted
from peerlode_disambiguator import tables
from peerlode_disambiguator.consumer import Consumer
from peerlode_disambiguator.facts import attaching
from peerlode_disambiguator.identity.scorer import Scorer
from peerlode_disambiguator.servicer import Network

PAGES = 500
LEFT_OUT = 0.2
KINDS = {"affiliation and up to 5 titles": (True, 5), "1 title": (False, 1), "affiliation alone": (True, 0)}


def lines(path: Path) -> list[dict]:
    with gzip.open(path) as file:
        return list(map(orjson.loads, file))


def build(folder: Path, papers: list[dict]) -> tuple[Database, dict]:
    """The network, and who each paper's authors are in it."""
    inbox, database = Database.at(folder / "in.sqlite"), Database.at(folder / "network.sqlite")
    service_metadata().create_all(inbox.engine)
    tables.metadata.create_all(database.engine)
    found = [ExtractedPaper(source="native", key=paper["id"], record=Record(**paper)) for paper in papers]
    with inbox.write() as connection:
        events.publish(connection, PapersExtracted(import_id="pl-i1", papers=found, last=True, drained=True))
    log = events.OutboxLog(inbox, PapersExtracted)
    writer, reader = Consumer(Settings(), database, log), Network(Settings(), folder, database, log)
    while reader.background.backlog("").pending:
        writer.step()
    parts = reader.ExportAuthorships(None, None)
    rows = (row for part in parts for row in zip(part.papers, part.positions, part.people, strict=True))
    return database, {(paper, position): ids.PERSON.parse(person) for paper, position, person in rows}


def page_of(own: list[tuple[dict, int]], with_place: bool, titles: int, chance: random.Random) -> ReadPage:
    authors = [paper["authors"][position] for paper, position in sorted(own, key=lambda one: one[0].get("year") or 0)]
    name = max((author["name"] for author in authors), key=len)
    places = [separate(author["affiliation"])[0] for author in authors if with_place and author.get("affiliation")]
    listed = [
        f"{', '.join(author['name'] for author in paper['authors'])}. {paper['title']}, {paper.get('year')}"
        for paper, _ in chance.sample(own, min(titles, len(own)))
    ]
    facts = [Fact(field="affiliation", value=place) for place in places[-1:]]
    return ReadPage(name=name, digest="page", found_by="search", facts=facts, text="\n".join([name, *listed]))


def measure(data: Path, name: str) -> None:
    chance, folder = random.Random(0), data / "names" / name
    papers = {paper["id"]: paper for paper in lines(folder / "papers.jsonl.gz")}
    written = defaultdict(list)
    for row in lines(folder / "identities.jsonl.gz"):
        written[row["block"], row["person"]].append((papers[row["paper"]], row["position"]))
    strangers = {person for person in written if chance.random() < LEFT_OUT}
    dropped = {paper["id"] for person in strangers for paper, _ in written[person]}
    kept = [paper for key, paper in papers.items() if key not in dropped and chance.random() > LEFT_OUT]
    with tempfile.TemporaryDirectory() as scratch:
        database, authors = build(Path(scratch), kept)
        shares = defaultdict(Counter)
        for person, own in written.items():
            for paper, position in own:
                shares[authors.get((paper["id"], position))][person] += 1
        present = {person for number, counts in shares.items() if number for person in counts}
        sample, commonness = chance.sample(sorted(written), min(PAGES, len(written))), Scorer.load(None).commonness
        print(f"{name}: {len(sample)} pages, {len(present.intersection(sample))} of people in the network")
        for kind, shape in KINDS.items():
            known, unknown = Counter(), Counter()
            for person in sample:
                with database.write() as connection:
                    request = SubmitPageRequest(page=page_of(written[person], *shape, chance))
                    taken, _ = attaching.submit(connection, request, commonness)
                    connection.execute(attaching.pages.delete())
                counts = shares[taken.person]
                is_right = counts[person] and counts[person] == max(counts.values())
                verdict = "right" if is_right else "mixed" if counts[person] else "wrong"
                verdict = verdict if taken.person else "not attached"
                (known if person in present else unknown)[verdict] += 1
            precision = known["right"] / max(known["right"] + known["mixed"] + known["wrong"] + unknown["wrong"], 1)
            print(f"  {kind}: precision {precision:.3f}; in the network {dict(known)}; strangers {dict(unknown)}")


if __name__ == "__main__":
    for chosen in sys.argv[2:] or ["arnetminer", "pubmed"]:
        measure(Path(sys.argv[1]), chosen)
