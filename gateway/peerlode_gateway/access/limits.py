"""Limits on how often a caller asks, and on how much is done at once. Each replica keeps its own counts."""

import asyncio
import math
import time
from collections import Counter

from fastapi import HTTPException

from peerlode_gateway.access.scopes import overloaded

WAIT_SECONDS = 10
MOST_WAITING = 512  # in each lane
MOST_OPEN, MOST_OPEN_EACH, MOST_OPEN_ANONYMOUS = 2048, 256, 64


def too_many(cause: str, seconds: float = 1) -> HTTPException:
    return HTTPException(429, cause, {"Retry-After": str(math.ceil(seconds))})


class Rate:
    """A leaky bucket for each caller, held as the time at which it will be empty."""

    def __init__(self, per_second: float, burst: float, what: str) -> None:
        self._interval, self._slack = 1 / per_second, (max(burst, 1) - 1) / per_second
        self._cause = f"Too many {what}: the limit is {per_second:g} a second."
        self._empty_at: dict[str, float] = {}
        self._room = 1024

    def spend(self, who: str) -> None:
        now = time.monotonic()
        empty_at = max(self._empty_at.get(who, now), now)
        if empty_at - now > self._slack:
            raise too_many(self._cause, empty_at - now - self._slack)
        self._empty_at[who] = empty_at + self._interval
        if len(self._empty_at) > self._room:
            self._empty_at = {other: at for other, at in self._empty_at.items() if at > now}
            self._room = 1024 + 2 * len(self._empty_at)


class Crowd:
    """The requests that are open, event streams among them."""

    def __init__(self) -> None:
        self._each, self._all = Counter[str](), 0

    def enter(self, who: str, is_anonymous: bool) -> None:
        if self._each[who] >= (most := MOST_OPEN_ANONYMOUS if is_anonymous else MOST_OPEN_EACH):
            raise too_many(f"Too many requests at once: the limit is {most}.")
        if self._all >= MOST_OPEN:
            raise overloaded("The server has too many open requests.")
        self._each[who] += 1
        self._all += 1

    def leave(self, who: str) -> None:
        self._all -= 1
        self._each[who] -= 1
        if not self._each[who]:
            del self._each[who]


class Lane:
    """So many requests are worked on at once. The next ones wait their turn, but not for long."""

    def __init__(self, width: int) -> None:
        self.width, self._places, self._waiting = width, asyncio.Semaphore(width), 0

    async def enter(self) -> None:
        if not self._places.locked():
            await self._places.acquire()
            return
        self._waiting += 1
        try:
            async with asyncio.timeout(WAIT_SECONDS if self._waiting <= MOST_WAITING else 0):
                await self._places.acquire()
        except TimeoutError:
            raise overloaded("The server is overloaded.") from None
        finally:
            self._waiting -= 1

    def leave(self) -> None:
        self._places.release()
