"""Where caller and servicer share a process, the calls that every search makes skip the socket and two threads."""

from collections.abc import Callable
from concurrent.futures import Future
from contextvars import Context
from types import SimpleNamespace
from typing import Any

import grpc

# Each only reads, leaves its request as it is, and is brief: a deadline cannot stop a call that takes the shortcut.
METHODS = {"FindExperts", "FindPapers", "FindVenues", "Summarize", "RecogniseName", "GetMembers"}


class Shortcut(grpc.ServerInterceptor, grpc.UnaryUnaryClientInterceptor):
    """As a server's first interceptor, it sees how a method's first call finds its handler. As a channel's last, it
    takes the later calls there itself, through the same checks."""

    def __init__(self) -> None:
        self._ways: dict[str, Callable[[Any], Any]] = {}

    def intercept_service(self, continuation: Callable[[Any], Any], handler_call_details: Any) -> Any:
        handler = continuation(handler_call_details)
        if handler and handler_call_details.method.rpartition("/")[2] in METHODS:
            self._ways[handler_call_details.method] = continuation
        return handler

    def intercept_unary_unary(self, continuation: Any, client_call_details: Any, request: Any) -> Any:
        if not (way := self._ways.get(method := client_call_details.method)):
            return continuation(client_call_details, request)
        handler, call = way(SimpleNamespace(method=method, invocation_metadata=client_call_details.metadata)), _Call()
        try:
            call.set_result(Context().run(handler.unary_unary, request, call))
        except _Call:
            call.set_exception(call)
        return call


class _Call(Future[Any], grpc.RpcError):
    """The servicer's context; and then, as in gRPC itself, the caller's future and its error."""

    _code, _details = grpc.StatusCode.OK, ""

    def code(self) -> grpc.StatusCode:
        return self._code

    def details(self) -> str:
        return self._details

    def abort(self, code: grpc.StatusCode, details: str) -> None:
        self._code, self._details = code, details
        raise self


grpc.Call.register(_Call)
