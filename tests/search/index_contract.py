"""What either paper index must do. `test_index.py` runs this on tantivy, and the cluster's tests on Elasticsearch."""

import random

import numpy as np
import pytest
import sqlalchemy as sa

from peerlode_core import events
from peerlode_core.errors import UnavailableError
from peerlode_core.settings import Settings
from peerlode_core.storage import counter
from peerlode_core.stubs.events.v1.internal_pb2 import NetworkChanged, NetworkPaper
from peerlode_core.text import terms
from peerlode_search import reindexing, store
from peerlode_search.consumer import Consumer
from peerlode_search.filters import Filter
from peerlode_search.library import Library
from peerlode_search.query import Query
from peerlode_search.ranking import Weights

PAPERS = [
    {"id": 1, "title": "Coral reef recovery", "abstract": "Coral grows back.", "year": 2019, "authors": [11, 12]},
    {"id": 2, "title": "Recovery of reef fish", "abstract": "Fish follow coral.", "year": 2021, "authors": [12]},
    {"id": 3, "title": "Steel bridges", "abstract": "Rust and its recovery.", "venue": 7, "authors": [13]},
    {"id": 4, "title": "Cats and kittens", "year": 2021, "venue": 7, "authors": [14]},
]


class Bench:
    """Search's writer and one serving library, on a log of their own."""

    def __init__(self, settings, folder, database):
        self.settings, self.folder, self.database = settings, folder, database
        self.log = events.OutboxLog(database, NetworkChanged)
        self.restart()

    def restart(self, **changes):
        self.settings = self.settings.model_copy(update=changes)
        self.consumer = Consumer(self.settings, self.folder, self.database, self.log)
        self.library = Library(self.settings, self.folder, self.database)

    def publish(self, *papers):
        with self.database.write() as connection:
            events.publish(connection, NetworkChanged(papers=[NetworkPaper(**paper) for paper in papers]))

    def send(self, *papers):
        self.publish(*papers)
        self.settle()

    def settle(self):
        while True:
            self.consumer.step()
            with self.database.read() as connection:
                is_behind = counter(connection, store.SEARCHABLE) < self.log.last()
                is_busy = store.reindexings.waiting(connection) or store.titles_wait(connection, self.settings.encoder)
            if not is_behind and not is_busy:
                return

    def reindex(self):
        with self.database.write() as connection:
            reindexing.request(connection, reindexing.ASKED)

    def jobs(self):
        with self.database.read() as connection:
            return connection.execute(sa.select(*store.reindexings.table.c["reason", "state"]).order_by("id")).all()

    def found(self, text, required=(), limit=100, **admitted):
        edition, query = self.library.edition(), Query(text, terms(text), required=list(map(terms, required)))
        return edition.catalogue.ids[edition.search(query, Filter(**admitted), limit).rows].tolist()

    def meant(self, text, **admitted):
        edition = self.library.edition()
        matches = self.library.match(edition, Query(text, []), Filter(**admitted), Weights())
        return edition.catalogue.ids[matches.best(9).rows].tolist()


