"""Searches take turns. Many threads would only fight over the interpreter, and all would end later."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

from peerlode_core.settings import Settings

T = TypeVar("T")
MOST_AT_ONCE = 4  # about half of a search needs the interpreter, so more cores do not help
WHILE_WAITING = 16  # for Elasticsearch and other services


class Turns:
    def __init__(self, settings: Settings) -> None:
        at_once = min(max(os.cpu_count() or 1, 2), MOST_AT_ONCE)
        self._threads = ThreadPoolExecutor(WHILE_WAITING if settings.elasticsearch_url else at_once, "searching")

    def take(self, search: Callable[[], T]) -> T:
        """First come, first served."""
        return self._threads.submit(copy_context().run, search).result()
