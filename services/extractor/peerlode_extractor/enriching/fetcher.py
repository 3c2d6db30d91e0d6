"""Fetches pages as a guest should: where robots.txt allows it, at a pace, and only from the public internet."""

import re
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from email.message import Message
from functools import lru_cache
from html import unescape

import httpx
from protego import Protego

from peerlode_core import links
from peerlode_core.errors import InvalidError, NotFoundError, PeerlodeError, TooLargeError, UnavailableError
from peerlode_core.settings import Settings
from peerlode_extractor.enriching.addresses import is_public
from peerlode_extractor.enriching.requests import Reply, Requester
from peerlode_extractor.pages.page import LARGEST_PAGE, Page

ROBOT = "peerlode"
PACE = 1.0  # seconds between requests to a host whose robots.txt sets no Crawl-delay
LONGEST_WAIT = 60.0  # for a turn at a host
LONGEST_FETCH = 30.0  # seconds of a page's requests, redirects included
MOST_REDIRECTS = 5
LARGEST_ROBOTS = 512_000  # bytes; RFC 9309 lets a crawler ignore the rest
ROBOTS_SECONDS = 3600
MOST_HOSTS = 2000  # that are remembered
RETRY_SECONDS = 60  # for which a host that fails or is overloaded is left alone
_LARGEST_SIGNPOST = 2000  # bytes of a page that only says where to go
_REFRESH = re.compile(rb"""(?i)<meta\s(?=[^<>]*refresh)[^<>]*content=["']?\s*\d+\s*;\s*url\s*=\s*["']?([^"'<>\s]+)""")


@dataclass
class _Host:
    """`robots` has each origin's rules, or why they could not be had, and until when that holds."""

    turn: threading.Lock = field(default_factory=threading.Lock)
    not_before: float = 0
    robots: dict[httpx.URL, tuple[Protego | PeerlodeError, float]] = field(default_factory=dict)


class Fetcher:
    """Threads may share one: a host gets one request at a time. `permits` judges addresses."""

    def __init__(self, settings: Settings, permits: Callable[[str], bool] = is_public) -> None:
        self._requester = Requester(settings.contact, None if settings.fetch_private else permits)
        self._hosts, self._lock = lru_cache(MOST_HOSTS)(lambda _: _Host()), threading.Lock()

    def get(self, address: str) -> Page:
        """Raises a PeerlodeError that names the cause."""
        url, reply = _follow(links.parse(address), self._visit)
        if not 200 <= reply.status < 300:
            raise (NotFoundError if reply.status in (404, 410) else UnavailableError)(f"{url} answered {reply.status}.")
        if len(reply.body) > LARGEST_PAGE:
            raise TooLargeError(f"{url} is larger than {LARGEST_PAGE // 1_000_000} MB.")
        kind = Message()
        kind["content-type"] = reply.headers.get("content-type", "")
        return Page(str(url), reply.body, kind.get_content_charset())

    def fetch(self, address: str) -> Page | None:
        """For what a page can do without, such as its images."""
        try:
            return self.get(address)
        except PeerlodeError:
            return None

    def _visit(self, url: httpx.URL, seconds: float) -> tuple[Reply, float]:
        with self._lock:
            host = self._hosts(url.host)
        with host.turn:
            if (wait := host.not_before - time.monotonic()) > LONGEST_WAIT:
                raise UnavailableError(f"{url.host} allows no further request for {wait:,.0f} seconds.")
            rules = self._rules(host, url)
            if not rules.can_fetch(str(url), ROBOT):
                raise InvalidError(f"The site's robots.txt does not allow fetching {url}.")
            time.sleep(max(host.not_before - time.monotonic(), 0))
            pace = PACE if (delay := rules.crawl_delay(ROBOT)) is None else delay
            try:
                reply, took = self._timed(url, LARGEST_PAGE, seconds)
                pace = max(pace, 2 * RETRY_SECONDS if reply.status == 429 else 0)
            finally:
                host.not_before = time.monotonic() + pace
        return reply, took

    def _rules(self, host: _Host, url: httpx.URL) -> Protego:
        place = url.join("/robots.txt")
        if place not in host.robots or host.robots[place][1] < time.monotonic():
            try:
                host.robots[place] = self._read_robots(place), time.monotonic() + ROBOTS_SECONDS
            except PeerlodeError as error:
                host.robots[place] = error, time.monotonic() + RETRY_SECONDS
        if isinstance(rules := host.robots[place][0], PeerlodeError):
            raise type(rules)(str(rules))
        return rules

    def _read_robots(self, place: httpx.URL) -> Protego:
        """As RFC 9309 says: a file that is not there allows everything, and a server that fails allows nothing."""
        _, reply = _follow(place, lambda url, seconds: self._timed(url, LARGEST_ROBOTS, seconds), _by_header)
        if reply.status >= 500 or reply.status == 429:
            raise UnavailableError(f"{place} answered {reply.status}, so the site is not fetched.")
        return Protego.parse(reply.body.decode("utf-8-sig", "replace"))

    def _timed(self, url: httpx.URL, most_bytes: int, seconds: float) -> tuple[Reply, float]:
        began = time.monotonic()
        return self._requester.get(url, most_bytes, seconds), time.monotonic() - began


def _by_header(reply: Reply) -> str:
    return str(reply.headers.get("location", "")) if reply.status in (301, 302, 303, 307, 308) else ""


def _by_header_or_tag(reply: Reply) -> str:
    found = _REFRESH.search(reply.body) if len(reply.body) <= _LARGEST_SIGNPOST else None
    return unescape(found[1].decode(errors="replace")) if found else _by_header(reply)


def _follow(
    url: httpx.URL,
    visit: Callable[[httpx.URL, float], tuple[Reply, float]],
    onward: Callable[[Reply], str] = _by_header_or_tag,
) -> tuple[httpx.URL, Reply]:
    first, left = url, LONGEST_FETCH
    for _ in range(MOST_REDIRECTS + 1):
        reply, took = visit(url, left)
        if not (target := onward(reply)) or (reply.body and links.parse(target, url) == url):  # it reloads itself
            return url, reply
        url, left = links.parse(target, url), left - took
    raise UnavailableError(f"{first} redirects more than {MOST_REDIRECTS} times.")
