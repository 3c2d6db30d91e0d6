"""One HTTP request to a stranger's server, within limits of size and time."""

import time
import zlib
from collections.abc import Callable, Iterable
from functools import cached_property
from ssl import SSLContext
from typing import NamedTuple
from urllib.request import getproxies, proxy_bypass

import httpcore
import httpx

from peerlode_core.errors import InvalidError, UnavailableError
from peerlode_core.web import LOOPBACK, user_agent
from peerlode_extractor.enriching.connections import Checked, ForbiddenAddressError

_FAILURES = httpcore.NetworkError, httpcore.ProtocolError, httpcore.ProxyError, httpcore.UnsupportedProtocol, zlib.error
_ACCEPTED = "text/html,application/xhtml+xml,*/*;q=0.8"


class Reply(NamedTuple):
    status: int
    headers: httpx.Headers
    body: bytes  # only of a success; a byte longer than was asked for if there is more


class Requester:
    """Without `permits`, any address will do. With it no proxy is used: a proxy would choose the address itself."""

    def __init__(self, contact: str | None, permits: Callable[[str], bool] | None) -> None:
        self._permits = permits
        self._headers = {"User-Agent": user_agent(contact), "Accept": _ACCEPTED, "Accept-Encoding": "gzip"}

    def get(self, url: httpx.URL, most_bytes: int, seconds: float) -> Reply:
        proxy = _proxy_for(url)
        pool = httpcore.ConnectionPool(
            self._tls if url.scheme == "https" else None,
            None if self._permits or not proxy else httpcore.Proxy(str(proxy.url), proxy.auth),
            network_backend=Checked(self._permits or (lambda _: True), time.monotonic() + seconds),
        )
        target = httpcore.URL(scheme=url.raw_scheme, host=url.raw_host, port=url.port, target=url.raw_path)
        sent = [("Host", url.netloc.decode()), *self._headers.items()]
        try:
            with pool, pool.stream("GET", target, headers=sent) as response:
                headers, is_success = httpx.Headers(response.headers), 200 <= response.status < 300
                is_packed = headers.get("content-encoding", "").lower() in ("gzip", "x-gzip", "deflate")
                body = _read(response.iter_stream(), is_packed, most_bytes) if is_success else b""
                return Reply(response.status, headers, body)
        except ForbiddenAddressError:
            advice = "PEERLODE_FETCH_PRIVATE=true allows such addresses"
            raise InvalidError(f"{url.host} has a private, loopback or link-local address. {advice}.") from None
        except httpcore.TimeoutException:
            cause = "took too long"
        except _FAILURES as error:
            cause = f"could not be read ({str(error)[:200] or type(error).__name__})"
        advice = " The proxy is used only with PEERLODE_FETCH_PRIVATE=true." if proxy and self._permits else ""
        raise UnavailableError(f"{url.host} {cause}.{advice}")

    @cached_property
    def _tls(self) -> SSLContext:
        return httpx.create_ssl_context()


def _proxy_for(url: httpx.URL) -> httpx.Proxy | None:
    proxies = getproxies()
    address = proxies.get(url.scheme) or proxies.get("all")
    if not address or url.host in LOOPBACK or proxy_bypass(url.host):
        return None
    try:
        return httpx.Proxy(address if "://" in address else f"http://{address}")
    except (ValueError, httpx.InvalidURL):
        raise InvalidError(f"The environment's proxy for {url.scheme} is not a valid address.") from None


def _read(chunks: Iterable[bytes], is_packed: bool, most: int) -> bytes:
    """Never unpacks more than it will keep."""
    body, received, unpacker = bytearray(), 0, zlib.decompressobj(32 + zlib.MAX_WBITS)
    for chunk in chunks:
        body += unpacker.decompress(chunk, most + 1 - len(body)) if is_packed else chunk
        if len(body) > most or unpacker.eof:
            break
        if (received := received + len(chunk)) > 2 * most:
            raise zlib.error("its compressed data has no end")
    return bytes(body[: most + 1])