class Contract:
    """A subclass has the fixtures `database`, `options` (settings) and `stored` (the indexes that exist, by name),
    and `lose`, which deletes them."""

    @pytest.fixture
    def bench(self, database, options, tmp_path, monkeypatch):
        monkeypatch.setattr(reindexing, "LINGER_SECONDS", 0)
        monkeypatch.setattr(reindexing, "PAPERS_A_STEP", 2)
        database.migrate(store.MIGRATIONS)
        bench = Bench(Settings(encoder="none", **options), tmp_path, database)
        assert bench.found("coral") == []
        bench.send(*PAPERS)
        return bench

    def test_papers_are_ranked_and_filtered(self, bench):
        assert bench.found("coral") == [1, 2]
        assert bench.found("coral", limit=1) == [1]
        assert bench.found("recovery", required=["reef recovery"]) == [1]
        assert bench.found("recovery", years=(2020, 2030)) == [2]
        assert bench.found("recovery", venues=(7, 8)) == [3]
        assert bench.found("recovery", people=(11, 13)) == [1, 3]
        assert bench.found("recovery", people=()) == bench.found("xyzzy") == bench.found("") == []

    def test_scores_are_bm25(self, bench):
        edition, lengths = bench.library.edition(), {"text": (6, 18 / 4), "title": (3, 10 / 4)}

        def bm25(field, uses, papers):
            length, mean = lengths[field]
            return (
                np.log(1 + (4.5 - papers) / (papers + 0.5)) * uses * 2.2 / (uses + 1.2 * (0.25 + 0.75 * length / mean))
            )

        best = edition.search(Query("", ["coral"]), Filter(), 1).scores[0]
        assert best == pytest.approx(bm25("text", 2, 2) + 0.5 * bm25("title", 1, 1), rel=1e-4)

    def test_counts_are_of_the_papers_that_are_there_now(self, bench):
        phrases = list(map(terms, ["recovery", "reef recovery", "recovery coral", "xyzzy", "steel", ""]))
        assert bench.library.edition().counts(phrases) == [3, 1, 0, 0, 1, 0]
        bench.send(PAPERS[0] | {"year": 2018}, PAPERS[2] | {"title": "Iron bridges"}, {"id": 2, "removed": True})
        assert bench.library.edition().counts(phrases) == [2, 1, 0, 0, 0, 0]
        assert (bench.found("steel"), bench.found("iron"), bench.found("fish")) == ([], [3], [])

    def test_any_term_is_only_text(self, bench):
        bench.send({"id": 5, "title": "C++ C# 机器翻译 Ångström"})
        assert [bench.found(text) for text in ("c++", "C#", "机器翻译", "angstrom", "c")] == [[5]] * 4 + [[]]

    def test_titles_are_found_by_meaning_through_changes_and_rebuilds(self, bench):
        bench.restart(encoder=Settings.model_fields["encoder"].default)
        assert bench.meant("feline pets") == []
        bench.settle()
        assert (bench.meant("feline pets"), bench.meant("feline pets", people=(13,))) == ([4], [])
        bench.send(PAPERS[3] | {"authors": [13]})
        assert bench.meant("feline pets", people=(13,)) == [4]
        bench.reindex()
        bench.settle()
        assert bench.meant("feline pets", years=(2021, 2021)) == [4]
        bench.send(PAPERS[3] | {"title": "Tax law", "authors": [13]})
        assert bench.meant("feline pets") == []

    @pytest.mark.parametrize("seed", range(2))
    def test_a_rebuild_answers_throughout_and_loses_no_change(self, bench, stored, seed):
        draw, words, titles = random.Random(seed), ["alpha", "beta"], {}
        bench.send(*({"id": number, "title": titles.setdefault(number, "alpha")} for number in range(5, 11)))
        [before] = stored()
        bench.reindex()
        while bench.jobs() != [("asked", "done")]:
            bench.consumer.step()
            if (number := draw.randrange(5, 13)) % 4 or number not in titles:
                titles[number] = draw.choice(words)
                bench.publish({"id": number, "title": titles[number]})
            else:
                bench.publish({"id": number, "removed": bool(titles.pop(number))})
            if draw.random() < 0.3:
                bench.restart()
            for _ in range(2):  # the change, and then its position
                bench.consumer.step()
            assert {number: word for word in words for number in bench.found(word)} == titles
        assert len(stored()) == 1
        assert before not in stored()

    def test_a_cancelled_rebuild_leaves_nothing_behind(self, bench, stored):
        before = stored()
        bench.reindex()
        bench.consumer.step()
        with bench.database.write() as connection:
            store.reindexings.cancel(connection, "pl-n1")
        assert len(stored()) == 2
        bench.settle()
        assert (stored(), bench.jobs(), bench.found("steel")) == (before, [("asked", "cancelled")], [3])

    def test_a_lost_index_is_rebuilt_from_the_tables(self, bench, lose):
        lose()
        bench.restart()
        with pytest.raises(UnavailableError, match="being rebuilt"):
            bench.found("coral")
        bench.publish({"id": 5, "title": "Coral coral"})
        for _ in range(2):
            bench.consumer.step()
        lose()  # the half-built one too
        bench.settle()
        assert (bench.found("coral"), bench.jobs()) == ([5, 1, 2], [("lost", "done")])

    def test_an_erasure_replaces_the_index_and_a_merge_does_not(self, bench, stored):
        before = stored()
        bench.send(PAPERS[2] | {"authors": [12]})
        assert (stored(), bench.jobs()) == (before, [])
        bench.send(PAPERS[0] | {"authors": [12]})
        assert (stored() & before, bench.jobs()) == (set(), [("erasure", "done")])
        assert (bench.found("coral", people=(11,)), bench.found("coral")) == ([], [1, 2])

    def test_a_serving_process_notices_tables_that_were_emptied_and_filled_to_the_same_position(self, bench, stored):
        assert bench.found("coral") == [1, 2]
        with bench.database.write() as connection:
            for table in store.metadata.sorted_tables:
                connection.execute(sa.delete(table))
        bench.send({"id": 1, "title": "Tax law"}, {"id": 9, "title": "Coral"})
        assert (bench.found("coral"), bench.found("tax"), len(stored())) == ([9], [1], 1)
