import numpy as np
import pytest
import sqlalchemy as sa
from hypothesis import given
from hypothesis import strategies as st

from peerlode_core.database import Database, replace_all
from peerlode_core.settings import Settings
from peerlode_core.storage import set_counter
from peerlode_search import store
from peerlode_search.catalogue import Lists
from peerlode_search.reviewing import filling, tables
from peerlode_search.reviewing.affinity import BEST_PAPERS, Expertise, Texts, bag_of
from peerlode_search.reviewing.library import Library
from peerlode_search.reviewing.vault import Vault

TITLES = "Coral bleaching in marine heatwaves", "Lithium dendrites in batteries", "Neural machine translation"


def expertise(lengths, ages):
    papers = Texts.of(np.zeros((len(ages), 0)), [bag_of({"coral": 1})] * len(ages))
    return Expertise(papers, Lists.of(np.array(lengths), np.arange(len(ages))), np.array(ages))


@given(st.lists(st.lists(st.floats(0, 1, width=32), max_size=40), min_size=1, max_size=6))
def test_a_score_is_the_rank_weighted_mean_of_the_best_papers_and_one_half_as_close(people):
    flat = np.array([[value for theirs in people for value in theirs]], np.float32)
    scores = expertise(list(map(len, people)), [0] * flat.size).scores(flat)[0]
    for score, theirs in zip(scores, people, strict=True):
        best = sorted(theirs, reverse=True)[:BEST_PAPERS] or [0]
        assert score == pytest.approx(
            np.average([*best, best[-1] / 2], weights=1 / np.arange(1, len(best) + 2)), abs=1e-5
        )


def test_recent_and_sustained_work_counts_more():
    people = expertise([1, 1, 3], [20, 0, 0, 0, 0])
    old, recent, sustained = people.scores(people.similarities(Texts.of(np.zeros((1, 0)), [bag_of({"coral": 1})])))[0]
    assert old < recent < sustained


@pytest.fixture
def database(tmp_path):
    database = Database.at(tmp_path / "store.sqlite")
    database.migrate(tables.MIGRATIONS)
    write(database, dict(enumerate(TITLES, 1)))
    return database


def write(database, titles):
    with database.write() as connection:
        replace_all(connection, store.texts, [{"id": n, "title": title, "abstract": ""} for n, title in titles.items()])


def cached(database):
    with database.read() as connection:
        return connection.scalars(sa.select(tables.abstracts.c.id)).all()


def test_embeddings_find_meaning_and_never_depend_on_the_cache(database):
    library, steps = Library(Settings(), database), []

    def read(*numbers):
        return library.papers(np.array(numbers), steps.append).texts.vectors

    fresh = read(1, 2, 3, 99)
    assert (read(2, 1) == fresh[[1, 0]]).all()
    assert steps == [0]
    asked = library.asked([("Reefs dying in a warm ocean", "")], lambda terms: dict.fromkeys(terms, 1))
    assert ((asked.vectors @ fresh.T).argmax(), cached(database)) == (0, [1, 2, 3])
    write(database, {1: TITLES[2]})
    assert (read(1) == fresh[2]).all()


def test_filling_forgets_the_papers_that_have_left(database):
    library, below = Library(Settings(encoder="none"), database), 100
    library.papers(np.array([1, 2]), lambda _: None)
    with database.write() as connection:
        connection.execute(sa.delete(store.texts).where(store.texts.c.id == 2))
    while below:
        below = library.fill(below)
    assert cached(database) == [1, 3]


def test_only_an_idle_server_fills_the_cache(database, tmp_path, monkeypatch):
    with database.write() as connection:
        for name in store.INDEXED, store.SEARCHABLE, store.MODEL_POSITION:
            set_counter(connection, name, 1)
    filler = filling.Filler(Settings(), tmp_path, database)
    assert not filler.is_pending()
    monkeypatch.setattr(filling, "QUIET_SECONDS", 0)
    ticket = (elsewhere := Vault(database, 1)).create(0)
    assert not filler.is_pending()
    elsewhere.cancel(ticket)
    try:
        while filler.is_pending():
            filler.step()
    finally:
        filler.worker.close()
    assert cached(database) == [1, 2, 3]
