"""gRPC plumbing. Servers check the token and turn errors into statuses; channels add the token and a deadline."""

import hmac
import logging
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any, NamedTuple

import grpc
import orjson
from grpc_health.v1 import health, health_pb2_grpc

from peerlode_core import calls, errors
from peerlode_core.telemetry import hooks, logs

DEADLINE_SECONDS = 60
STREAM_SECONDS = 3600
MESSAGE_BYTES = 64 << 20
STATUSES = {
    errors.InvalidError: grpc.StatusCode.INVALID_ARGUMENT,
    errors.NotFoundError: grpc.StatusCode.NOT_FOUND,
    errors.ConflictError: grpc.StatusCode.FAILED_PRECONDITION,
    errors.TooLargeError: grpc.StatusCode.RESOURCE_EXHAUSTED,
    errors.UnavailableError: grpc.StatusCode.UNAVAILABLE,
}
_OUTAGES = grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.DEADLINE_EXCEEDED, grpc.StatusCode.CANCELLED
_TOKEN, _BAGGAGE = "peerlode-token-bin", "peerlode-baggage-bin"
_LONGEST_DETAIL = 800  # a status travels in a header, percent-encoded
_log = logging.getLogger(__name__)
Options = Sequence[tuple[str, Any]]


class Listener(NamedTuple):
    server: grpc.Server
    port: int
    health: Any


def listen(address: str, token: str, options: Options = (), first: Sequence[grpc.ServerInterceptor] = ()) -> Listener:
    """A server that is not yet started. Its health service alone needs no token."""
    options = [("grpc.max_receive_message_length", MESSAGE_BYTES), ("grpc.so_reuseport", 0), *options]
    # Services call each other, so a call may hold a few threads; there are more than the gateway has requests.
    server = grpc.server(ThreadPoolExecutor(256), interceptors=[*first, _Answering(token.encode())], options=options)
    states = health.HealthServicer()
    health_pb2_grpc.add_HealthServicer_to_server(states, server)
    try:
        return Listener(server, server.add_insecure_port(address), states)
    except RuntimeError:
        raise errors.UnavailableError(f"Cannot listen on {address}. Is the port in use?") from None


def connect(address: str, token: str, options: Options = (), last: Sequence[Any] = ()) -> grpc.Channel:
    options = [("grpc.max_receive_message_length", MESSAGE_BYTES), ("grpc.enable_http_proxy", 0), *options]
    return grpc.intercept_channel(grpc.insecure_channel(address, options), _Calling(token.encode()), *last)


def is_outage(error: BaseException) -> bool:
    """Whether a failure is that of something else, which may come back."""
    return isinstance(error, errors.UnavailableError) or (isinstance(error, grpc.Call) and error.code() in _OUTAGES)


def cause_of(error: BaseException) -> str:
    return error.details() if isinstance(error, grpc.Call) else str(error)


class _Answering(grpc.ServerInterceptor):
    def __init__(self, token: bytes) -> None:
        self._token = token

    def intercept_service(self, continuation: Callable[[Any], Any], handler_call_details: Any) -> Any:
        handler = continuation(handler_call_details)
        if handler is None or handler_call_details.method.startswith("/grpc."):
            return handler

        def answer(request: Any, context: grpc.ServicerContext) -> Any:
            with self._served(handler_call_details, context):
                return (handler.unary_unary or handler.stream_unary)(request, context)

        def stream(request: Any, context: grpc.ServicerContext) -> Iterator[Any]:
            with self._served(handler_call_details, context):
                yield from handler.unary_stream(request, context)

        if handler.response_streaming:
            return handler._replace(unary_stream=stream)
        return handler._replace(**{"stream_unary" if handler.request_streaming else "unary_unary": answer})

    @contextmanager
    def _served(self, details: Any, context: grpc.ServicerContext) -> Iterator[None]:
        metadata = dict(details.invocation_metadata)
        if not hmac.compare_digest(metadata.get(_TOKEN, b""), self._token):
            context.abort(grpc.StatusCode.UNAUTHENTICATED, "The services' PEERLODE_SERVICE_TOKEN values differ.")
        calls.baggage.set(orjson.loads(metadata.get(_BAGGAGE, b"{}")))
        with hooks.answering(details.method, context):
            try:
                yield
            except errors.PeerlodeError as error:
                if is_outage(error):
                    logs.outages.warning("A call was refused: %s", error)
                context.abort(STATUSES[type(error)], str(error)[:_LONGEST_DETAIL])
            except grpc.RpcError as error:
                if not isinstance(error, grpc.Call):  # the caller has gone
                    raise
                context.abort(error.code(), error.details())
            except Exception:
                _log.exception("A call failed.")
                context.abort(grpc.StatusCode.INTERNAL, "peerlode failed; its log has the cause.")


class _Calling(grpc.UnaryUnaryClientInterceptor, grpc.UnaryStreamClientInterceptor, grpc.StreamUnaryClientInterceptor):
    def __init__(self, token: bytes) -> None:
        self._token = token

    def intercept_unary_unary(self, continuation: Any, client_call_details: Any, request: Any) -> Any:
        return self._call(continuation, client_call_details, request, DEADLINE_SECONDS)

    def intercept_unary_stream(self, continuation: Any, client_call_details: Any, request: Any) -> Any:
        return self._call(continuation, client_call_details, request, STREAM_SECONDS)

    def intercept_stream_unary(self, continuation: Any, client_call_details: Any, request_iterator: Any) -> Any:
        return self._call(continuation, client_call_details, request_iterator, STREAM_SECONDS)

    def _call(self, continuation: Any, details: Any, request: Any, seconds: int) -> Any:
        return hooks.calling(details.method, lambda: continuation(self._completed(details, seconds), request))

    def _completed(self, details: Any, seconds: int) -> Any:
        metadata = (_TOKEN, self._token), (_BAGGAGE, orjson.dumps(dict(calls.baggage.get())))
        return SimpleNamespace(**details._asdict() | {"timeout": details.timeout or seconds, "metadata": metadata})
