"""An idle server embeds the network's abstracts, so that the first call need not. Nothing ever waits for this."""

import time
from pathlib import Path

from peerlode_core.background import Background
from peerlode_core.database import Database
from peerlode_core.settings import Settings
from peerlode_core.storage import set_counter
from peerlode_core.worker import Worker
from peerlode_search import encoder, store
from peerlode_search.reviewing.vault import has_open_jobs

QUIET_SECONDS = 60  # longer than a one-off command lingers
BUSY_SHARE = 0.2  # of a core, spent by the serving process
_TOP = 1 << 62


class Filler:
    def __init__(self, settings: Settings, folder: Path, database: Database) -> None:
        self._database, self._is_wanted = database, settings.encoder != encoder.NONE
        self._counter = f"abstracts by {settings.encoder}"  # the last network change whose papers are all embedded
        self.worker = Worker(
            folder / "filler-lease", "peerlode_search.reviewing.library:Library", settings, database, 1
        )
        self.loop = Background("abstracts", self.is_pending, self)
        self._position, self._below, self._quiet_since = -1, _TOP, time.monotonic()
        self._clocks = time.monotonic(), time.process_time()

    def is_pending(self) -> bool:
        if not self._is_wanted:
            return False
        if self._is_answering():
            self._quiet_since = time.monotonic()
        if time.monotonic() - self._quiet_since < QUIET_SECONDS:
            return False
        with self._database.read() as connection:
            counts = store.all_counters(connection)
            names = store.INDEXED, store.SEARCHABLE, store.MODEL_POSITION, self._counter
            indexed, searchable, modelled, filled = (counts.get(name, 0) for name in names)
            if filled == indexed:
                return False
            is_busy = has_open_jobs(connection) or bool(store.reindexings.waiting(connection))
        if min(searchable, modelled) < indexed or is_busy:
            self._quiet_since = time.monotonic()
            return False
        if indexed != self._position:
            self._position, self._below = indexed, _TOP
        return True

    def step(self) -> None:
        self._below = self.worker.call("fill", self._below)
        if not self._below:
            with self._database.write() as connection:
                set_counter(connection, self._counter, self._position)

    def rest(self) -> None:
        self.worker.rest()

    def _is_answering(self) -> bool:
        passed, spent = time.monotonic() - self._clocks[0], time.process_time() - self._clocks[1]
        if passed < 1:
            return False
        self._clocks = time.monotonic(), time.process_time()
        return spent > BUSY_SHARE * passed
