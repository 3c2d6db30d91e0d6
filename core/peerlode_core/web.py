"""A polite client for other people's JSON APIs: it says who is asking, keeps a pace, and waits when told to."""

import logging
import math
import time
from collections.abc import Callable, Mapping
from email.utils import mktime_tz, parsedate_tz
from importlib.metadata import version
from typing import Any
from urllib.parse import quote

import httpx
import orjson

from peerlode_core.errors import InvalidError, NotFoundError, TooLargeError, UnavailableError

ATTEMPTS = 6
LONGEST_WAIT = 300  # seconds; a server that asks for more has no allowance left, and the caller should come back later
LONGEST_REPLY = 120  # seconds
LARGEST_REPLY = 100_000_000  # bytes, once decompressed
MOST_REDIRECTS = 5
LOOPBACK = "localhost", "127.0.0.1", "::1"


class BusyError(Exception):
    """The request is worth repeating. The message completes the sentence "The server ..."."""


class JsonApi:
    """Sends one request at a time, and only to the server of `url`.

    `secrets` are query parameters that go with every request and into no message. `inspect` sees each decoded reply,
    and may raise BusyError for an error that came with status 200. All waiting is done by `sleep`, which may raise to
    cancel.
    """

    def __init__(
        self,
        name: str,
        url: str,
        contact: str | None,
        *,
        pace: float,
        backoff: float = 1,
        secrets: Mapping[str, str] | None = None,
        inspect: Callable[[Any], None] = lambda _: None,
        sleep: Callable[[float], None] = time.sleep,
    ) -> None:
        self._name, self._pace, self._backoff = name, pace, backoff
        self._secrets, self._inspect, self._sleep = dict(secrets or {}), inspect, sleep
        self._not_before = 0.0
        try:
            base = httpx.URL(url)
        except httpx.InvalidURL:
            base = httpx.URL()
        if base.scheme not in ("http", "https") or not base.host:
            raise InvalidError(f"The address set for {name} is not an http or https URL.")
        logging.getLogger("httpx").setLevel(logging.WARNING)  # below that, it logs each URL with its secrets
        self._http = httpx.Client(
            base_url=base,
            headers={"User-Agent": user_agent(contact), "Accept": "application/json"},
            timeout=httpx.Timeout(60, connect=10),
            trust_env=base.host not in LOOPBACK,  # a proxy must not get this machine's own traffic
        )

    def close(self) -> None:
        self._http.close()

    def get(self, path: str, query: Mapping[str, str | int] | None = None) -> Any:
        """Raises NotFoundError for a 404, InvalidError for another refusal, and UnavailableError when it gives up."""
        url, cause = self._http.build_request("GET", path, params=query).url, ""
        for attempt in range(ATTEMPTS):
            try:
                found = self._fetch(url)
                self._inspect(found)
            except BusyError as error:
                cause = str(error)
            except httpx.RequestError as error:
                cause = f"could not be reached ({str(error) or type(error).__name__})"
            else:
                return found
            if self._not_before <= time.monotonic() + self._pace:  # it did not say how long to wait
                self._hold(min(self._backoff * 2**attempt, LONGEST_WAIT))
        raise UnavailableError(self._told(f"{cause}, {ATTEMPTS} times in a row"))

    def _fetch(self, url: httpx.URL) -> Any:
        for _ in range(MOST_REDIRECTS + 1):
            self._wait()
            with self._http.stream("GET", url.copy_merge_params(self._secrets)) as response:
                self._heed(response.headers)
                if not response.next_request:
                    return self._decode(response.status_code, self._read(response))
                moved = response.next_request.url
            if (moved.scheme, moved.netloc) != (url.scheme, url.netloc):
                raise UnavailableError(self._told(f"redirects to another server, {moved.scheme}://{moved.host}"))
            url = moved
        raise UnavailableError(self._told("redirects in a circle"))

    def _wait(self) -> None:
        if (seconds := self._not_before - time.monotonic()) > LONGEST_WAIT:
            raise UnavailableError(self._told(f"allows no more requests for {math.ceil(seconds / 60):,} minutes"))
        self._sleep(max(seconds, 0))
        self._not_before = time.monotonic() + self._pace

    def _hold(self, seconds: float) -> None:
        self._not_before = max(self._not_before, time.monotonic() + seconds)

    def _heed(self, headers: httpx.Headers) -> None:
        if (allowed := _number(headers.get("x-rate-limit-limit"))) and (
            interval := _number(headers.get("x-rate-limit-interval", "").removesuffix("s"))
        ):
            self._not_before += interval / allowed - self._pace
            self._pace = interval / allowed
        if _number(headers.get("x-ratelimit-remaining")) == 0:
            self._hold(_seconds_until(headers.get("x-ratelimit-reset", "")))
        self._hold(_seconds_until(headers.get("retry-after", "")))

    def _read(self, response: httpx.Response) -> bytearray:
        body, deadline = bytearray(), time.monotonic() + LONGEST_REPLY
        for chunk in response.iter_bytes():
            body += chunk
            if len(body) > LARGEST_REPLY:
                raise TooLargeError(self._told(f"sent a reply of more than {LARGEST_REPLY // 1_000_000} MB"))
            if time.monotonic() > deadline:
                raise BusyError(f"took more than {LONGEST_REPLY} seconds over a reply")
        return body

    def _decode(self, status: int, body: bytearray) -> Any:
        try:
            found = orjson.loads(body)
        except orjson.JSONDecodeError:
            found = None
        if 200 <= status < 300:
            if found is None:
                page = body.lstrip().startswith(b"<")
                raise BusyError("sent a web page, perhaps a bot check, and no data" if page else "sent broken JSON")
            return found
        detail = found.get("message") or found.get("error") if isinstance(found, dict) else None
        cause = f"answered {status}" + (f" ({self._without_secrets(str(detail))[:300]})" if detail else "")
        if status in (403, 408, 429) or status >= 500:  # OpenAlex says "too fast" with 403
            raise BusyError(cause)
        raise (NotFoundError if status == 404 else InvalidError)(self._told(cause))

    def _told(self, cause: str) -> str:
        return self._without_secrets(f"{self._name} {cause}.")

    def _without_secrets(self, text: str) -> str:
        for secret in filter(None, self._secrets.values()):
            text = text.replace(secret, "***").replace(quote(secret, safe=""), "***")
        return text


def user_agent(contact: str | None) -> str:
    reach = quote((contact or "").strip(), safe="@:/?=&+~#%")
    reach = f"mailto:{reach}" if "@" in reach and ":" not in reach else reach
    return f"peerlode/{version('peerlode')} {f'({reach}) ' if reach else ''}python-httpx/{httpx.__version__}"


def _number(text: str | None) -> float | None:
    return float(text) if text and text.isascii() and text.replace(".", "", 1).isdigit() and len(text) < 20 else None


def _seconds_until(text: str) -> float:
    """Servers give a wait in seconds, as a Unix time, or as an HTTP date."""
    if (number := _number(text)) is not None:
        return number - time.time() if number > 1e9 else number
    date = parsedate_tz(text)
    return mktime_tz(date) - time.time() if date else 0
