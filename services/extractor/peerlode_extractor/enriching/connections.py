"""Connections that go only to permitted addresses, and end at a deadline however slowly the other side talks."""

import socket
import time
from collections.abc import Callable
from typing import Any

import httpcore

CONNECT_SECONDS = 8  # for each of a host's addresses


class ForbiddenAddressError(Exception):
    pass


class Checked(httpcore.NetworkBackend):
    """Resolves a name once and connects to the very address that it checked, so a second answer cannot differ."""

    def __init__(self, permits: Callable[[str], bool], deadline: float) -> None:
        self._permits, self._deadline = permits, deadline

    def connect_tcp(self, host: str, port: int, *_: Any, **__: Any) -> httpcore.NetworkStream:
        try:
            found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        except (OSError, UnicodeError):
            raise httpcore.ConnectError("its name is not known") from None
        addresses = list(filter(self._permits, dict.fromkeys(str(entry[4][0]) for entry in found)))
        failure: Exception = ForbiddenAddressError()
        for address in addresses:
            seconds = min(_left(self._deadline), CONNECT_SECONDS)
            try:
                return _Timed(httpcore.SyncBackend().connect_tcp(address, port, seconds), self._deadline)
            except (httpcore.ConnectError, httpcore.ConnectTimeout) as error:
                failure = error
        raise failure


class _Timed(httpcore.NetworkStream):
    def __init__(self, stream: httpcore.NetworkStream, deadline: float) -> None:
        self._stream, self._deadline = stream, deadline

    def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        return self._stream.read(max_bytes, _left(self._deadline))

    def write(self, buffer: bytes, timeout: float | None = None) -> None:
        self._stream.write(buffer, _left(self._deadline))

    def start_tls(self, ssl_context: Any, server_hostname: str | None = None, timeout: float | None = None) -> "_Timed":
        return _Timed(self._stream.start_tls(ssl_context, server_hostname, _left(self._deadline)), self._deadline)

    def get_extra_info(self, info: str) -> Any:
        return self._stream.get_extra_info(info)

    def close(self) -> None:
        self._stream.close()


def _left(deadline: float) -> float:
    if (seconds := deadline - time.monotonic()) <= 0:
        raise httpcore.ReadTimeout
    return seconds
