"""The commands' client for the REST API."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import httpx

from peerlode.output import messages, progress_bar
from peerlode_core.errors import InvalidError, NotFoundError, PeerlodeError, UnavailableError

LARGEST_PAGE = 1000
PATIENCE_SECONDS = 60  # with a server that says to come back later


class _LaterError(PeerlodeError):
    def __init__(self, cause: str, status: int, seconds: int) -> None:
        super().__init__(cause)
        self.status, self.seconds = status, seconds


class Api:
    def __init__(self, url: str, key: str = "") -> None:
        self._url, key = url, key.strip()
        if not (key.isascii() and key.isprintable()):
            raise InvalidError("PEERLODE_KEY has characters that no key has.")
        self._job_errors: set[str] = set()
        # A proxy from the environment must not get this machine's own traffic; plain HTTP needs no certificates loaded.
        secure = url.startswith("https:")
        self._http = httpx.Client(
            base_url=url,
            headers={"Authorization": f"Bearer {key}"} if key else None,
            timeout=httpx.Timeout(None, connect=10),
            trust_env=secure,
            verify=secure,
        )

    def close(self) -> None:
        self._http.close()

    def get(self, path: str, **query: Any) -> Any:
        return self._json("GET", path, query)

    def post(self, path: str, body: Any = None, **query: Any) -> Any:
        return self._json("POST", path, query, json=body)

    def put(self, path: str, body: Any) -> Any:
        return self._json("PUT", path, {}, json=body)

    def delete(self, path: str) -> Any:
        return self._json("DELETE", path, {})

    def upload(self, path: str, content: bytes | Iterator[bytes], **query: Any) -> Any:
        return self._json("POST", path, query, content=content)

    def download(self, path: str, **query: Any) -> Iterator[bytes]:
        with self._response("GET", path, query) as response:
            yield from response.iter_bytes()

    def collect(self, path: str, limit: int, body: Any = None, **query: Any) -> Any:
        """The first page's fields, with up to `limit` items from as many pages as that takes."""
        items: list[Any] = []
        cursor = first = None
        while len(items) < limit:
            paging = query | {"limit": min(limit - len(items), LARGEST_PAGE), "cursor": cursor}
            page = self.post(path, body, **paging) if body else self.get(path, **paging)
            first, cursor = first or page, page["next_cursor"]
            items += page["items"]
            if not cursor or not page["items"]:
                break
        return (first or {}) | {"items": items, "next_cursor": cursor}

    def wait_for(self, path: str, describe: Callable[[Any], str]) -> Any:
        """Follows a job to its end. The caller reports its error."""
        ended = _follow(
            lambda: self._json("GET", path, {}, waits_for=(429, 503)),
            lambda found: (
                (describe(found), found["job"]["progress"]) if found["job"]["state"] in ("queued", "running") else None
            ),
        )
        self._job_errors.add(ended["job"]["error"])
        return ended

    def catch_up(self) -> None:
        """Waits until the services have nothing left to do, or are stuck on what has already failed a job."""

        def waiting(status: Any) -> tuple[str, float] | None:
            if errors := [backlog["error"] for backlog in status["backlog"] if backlog["error"]]:
                if self._job_errors.isdisjoint(errors):
                    raise UnavailableError(errors[0])
                return None
            return next(((backlog["stage"], backlog["progress"]) for backlog in status["backlog"]), None)

        _follow(lambda: self.get("/v1/status"), waiting)

    def _json(
        self, method: str, path: str, query: dict[str, Any], waits_for: tuple[int, ...] = (429,), **body: Any
    ) -> Any:
        """A request that was over the limit did nothing, so it is sent again, unless its body was a stream."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            try:
                with self._response(method, path, query, **body) as response:
                    response.read()
                    return response.json()
            except _LaterError as error:
                if error.status not in waits_for or "content" in body or time.monotonic() + error.seconds > deadline:
                    raise
                time.sleep(error.seconds)

    @contextmanager
    def _response(self, method: str, path: str, query: dict[str, Any], **body: Any) -> Iterator[httpx.Response]:
        params = {name: value for name, value in query.items() if value is not None}
        try:
            with self._http.stream(method, path, params=params, follow_redirects=method == "GET", **body) as response:
                if not response.is_success:
                    response.read()
                    is_problem = response.headers.get("content-type") == "application/problem+json"
                    cause = response.json()["detail"] if is_problem else f"{self._url} answered {response.status_code}."
                    if (seconds := response.headers.get("retry-after", "")).isdecimal():
                        raise _LaterError(cause, response.status_code, max(int(seconds), 1))
                    raise (NotFoundError if response.status_code == 404 else PeerlodeError)(cause)
                yield response
        except (httpx.TransportError, httpx.InvalidURL) as error:
            raise UnavailableError(f"The server at {self._url} cannot be reached: {error}") from None


def _follow(fetch: Callable[[], Any], waiting: Callable[[Any], tuple[str, float] | None]) -> Any:
    with progress_bar() as bar:
        task, pause, said = bar.add_task("", total=1, visible=False), 0.02, set[str]()
        while state := waiting(found := fetch()):
            bar.update(task, description=state[0], completed=min(state[1], 0.999), visible=True)
            stage = state[0].partition(" (")[0]
            if bar.disable and pause >= 0.3 and stage not in said:  # a log gets a line a stage
                said.add(stage)
                messages.print(stage)
            time.sleep(pause := min(pause * (1.1 if pause < 0.3 else 1.001), 1))  # each look costs the job some time
        return found
