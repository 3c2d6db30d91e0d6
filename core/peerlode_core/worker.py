"""A service's heavy work runs in a low-priority child process, so that the serving process stays quick."""

import gc
import logging
import math
import multiprocessing
import os
import pkgutil
import signal
import threading
import time
import traceback
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any

from filelock import FileLock

from peerlode_core import calls
from peerlode_core.errors import PeerlodeError, UnavailableError
from peerlode_core.telemetry import logs, tracing

IDLE_SECONDS = 600
LONG_CALL_SECONDS = 15  # such a call leaves a large heap behind, and a new child costs little beside it
_KILLED = "The worker process was killed, perhaps for want of memory."
_log = logging.getLogger(__name__)


class Worker:
    """Calls the methods of one object, one at a time, in a child that starts when it is first needed.

    The object's class is named as "module:Class", so that only the child imports it. Its work must be safe to kill at
    any point: the child dies with its parent, and holds a lease so that it never overlaps its successor.
    """

    def __init__(self, lease: Path, class_name: str, *arguments: Any) -> None:
        self._recipe = lease, class_name, arguments
        self._calling, self._changing = threading.Lock(), threading.Lock()
        self._child: tuple[BaseProcess, Connection] | None = None
        self._refusal, self._keep_until = "", 0.0
        self.stays_ready = False  # whether an idle child is replaced by a fresh one, so that no call waits for a start

    def call(self, method: str, *arguments: Any) -> Any:
        with tracing.span(f"worker {method}", "INTERNAL", {}), self._calling:
            pipe, began = self._connect(), time.monotonic()
            try:
                pipe.send((method, arguments, dict(calls.baggage.get())))
                error, result, trail = pipe.recv()
            except (EOFError, OSError):
                self._stop()
                raise UnavailableError(self._refusal or _KILLED) from None
            finally:
                ended = time.monotonic()
                self._keep_until = ended + IDLE_SECONDS * (ended - began < LONG_CALL_SECONDS)
        if method == "step":
            calls.follow(trail)  # for the step's span and its log lines
        if error:
            raise error
        return result

    def step(self) -> None:
        self.call("step")

    def prepare(self) -> None:
        """Starts the child for work that is on its way."""
        self._keep_until = max(self._keep_until, time.monotonic() + IDLE_SECONDS)
        with suppress(UnavailableError):
            self._connect()

    def rest(self) -> None:
        """Gives an idle child's memory back."""
        with self._calling:
            if time.monotonic() > self._keep_until:
                self._stop()
                if self.stays_ready and not self._refusal:
                    self._connect()
                    self._keep_until = math.inf

    def close(self, reason: str = "The service is shutting down.") -> None:
        self._refusal = reason
        self._stop()

    def reopen(self) -> None:
        self._refusal, self._keep_until = "", 0.0

    def _connect(self) -> Connection:
        with self._changing:
            if self._refusal:
                raise UnavailableError(self._refusal)
            if not self._child or not self._child[0].is_alive():
                context = multiprocessing.get_context("spawn")
                ours, theirs = context.Pipe()
                process = context.Process(target=_serve, args=(theirs, self._recipe[0], logs.installed()), daemon=True)
                process.start()
                theirs.close()
                ours.send(self._recipe[1:])
                self._child = process, ours
            return self._child[1]

    def _stop(self) -> None:
        with self._changing:
            if self._child:
                self._child[0].kill()
                self._child[0].join()
                self._child = None


def _serve(pipe: Connection, lease: Path, log_setup: logs.Setup | None) -> None:
    if log_setup:
        logs.install(log_setup)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_die_with_parent, daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(10)
    gc.set_threshold(100_000)  # bulk work makes millions of rows and few cycles
    with FileLock(lease):
        class_name, arguments = pipe.recv()
        try:
            target = pkgutil.resolve_name(class_name)(*arguments)
        except Exception:
            _log.exception("The worker %s could not start.", class_name)
            return
        while True:
            try:
                method, arguments, baggage = pipe.recv()
            except EOFError:
                return
            # A step goes on with what the last one began, unless its job or its events say otherwise.
            calls.follow(calls.trail()) if method == "step" else calls.baggage.set(baggage)
            try:
                pipe.send((None, getattr(target, method)(*arguments), calls.trail()))
            except PeerlodeError as error:
                pipe.send((error, None, calls.trail()))
            except Exception as error:
                failure = RuntimeError(f"{type(error).__name__}: {str(error).partition(chr(10))[0]}")
                failure.add_note(traceback.format_exc())
                pipe.send((failure, None, calls.trail()))


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
