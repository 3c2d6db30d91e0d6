"""The metrics and spans of gRPC calls, background steps and events in Kafka."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import grpc

from peerlode_core import calls
from peerlode_core.telemetry import metrics, tracing

# The other codes tell of a caller's mistake.
_FAULTS = {"UNKNOWN", "DEADLINE_EXCEEDED", "UNIMPLEMENTED", "INTERNAL", "UNAVAILABLE", "DATA_LOSS", "UNAUTHENTICATED"}


@contextmanager
def answering(path: str, context: Any) -> Iterator[None]:
    """Around a servicer's method, and around what turns its errors into statuses."""
    method, began, code = path[1:], time.perf_counter(), "CANCELLED"
    span = tracing.begin(method, "SERVER", _of_call(method), calls.baggage.get())
    calls.baggage.set({**calls.baggage.get(), **span.baggage()})  # never reset: a stream may end on another thread
    try:
        yield
        code = "OK"
    finally:
        code = context.code().name if context.code() else code
        metrics.grpc_seconds.labels(method.removeprefix("peerlode."), code).observe(time.perf_counter() - began)
        _end(span, code)


def calling(path: str, call: Callable[[], Any]) -> Any:
    """`call` sends the baggage, and returns gRPC's future."""
    span = tracing.begin(path[1:], "CLIENT", _of_call(path[1:]), calls.baggage.get())
    if not (entries := span.baggage()):
        return call()
    with calls.carrying(**entries):
        future = call()
    future.add_done_callback(lambda done: _end(span, (done.code() or grpc.StatusCode.UNKNOWN).name))
    return future


@contextmanager
def stepping(loop: str) -> Iterator[None]:
    """A step learns from its job or its events which request it serves, so its span is made afterwards."""
    since_ns, began, failure = time.time_ns(), time.perf_counter(), ""
    try:
        yield
    except Exception as error:
        failure = type(error).__name__
        raise
    finally:
        metrics.step_seconds.labels(loop).observe(time.perf_counter() - began)
        span = tracing.begin(f"step {loop}", "INTERNAL", {}, calls.baggage.get(), since_ns)
        if failure:
            span.fail(failure)
        span.end()


def sending(spans: ExitStack, trail: str, topic: str, position: int) -> str:
    """The trail for the event's headers. Its span ends with the stack."""
    return tracing.hop(spans, trail, f"send {topic}", "PRODUCER", _of_event(topic, position))


def received(trail: str, topic: str, position: int) -> str:
    """The trail to store with the event."""
    with ExitStack() as spans:
        return tracing.hop(spans, trail, f"receive {topic}", "CONSUMER", _of_event(topic, position))


def _of_event(topic: str, position: int) -> tracing.Attributes:
    return {"messaging.system": "kafka", "messaging.destination.name": topic, "peerlode.position": position}


def _of_call(method: str) -> tracing.Attributes:
    return {"rpc.system.name": "grpc", "rpc.method": method}


def _end(span: tracing.Span, code: str) -> None:
    span.describe({"rpc.response.status_code": code})
    if code in _FAULTS:
        span.fail(code)
    span.end()
