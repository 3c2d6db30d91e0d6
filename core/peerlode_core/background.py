"""The loop behind each service, which does whatever work its tables and its logs say is waiting."""

import logging
import threading
from collections.abc import Callable
from typing import Protocol

from peerlode_core.errors import PeerlodeError
from peerlode_core.stubs.common.v1.common_pb2 import Backlog

POLL_SECONDS = 0.25
ATTEMPTS = 3  # before a failure is reported; the loop still tries again, less and less often
_log = logging.getLogger(__name__)


class Stepper(Protocol):
    def step(self) -> None:
        """Does some of the waiting work."""

    def rest(self) -> None:
        """Called while no work waits."""


class Background:
    """Waiting work is only ever known from what is stored, so after a crash the next start simply carries on."""

    def __init__(self, name: str, is_pending: Callable[[], bool], worker: Stepper) -> None:
        self.name, self._is_pending, self._worker = name, is_pending, worker
        self._thread = threading.Thread(target=self._run, name=name, daemon=True)
        self._woken, self._stopping = threading.Event(), threading.Event()
        self._error = ""
        self.followers: list[Background] = []

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        self._woken.set()

    def stop(self) -> None:
        self._stopping.set()
        self.wake()

    def join(self) -> None:
        self._thread.join()

    def backlog(self, stage: str, progress: float = 0) -> Backlog:
        return (
            Backlog(pending=True, stage=stage, progress=progress, error=self._error)
            if self._is_pending()
            else Backlog()
        )

    def _run(self) -> None:
        failures = 0
        while not self._stopping.is_set():
            self._woken.clear()
            try:
                if self._is_pending():
                    self._worker.step()
                    for follower in self.followers:
                        follower.wake()
                else:
                    self._worker.rest()
                    self._woken.wait(POLL_SECONDS)
                failures, self._error = 0, ""
            except Exception as error:
                if self._stopping.is_set():
                    return
                failures += 1
                if failures == ATTEMPTS:
                    self._error = f"{self.name}: {error}"
                    _log.error("%s", self._error, exc_info=not isinstance(error, PeerlodeError))
                self._stopping.wait(min(0.1 * 2 ** min(failures, 10), 60))
