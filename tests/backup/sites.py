"""A data folder whose network is written in this process, and a history to put it through."""

import io
import itertools
import random
import shutil
from contextlib import ExitStack, suppress

from peerlode import databases
from peerlode.backup import restoring, saving
from peerlode_core.cloudevents import as_json, cloud_event
from peerlode_core.errors import PeerlodeError
from peerlode_core.events import OutboxLog
from peerlode_core.settings import Settings
from peerlode_core.stubs.events.v1.internal_pb2 import PapersExtracted
from peerlode_disambiguator.consumer import Consumer
from peerlode_disambiguator.servicer import Network
from tests.cluster.profile_topic import profiles_in
from tests.disambiguator.conftest import Disambiguator, _paper


class Site(Disambiguator):
    def __init__(self, folder, **settings):
        self.settings, self._opened = Settings(data=folder, **settings), ExitStack()
        self._imports, self._cursor = itertools.count(1), ""
        self._open()

    def _open(self):
        self.inbox, self.database = (
            self._opened.enter_context(databases.in_folder(self.settings, name))
            for name in ("extractor", "disambiguator")
        )
        log = OutboxLog(self.inbox, PapersExtracted)
        self.writer = Consumer(self.settings, self.database, log)
        self.reader = Network(self.settings, self.settings.data, self.database, log)

    def close(self):
        self._opened.close()

    def backup(self):
        saving.save(self.settings, file := io.BytesIO())
        return file.getvalue()

    def restore(self, backup, is_lost=False, replaces=True):
        self.close()
        if is_lost:
            shutil.rmtree(self.settings.data)
        try:
            return restoring.restore(self.settings, io.BytesIO(backup), replaces)
        finally:
            self._open()

    def profiles(self):
        return profiles_in(self.database)

    def profile(self, person):
        return as_json(self.person(person).profile)


class Follower:
    """Reads the change feed with one cursor, and holds it to its promises."""

    def __init__(self, site):
        self._site, self.events = site, {}

    def profiles(self):
        for event in map(cloud_event, self._site.news()):
            if earlier := self.events.get(event["subject"]):
                assert version_of(event) > version_of(earlier) or state_of(event) == state_of(earlier)
                assert version_of(event) >= version_of(earlier)
            self.events[event["subject"]] = event
        return {person: profile for person, event in self.events.items() if (profile := state_of(event)[0])}


def version_of(event):
    return int(event["id"].rpartition(".")[2])


def state_of(event):
    return (event["data"] or {}).get("profile"), (event["data"] or {}).get("merged_into")


class History:
    """Random imports and corrections, in a network where a name is borne by three people."""

    def __init__(self, site, seed):
        self._site, self._random, self._numbers = site, random.Random(seed), itertools.count(1)
        self._corrections, self.erased = [], set()
        site.add(*(_paper(f"{field}{next(self._numbers)}") for field in "rrrbbbmm"))

    def go_on(self, steps, kinds=("add", "merge", "split", "undo", "erase")):
        for _ in range(steps):
            with suppress(PeerlodeError):
                self._take(self._random.choice(kinds))

    def _take(self, kind):
        site, authorships = self._site, self._site.authorships()
        firsts = sorted(place for place in authorships if not place[1])
        if kind == "add" or len(firsts) < 2:
            name = self._random.choice(["Wei Wang", "Odile Farrant", "Tomas Brekke"])
            site.add(_paper(f"{self._random.choice('rbm')}{next(self._numbers)}", name))
            return
        place, other = self._random.sample(firsts, 2)
        if kind == "merge":
            self._corrections.append(site.correct(kind, authorships[place], other=authorships[other]))
        elif kind == "split":
            self._corrections.append(site.correct(kind, authorships[place], papers=[place[0]]))
        elif kind == "undo" and self._corrections:
            site.writer.undo(self._corrections.pop())
        elif kind == "erase":
            site.correct(kind, authorships[place])
            self.erased |= {own for own, person in authorships.items() if person == authorships[place]}
