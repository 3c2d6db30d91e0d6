"""Runs jobs in the process that took them, so that a call is only ever in memory."""

import logging
import threading
from collections import deque
from contextvars import Context, copy_context
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import grpc

from peerlode_core.background import Background
from peerlode_core.clients import Clients
from peerlode_core.database import Database
from peerlode_core.errors import PeerlodeError, UnavailableError
from peerlode_core.settings import Settings
from peerlode_core.stubs.search.v1.reviews_pb2 import Call
from peerlode_core.telemetry import logs
from peerlode_core.worker import Worker
from peerlode_search.reviewing import briefs
from peerlode_search.reviewing.vault import Ticket, Vault

MOST_WAITING = 32
_log = logging.getLogger(__name__)


@dataclass
class Work:
    ticket: Ticket
    call: Call = field(repr=False)
    ended: threading.Event = field(default_factory=threading.Event)
    caller: Context = field(default_factory=copy_context)  # who asked decides whom the answer may show


class Lane:
    """One job at a time, in order."""

    def __init__(self, name: str, settings: Settings, folder: Path, database: Database, clients: Clients) -> None:
        self._vault, self._clients, self._waiting = Vault(database, settings.result_hours), clients, deque[Work]()
        matcher = "peerlode_search.reviewing.matcher:Matcher"
        self.worker = Worker(folder / f"{name}-lease", matcher, settings, folder, database)
        self.loop = Background("reviews", lambda: bool(self._waiting), self)

    def jobs(self) -> list[str]:
        return [work.ticket.name for work in self._waiting.copy()]

    def add(self, call: Call, removal: int) -> Work:
        if len(self._waiting) >= MOST_WAITING:
            raise UnavailableError(f"{MOST_WAITING} calls are already waiting. Try again later.")
        self._waiting.append(work := Work(self._vault.create(removal), call))
        self.loop.wake()
        return work

    def step(self) -> None:
        work = self._waiting[0]
        try:
            work.caller.run(self._run, work)
        except PeerlodeError as error:
            self._vault.fail(work.ticket, str(error))
        except grpc.RpcError as error:
            self._vault.fail(work.ticket, error.details() or "Another service failed.")
        except Exception as error:  # its message may quote a manuscript, so the log gets only where it was raised
            _log.error("A call for reviewers failed at:\n%s", "\n".join(logs.places(error)))
            self._vault.fail(work.ticket, f"peerlode failed: {error}")
        finally:
            self._waiting.popleft()
            work.ended.set()

    def rest(self) -> None:
        self.worker.rest()

    def _run(self, work: Work) -> None:
        report = partial(self._vault.report, work.ticket.name)
        report("identifying people", 0)
        result = self.worker.call("match", work.ticket.name, briefs.prepare(work.call, self._clients, report))
        briefs.describe_papers(result, self._clients)
        self._vault.finish(work.ticket, result.SerializeToString())
