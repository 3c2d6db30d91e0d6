"""gRPC plumbing: servers that turn errors into statuses, and channels that give every call a deadline."""

import logging
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any

import grpc
from grpc_health.v1 import health, health_pb2_grpc

from peerlode_core import errors

DEADLINE_SECONDS = 60
MESSAGE_BYTES = 64 << 20
STATUSES = {
    errors.InvalidError: grpc.StatusCode.INVALID_ARGUMENT,
    errors.NotFoundError: grpc.StatusCode.NOT_FOUND,
    errors.ConflictError: grpc.StatusCode.FAILED_PRECONDITION,
    errors.TooLargeError: grpc.StatusCode.RESOURCE_EXHAUSTED,
    errors.UnavailableError: grpc.StatusCode.UNAVAILABLE,
}
_LONGEST_DETAIL = 800  # a status travels in a header, percent-encoded
_log = logging.getLogger(__name__)


def listen(address: str) -> tuple[grpc.Server, int]:
    """A server with a health service, not yet started, and its port."""
    options = [("grpc.max_receive_message_length", MESSAGE_BYTES), ("grpc.so_reuseport", 0)]
    # Services call each other, so a call may hold a few threads; there are more than the gateway has requests.
    server = grpc.server(ThreadPoolExecutor(256), interceptors=[_Statuses()], options=options)
    health_pb2_grpc.add_HealthServicer_to_server(health.HealthServicer(), server)
    return server, server.add_insecure_port(address)


def connect(address: str) -> grpc.Channel:
    options = [("grpc.max_receive_message_length", MESSAGE_BYTES), ("grpc.enable_http_proxy", 0)]
    return grpc.intercept_channel(grpc.insecure_channel(address, options), _Deadlines())


@contextmanager
def _reported(context: grpc.ServicerContext) -> Iterator[None]:
    try:
        yield
    except errors.PeerlodeError as error:
        context.abort(STATUSES[type(error)], str(error)[:_LONGEST_DETAIL])
    except grpc.RpcError as error:
        if not isinstance(error, grpc.Call):  # the caller has gone
            raise
        context.abort(error.code(), error.details())
    except Exception:
        _log.exception("A call failed.")
        context.abort(grpc.StatusCode.INTERNAL, "peerlode failed; its log has the cause.")


class _Statuses(grpc.ServerInterceptor):
    def intercept_service(self, continuation: Callable[[Any], Any], handler_call_details: Any) -> Any:
        handler = continuation(handler_call_details)
        if handler is None or handler_call_details.method.startswith("/grpc."):
            return handler

        def answer(request: Any, context: grpc.ServicerContext) -> Any:
            with _reported(context):
                return (handler.unary_unary or handler.stream_unary)(request, context)

        def stream(request: Any, context: grpc.ServicerContext) -> Iterator[Any]:
            with _reported(context):
                yield from handler.unary_stream(request, context)

        if handler.response_streaming:
            return handler._replace(unary_stream=stream)
        return handler._replace(**{"stream_unary" if handler.request_streaming else "unary_unary": answer})


class _Deadlines(grpc.UnaryUnaryClientInterceptor):
    def intercept_unary_unary(self, continuation: Any, client_call_details: Any, request: Any) -> Any:
        details = client_call_details._asdict() | {"timeout": client_call_details.timeout or DEADLINE_SECONDS}
        return continuation(SimpleNamespace(**details), request)
