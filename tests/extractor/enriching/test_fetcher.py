"""Every request here goes to a server that the test has started."""

import gzip
import socket
import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from ipaddress import IPv4Address
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from peerlode_core import links
from peerlode_core.errors import InvalidError, NotFoundError, TooLargeError, UnavailableError
from peerlode_core.settings import Settings
from peerlode_extractor.enriching import fetcher as module
from peerlode_extractor.enriching.addresses import is_public
from peerlode_extractor.enriching.fetcher import Fetcher
from peerlode_extractor.pages.page import LARGEST_PAGE

NOT_PUBLIC = """
    0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.1 127.9.9.9 169.254.7.7 172.16.0.1 192.0.0.192 192.0.2.1 192.168.1.1 198.18.0.1
    224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 ::10.0.0.1 ::ffff:0.0.0.0 ::ffff:127.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1
    2001::1 2001:db8::1 2002:a00:1:: fc00::1 fd12::1 fe80::1%eth0 fec0::1 ff02::1
"""


@pytest.fixture
def fetcher():
    return Fetcher(Settings(fetch_private=True, contact="ops@example.org"))


def moved(target):
    return 302, "", {"Location": target}


def test_the_address_check():
    assert [address for address in NOT_PUBLIC.split() if is_public(address)] == []
    assert all(map(is_public, ["11.0.0.1", "172.32.0.1", "2a00::1", "::ffff:11.0.0.1", "64:ff9b::11.0.0.1"]))


@given(st.integers(0, 2**32 - 1).map(IPv4Address))
def test_wrapping_an_address_in_ipv6_changes_nothing(address):
    sixtofour = f"2002:{address.packed[:2].hex()}:{address.packed[2:].hex()}::"
    assert {is_public(text) for text in (f"::ffff:{address}", f"64:ff9b::{address}", sixtofour)} == {
        is_public(str(address))
    }


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]"])
def test_loopback_is_refused_by_default_however_it_is_spelt(site, host):
    with pytest.raises(InvalidError, match="PEERLODE_FETCH_PRIVATE"):
        Fetcher(Settings()).get(f"http://{host}:{site.server_port}/")
    assert not site.seen


@pytest.mark.parametrize("path", ["/", "/robots.txt"])
def test_each_redirect_is_checked(site, neighbour, path):
    site.pages[path] = moved(f"{neighbour.url}/")
    with pytest.raises(InvalidError, match=r"127\.0\.0\.2 has a private"):
        Fetcher(Settings(), permits=lambda address: address == "127.0.0.1").get(site.url)
    assert path in site.paths
    assert not neighbour.seen


