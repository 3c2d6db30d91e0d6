import threading
import time
from contextlib import ExitStack, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest


class _Handler(BaseHTTPRequestHandler):
    """A site's `pages` are bodies, tuples of status, body and headers, or functions that are given this handler."""

    def do_GET(self):
        self.server.seen.append((self.path, time.monotonic(), self.headers))
        found = self.server.pages.get(urlsplit(self.path).path, (404, b"", {}))
        if (found := found(self) if callable(found) else found) is None:
            return
        status, body, headers = found if isinstance(found, tuple) else (200, found, {})
        body = body.encode() if isinstance(body, str) else body
        self.send_response(status)
        for name, value in {"Content-Type": "text/html; charset=utf-8", **headers, "Content-Length": len(body)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Site(ThreadingHTTPServer):
    def __init__(self, host):
        super().__init__((host, 0), _Handler)
        self.url, self.seen = f"http://{host}:{self.server_port}", []
        self.pages = {"/robots.txt": "User-agent: *\nCrawl-delay: 0\nDisallow: /private\n"}

    @property
    def paths(self):
        return [path for path, _, _ in self.seen]

    def handle_error(self, *_):
        """The fetcher hangs up on purpose."""


@contextmanager
def _site(host="127.0.0.1"):
    with Site(host) as site:
        threading.Thread(target=site.serve_forever, args=(0.01,), daemon=True).start()
        yield site
        site.shutdown()


@pytest.fixture(scope="session")
def open_site():
    return _site


@pytest.fixture
def site():
    with _site() as running:
        yield running


@pytest.fixture
def neighbour():
    """Another host, on loopback too."""
    with ExitStack() as stack:
        try:
            running = stack.enter_context(_site("127.0.0.2"))
        except OSError:
            pytest.skip("This system's loopback has only one address.")
        yield running
