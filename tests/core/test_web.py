import json
import logging
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from peerlode_core import web
from peerlode_core.errors import InvalidError, NotFoundError, TooLargeError, UnavailableError

KEY = "s3cr3t/key"


class Scripted(BaseHTTPRequestHandler):
    """Gives the server's replies in turn, and then the last one for ever."""

    def do_GET(self):
        self.server.seen.append((self.path, self.headers["user-agent"]))
        status, body, headers = self.server.replies[min(len(self.server.seen), len(self.server.replies)) - 1]
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(content)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Scripted) as running:
        threading.Thread(target=running.serve_forever, daemon=True).start()
        yield running
        running.shutdown()


@pytest.fixture
def ask(server, monkeypatch):
    """Returns the answers to `times` requests, and the waits before each try, on a clock that only waiting moves."""
    waits = []
    # Not the `time` module itself: another test's server would take that clock too, and sleep for hours.
    monkeypatch.setattr(web, "time", SimpleNamespace(**vars(web.time) | {"monotonic": lambda: sum(waits)}))

    def run(*replies, times=1, **options):
        server.replies, server.seen = replies, []
        url, secrets = f"http://127.0.0.1:{server.server_port}/api", {"api_key": KEY}
        options = {"pace": 0.5, "secrets": secrets, "sleep": waits.append} | options
        with closing(web.JsonApi("The library", url, "chair@arlen.example", **options)) as api:
            return [api.get("/works", {"q": "a&b"}) for _ in range(times)], waits

    return run


OK = 200, {"works": 1}, {}


def test_requests_say_who_asks_and_keep_their_pace(ask, server):
    assert ask(OK, times=3) == ([{"works": 1}] * 3, [0, 0.5, 0.5])
    assert server.seen[0][0] == "/api/works?q=a%26b&api_key=s3cr3t%2Fkey"
    assert "(mailto:chair@arlen.example)" in server.seen[0][1]


def test_an_announced_rate_replaces_the_pace(ask):
    assert ask((200, {}, {"x-rate-limit-limit": 2, "x-rate-limit-interval": "4s"}), times=3)[1] == [0, 2, 2]


def test_failures_back_off_unless_the_server_says_how_long_to_wait(ask):
    replies = (500, b"", {}), (200, b"<html>", {}), (429, b"<html>", {"Retry-After": 30}), (200, b'{"cut', {}), OK
    assert ask(*replies) == ([{"works": 1}], [0, 1, 2, 30, 8])


def test_an_error_inside_a_good_reply_can_ask_for_another_try(ask):
    def inspect(reply):
        if "error" in reply:
            raise web.BusyError("lags")

    assert ask((200, {"error": "maxlag"}, {"Retry-After": 5}), OK, inspect=inspect) == ([{"works": 1}], [0, 5])


def test_a_redirect_is_followed_with_the_key_on_the_same_server_only(ask, server):
    assert ask((301, b"", {"Location": "/api/merged"}), OK)[0] == [{"works": 1}]
    assert server.seen[1][0] == "/api/merged?api_key=s3cr3t%2Fkey"
    with pytest.raises(UnavailableError, match="another server"):
        ask((301, b"", {"Location": f"http://localhost:{server.server_port}/"}), OK)
    assert len(server.seen) == 1


@pytest.mark.parametrize(
    ("reply", "kind", "words", "tries"),
    [
        ((200, b" <!DOCTYPE html>", {}), UnavailableError, "web page", web.ATTEMPTS),
        ((503, {"message": f"down for {KEY}"}, {}), UnavailableError, "503", web.ATTEMPTS),
        ((429, {}, {"x-ratelimit-remaining": 0, "x-ratelimit-reset": 7200}), UnavailableError, "120 minutes", 1),
        ((401, {"message": f"{KEY} is no key"}, {}), InvalidError, "is no key", 1),
        ((404, b"", {}), NotFoundError, "404", 1),
        ((302, b"", {"Location": "/api/works"}), UnavailableError, "circle", web.MOST_REDIRECTS + 1),
        ((200, b" " * 2000, {}), TooLargeError, "more than", 1),
    ],
)
def test_a_failure_names_its_cause_and_never_the_key(ask, server, caplog, monkeypatch, reply, kind, words, tries):
    monkeypatch.setattr(web, "LARGEST_REPLY", 1000)
    with caplog.at_level(logging.INFO), pytest.raises(kind, match=words) as failure:
        ask(reply)
    assert "s3cr3t" not in f"{failure.value} {caplog.text}"
    assert len(server.seen) == tries
