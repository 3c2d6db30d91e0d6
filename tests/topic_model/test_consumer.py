import numpy as np
import pytest

from peerlode_core import events
from peerlode_core.database import Database
from peerlode_core.settings import Settings
from peerlode_core.storage import blob
from peerlode_core.stubs.events.v1.internal_pb2 import NetworkChanged, NetworkPaper
from peerlode_core.text import terms
from peerlode_core.topics import TopicModel
from peerlode_disambiguator import tables
from peerlode_topic_model import consumer, fitting, store

SUBJECTS = [
    "coral reefs lagoon bleaching larvae atoll",
    "lithium batteries cathode anode electrolyte dendrites",
    "malaria vaccines mosquito clinics outbreak cohort",
    "parsing grammar syntax treebank tagging BERT",
]


def papers(numbers, length=10):
    """Paper n is on subject n % 4, by person and at venue 1 + n % 4."""
    for n in numbers:
        words = np.random.default_rng(n).choice(SUBJECTS[n % 4].split(), length)
        text = {"title": " ".join(words[:4]).title(), "abstract": f"In this paper we propose {' '.join(words[4:])}."}
        yield NetworkPaper(id=n, year=2000 + n % 7, venue=1 + n % 4, authors=[1 + n % 4], **text)


class Trainer:
    def __init__(self, folder, **settings):
        folder.mkdir(exist_ok=True)
        self.network, self.database = Database.at(folder / "network.sqlite"), Database.at(folder / "topics.sqlite")
        self.network.migrate(tables.MIGRATIONS)
        self.database.migrate(store.MIGRATIONS)
        self.log = events.OutboxLog(self.network, NetworkChanged)
        self.consumer = consumer.Consumer(
            Settings(**{"topics": 4, "max_sweeps": 100} | settings), self.database, self.log
        )

    def send(self, changed, unfinished=False):
        with self.network.write() as connection:
            events.publish(connection, NetworkChanged(papers=changed, unfinished=unfinished))
        self.consumer.step()
        return self

    def ask(self, kind="act1", **options):
        with self.database.write() as connection:
            store.trainings.create(connection, **{"kind": kind, "seed": 0, "max_sweeps": 100} | options)
        return self

    def model(self, kind="act1"):
        while True:
            with self.database.read() as connection:
                if not (store.trainings.waiting(connection) or store.stale_kind(connection)):
                    return TopicModel.from_bytes(blob(connection, store.model_blob(kind)))
            self.consumer.step()

    def jobs(self):
        with self.database.read() as connection:
            return connection.execute(store.trainings.table.select()).all()


def topic_of(model, subject):
    return model.infer(terms(SUBJECTS[subject])).argmax()


def interest(model, person):
    return model.theta(model.people, np.array([person])).argmax()


@pytest.mark.parametrize("kind", store.KINDS)
def test_every_model_finds_subjects_and_folds_in_new_papers_and_people(tmp_path, kind):
    trainer = Trainer(tmp_path).send(papers(range(1, 81))).ask(kind)
    first = trainer.model(kind)
    assert [interest(first, 1 + subject) for subject in range(4)] == [topic_of(first, subject) for subject in range(4)]
    assert len({topic_of(first, subject) for subject in range(4)}) == 4
    trained = len(trainer.jobs())
    second = trainer.send([NetworkPaper(id=99, title=SUBJECTS[2] + " bednets", authors=[50])]).model(kind)
    assert (interest(second, 50), second.labels) == (topic_of(first, 2), first.labels)
    assert second.version > first.version
    assert len(trainer.jobs()) == trained


def test_a_merge_moves_the_counts_without_sampling(tmp_path):
    trainer = Trainer(tmp_path).send(papers(range(1, 41)))
    before, moved = trainer.model(), [paper for paper in papers(range(1, 41)) if paper.authors == [2]]
    for paper in moved:
        paper.authors[0] = 1
    after = trainer.send(moved).model()
    assert after.people.ids.tolist() == [1, 3, 4]
    assert (after.people.rows(np.array([1]), 4) == before.people.rows(np.array([1, 2]), 4).sum(0)).all()


