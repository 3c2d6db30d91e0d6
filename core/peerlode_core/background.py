"""The loop behind each service, which does whatever work its tables and its logs say is waiting."""

import logging
import threading
from collections.abc import Callable
from typing import Protocol

from peerlode_core import calls, rpc
from peerlode_core.errors import PeerlodeError
from peerlode_core.stubs.common.v1.common_pb2 import Backlog
from peerlode_core.telemetry import hooks, metrics
from peerlode_core.worker import Worker

POLL_SECONDS = 0.25
ATTEMPTS = 3  # before a failure is reported; the loop still tries again, less and less often
_log = logging.getLogger(__name__)


class Stepper(Protocol):
    def step(self) -> None:
        """Does some of the waiting work."""

    def rest(self) -> None:
        """Called while no work waits."""


class Post:
    """Where a loop stands: whether it may work, and how it tells of its failures. This one is alone in its process."""

    waits_out = False  # whether an outage is expected to pass by itself

    def __init__(self) -> None:
        self._error = ""

    def is_on_duty(self) -> bool:
        return True

    def report(self, error: str, is_outage: bool = False) -> None:
        """An empty error takes the last one back."""
        self._error = error

    def annotate(self, backlog: Backlog) -> None:
        backlog.error = self._error if backlog.pending else ""


class Background:
    """Waiting work is only ever known from what is stored, so after a crash the next start simply carries on."""

    def __init__(self, name: str, is_pending: Callable[[], bool], worker: Stepper) -> None:
        self.name, self._is_pending, self.worker = name, is_pending, worker
        self._thread = threading.Thread(target=self._run, name=name, daemon=True)
        self._woken, self._stopping = threading.Event(), threading.Event()
        self.followers: list[Background] = []
        self.next_workers: list[Worker] = []  # they start while this loop makes their work
        self.post = Post()

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        self._woken.set()

    def stop(self) -> None:
        self._stopping.set()
        self.wake()

    def join(self, seconds: float | None = None) -> None:
        self._thread.join(seconds)

    def backlog(self, stage: str, progress: float = 0) -> Backlog:
        backlog = Backlog(pending=True, stage=stage, progress=progress) if self._is_pending() else Backlog()
        self.post.annotate(backlog)
        return backlog

    def _run(self) -> None:
        failures, failed = 0, metrics.failed_steps.labels(self.name)
        while not self._stopping.is_set():
            self._woken.clear()
            calls.follow("")  # a turn is not part of the last one's request
            try:
                self._turn()
                failures = 0
            except Exception as error:
                if self._stopping.is_set():
                    return
                failures, is_outage = failures + 1, rpc.is_outage(error)
                failed.inc()
                if failures >= ATTEMPTS:
                    self.post.report(f"{self.name}: {rpc.cause_of(error)}", is_outage)
                if failures == ATTEMPTS:
                    is_fault = not is_outage and not isinstance(error, PeerlodeError)
                    _log.error("%s: %s", self.name, rpc.cause_of(error), exc_info=is_fault)
                self._stopping.wait(min(0.1 * 2 ** min(failures, 10), 3 if is_outage and self.post.waits_out else 60))

    def _turn(self) -> None:
        if not self.post.is_on_duty():
            self._woken.wait(POLL_SECONDS)
            return
        if is_pending := self._is_pending():
            for worker in self.next_workers:
                worker.prepare()
            with hooks.stepping(self.name):
                self.worker.step()
            for follower in self.followers:
                follower.wake()
        else:
            self.worker.rest()
        self.post.report("")
        if not is_pending:
            self._woken.wait(POLL_SECONDS)