def test_it_connects_to_the_address_that_it_checked(site, monkeypatch):
    resolve, asked = socket.getaddrinfo, []

    def stand_in(host, *arguments, **options):
        asked.append(host)
        return resolve("127.0.0.1", *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", stand_in)
    site.pages["/"] = "hello"
    page = Fetcher(Settings(), permits=lambda address: address == "127.0.0.1").get(f"http://a.test:{site.server_port}")
    assert page.body == b"hello"
    assert asked == ["a.test", "127.0.0.1"] * 2
    assert site.seen[-1][2]["host"] == f"a.test:{site.server_port}"


def test_a_proxy_is_used_only_where_addresses_are_not_checked(site, neighbour, fetcher, monkeypatch):
    for name in "no_proxy", "NO_PROXY":
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("http_proxy", site.url)
    site.pages["/"], neighbour.pages["/"] = "by proxy", "directly"
    assert Fetcher(Settings(), permits=lambda _: True).get(neighbour.url).body == b"directly"
    assert not site.seen
    assert fetcher.get(neighbour.url).body == b"by proxy"


def test_it_says_who_asks_and_follows_redirects(site, fetcher):
    site.pages |= {
        "/a": moved("b#top"),
        "/b": '<meta http-equiv="Refresh" content="0; URL=/c?x=1&amp;y=2">',
        "/c": (
            200,
            gzip.compress("é".encode("latin-1")),
            {"Content-Encoding": "gzip", "Content-Type": "a/b; charset=L1"},
        ),
    }
    page = fetcher.get(f" {site.url}/a ")
    assert (page.url, page.body, page.charset) == (f"{site.url}/c?x=1&y=2", b"\xe9", "l1")
    assert site.paths.count("/robots.txt") == 1
    assert "(mailto:ops@example.org)" in site.seen[-1][2]["user-agent"]


@pytest.mark.parametrize(
    ("page", "error", "cause"),
    [
        (moved("/private/x"), InvalidError, "robots.txt does not allow"),
        (moved("/"), UnavailableError, "redirects more than 5 times"),
        (moved("gopher://127.0.0.1/"), InvalidError, "not an http or https URL"),
        ((404, "", {}), NotFoundError, "answered 404"),
        ((500, "", {}), UnavailableError, "answered 500"),
        ((200, "plain", {"Content-Encoding": "gzip"}), UnavailableError, "could not be read"),
        (lambda _: b"x" * (LARGEST_PAGE + 1), TooLargeError, "larger than"),
        (lambda _: None, UnavailableError, "could not be read"),
    ],
)
def test_a_refusal_names_its_cause(site, fetcher, page, error, cause):
    site.pages["/"] = page
    with pytest.raises(error, match=cause):
        fetcher.get(site.url)
    assert fetcher.fetch(site.url) is None
    assert "/private/x" not in site.paths


def test_no_more_is_unpacked_than_a_page_may_have(site, fetcher):
    site.pages["/"] = 200, gzip.compress(bytes(8 * LARGEST_PAGE), 4), {"Content-Encoding": "gzip"}
    tracemalloc.start()
    with pytest.raises(TooLargeError):
        fetcher.get(site.url)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * LARGEST_PAGE


@pytest.mark.parametrize("start", [b"HTTP/1.0 200 OK\r\nX-Slow: ", b"HTTP/1.0 200 OK\r\n\r\n"])
def test_a_server_that_drips_is_left(site, fetcher, monkeypatch, start):
    def drip(handler):
        handler.wfile.write(start)
        for _ in range(500):
            handler.wfile.write(b"x")
            time.sleep(0.02)

    site.pages["/"] = drip
    fetcher.fetch(f"{site.url}/first")
    monkeypatch.setattr(module, "LONGEST_FETCH", 0.3)
    with pytest.raises(UnavailableError, match="took too long"):
        fetcher.get(site.url)


@pytest.mark.parametrize(
    ("robots", "allowed"),
    [
        ((404, "", {}), True),
        ((503, "", {}), False),
        ("\ufeffUser-agent: peerlode\r\nDisallow: /\r\n\r\nUser-agent: *\r\nAllow: /", False),
        ("User-agent: other\nDisallow: /", True),
    ],
)
def test_robots_txt(site, fetcher, robots, allowed):
    site.pages |= {"/robots.txt": robots, "/": "hello"}
    assert bool(fetcher.fetch(site.url)) == allowed == ("/" in site.paths)


def test_threads_share_a_hosts_pace(site, fetcher, monkeypatch):
    monkeypatch.setattr(module, "PACE", 0.1)
    site.pages = {"/": "hello"}
    with ThreadPoolExecutor(4) as threads:
        assert all(threads.map(fetcher.fetch, [site.url] * 4))
    assert min(b - a for a, b in pairwise(at for path, at, _ in site.seen if path == "/")) >= 0.1


@pytest.mark.parametrize("pages", [{"/": (429, "", {})}, {"/robots.txt": "User-agent: *\nCrawl-delay: 900"}])
def test_a_host_that_wants_a_long_pause_gets_it(site, fetcher, pages):
    site.pages |= pages
    fetcher.fetch(site.url)
    with pytest.raises(UnavailableError, match="allows no further request"):
        fetcher.get(site.url)
    assert site.paths.count("/") == 1


@given(st.sampled_from(["", "http://", "https://a.test", "http://[", "http://xn--"]), st.text(max_size=30))
def test_a_cleaned_link_is_http_and_stays_as_it_is(start, rest):
    if link := links.cleaned(start + rest):
        assert link.startswith(("http://", "https://"))
        assert link.isascii()
        assert links.cleaned(link) == link
        assert links.identity(link)


def test_spellings_of_a_link():
    assert not any(map(links.cleaned, ["javascript:alert(1)", "data:image/png,x", "me.jpg ok", "http://a:b@c.test/"]))
    spellings = "a.test/~ana", "HTTP://www.A.test:80/%7Eana/index.html#top", "https://a.test/~ana/"
    assert len(set(map(links.identity, spellings))) == 1