def test_enough_change_starts_a_retraining_that_keeps_topic_ids(tmp_path):
    trainer = Trainer(tmp_path).send(papers(range(1, 81)))
    models = [trainer.model(), trainer.send(papers(range(81, 161))).model(), trainer.ask(seed=5).model()]
    assert [job.automatic for job in trainer.jobs()] == [True, True, False]
    assert len({tuple(topic_of(model, subject) for subject in range(4)) for model in models}) == 1


def test_a_change_that_comes_in_parts_is_trained_on_once(tmp_path):
    trainer = Trainer(tmp_path).send(papers(range(1, 41)), unfinished=True)
    trainer.consumer.step()
    assert not trainer.jobs()
    model = trainer.send(papers(range(41, 81)), unfinished=True).send([]).model()
    assert (len(trainer.jobs()), len(model.papers.ids), model.network_position) == (1, 80, 3)


def test_the_size_of_the_parts_that_are_worked_on_changes_nothing(tmp_path, monkeypatch):
    def folded(name):
        trainer = Trainer(tmp_path / name, max_sweeps=10).send(papers(range(1, 401), 60))
        trainer.model()
        return trainer.send([*papers([7, 401], 5), NetworkPaper(id=8), NetworkPaper(id=9, removed=True)]).model()

    expected = folded("whole")
    monkeypatch.setattr("peerlode_topic_model.sampling.corpus._LISTS_A_PART", 7)
    monkeypatch.setattr("peerlode_topic_model.versions._TOKENS_AT_ONCE", 500)
    found = folded("parts")
    assert all(map(np.array_equal, (*found.papers, *found.people), (*expected.papers, *expected.people)))
    lengths = expected.papers.rows(np.array([6, 7, 8, 9, 401]), 4).sum(1)
    assert lengths.tolist() == [60, 5, 0, 0, 5]


def test_words_are_shown_as_written_and_boilerplate_is_left_out(tmp_path):
    model = Trainer(tmp_path).send(papers(range(1, 81))).model()
    assert sorted(model.spellings) == sorted(" ".join(SUBJECTS).split())
    assert set(model.labels[topic_of(model, 1)].replace(",", "").split()) <= set(SUBJECTS[1].split())


def test_papers_without_words_authors_or_venue_still_give_a_model(tmp_path):
    model = (
        Trainer(tmp_path).send([NetworkPaper(id=1, title="On the"), NetworkPaper(id=2, title="?", authors=[1])]).model()
    )
    assert (model.network_position, model.stems) == (1, [])
    assert not model.infer(["coral"]).any()


@pytest.mark.parametrize("kind", ["act1", "act3"])
def test_a_killed_training_resumes_to_the_same_model_and_stops_early(tmp_path, monkeypatch, kind):
    whole, broken = (
        Trainer(tmp_path / name).send(papers(range(1, 401), 60)).ask(kind, max_sweeps=500) for name in "ab"
    )
    expected, run, starts = whole.model(kind), fitting.Training.run, []

    def run_until_killed(self):
        starts.append(self.progress.sweeps)
        for progress in run(self):
            if progress.sweeps == 120 and len(starts) == 1:
                raise KeyboardInterrupt
            yield progress

    monkeypatch.setattr(consumer, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(fitting.Training, "run", run_until_killed)
    with pytest.raises(KeyboardInterrupt):
        broken.model(kind)
    assert all(map(np.array_equal, broken.model(kind).papers, expected.papers))
    assert starts[:2] == [0, 110]
    assert broken.jobs()[0].sweeps < 500
    assert broken.jobs()[0].perplexity == pytest.approx(6, abs=0.5)  # each paper draws from six words


def test_a_cancelled_first_training_still_leaves_the_network_searchable(tmp_path):
    trainer = Trainer(tmp_path).send(papers(range(1, 41))).ask(automatic=True, cancelling=True)
    assert trainer.model().network_position == 1
    assert [job.state for job in trainer.jobs()] == ["cancelled"]
