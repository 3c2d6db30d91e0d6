"""Finds the one event that a consumer keeps failing on, and sets it aside so that the rest can pass."""

import logging
from collections.abc import Callable
from typing import Any

from peerlode_core import rpc
from peerlode_core.background import ATTEMPTS, Stepper
from peerlode_core.kafka import dead_letters
from peerlode_core.kafka.broker import Broker
from peerlode_core.kafka.inbox import InboxLog

_LONGEST_FAILURE = 500
_log = logging.getLogger(__name__)


class Quarantine:
    """An outage is never an event's fault, and nor is a failure of other work while events wait."""

    def __init__(
        self, worker: Stepper, broker: Broker, log: InboxLog[Any], service: str, applied: Callable[[], int]
    ) -> None:
        self._worker, self._broker, self._log, self._service, self._applied = worker, broker, log, service, applied
        self._position = self._failures = 0

    def step(self) -> None:
        try:
            self._worker.step()
        except Exception as error:
            if rpc.is_outage(error) or (position := self._applied() + 1) > self._log.last():
                raise
            is_first, payload = position != self._position, self._log.suspect(position)
            self._position, self._failures = position, (0 if is_first else self._failures) + (payload is not None)
            if payload is None and not is_first:
                raise
            if payload is not None and self._failures >= ATTEMPTS:
                failure = rpc.cause_of(error)[:_LONGEST_FAILURE].replace("\0", "")
                dead_letters.send(self._broker, self._log.stream, self._service, failure, payload, position)
                self._log.set_aside(position, failure)
                _log.error("Event %d of %s is now a dead letter.", position, self._log.stream, exc_info=True)

    def rest(self) -> None:
        self._worker.rest()
