"""Traces. The current span is the `traceparent` in `calls.baggage`, so it goes wherever that goes.

Only serving processes record spans. A worker passes the baggage on, and its parent records the span for it: a worker
may be killed at any moment, with whatever it had not yet exported.
"""

import logging
import os
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from typing import TYPE_CHECKING, Literal

import orjson

from peerlode_core import calls

if TYPE_CHECKING:
    from peerlode_core.telemetry.otlp import Tracer

Kind = Literal["INTERNAL", "SERVER", "CLIENT", "PRODUCER", "CONSUMER"]
Attributes = Mapping[str, str | int]
_log = logging.getLogger(__name__)
_tracer: "Tracer | None" = None


class Span:
    """This one records nothing."""

    def describe(self, attributes: Attributes, name: str = "") -> None: ...

    def fail(self, kind: str) -> None:
        """Only the kind of error, because its message may quote a user's text."""

    def end(self) -> None: ...

    def baggage(self) -> dict[str, str]:
        """The entries that make other work this span's child."""
        return {}


_NOTHING = Span()
_OFF = nullcontext(_NOTHING)


@contextmanager
def exporting(service: str) -> Iterator[None]:
    """Records spans during the block, if the OTEL_* variables ask for it."""
    global _tracer
    if not _is_wanted():
        yield
        return
    from peerlode_core.telemetry.otlp import Tracer

    _tracer = tracer = Tracer(service)
    try:
        yield
    finally:
        _tracer = None
        tracer.close()


def begin(name: str, kind: Kind, attributes: Attributes, parent: Mapping[str, str], since_ns: int = 0) -> Span:
    """A child of the span in that baggage. Work that no request led to, such as polling, gets none."""
    return _tracer.begin(name, kind, attributes, parent, since_ns) if _tracer and "traceparent" in parent else _NOTHING


def span(name: str, kind: Kind, attributes: Attributes) -> AbstractContextManager[Span]:
    """A child of the current span, and itself the current one during the block."""
    child = begin(name, kind, attributes, calls.baggage.get())
    return _OFF if child is _NOTHING else _current(child)


def hop(spans: ExitStack, trail: str, name: str, kind: Kind, attributes: Attributes) -> str:
    """For one event of a batch: a span that ends with the stack, and the trail that the event should go on with."""
    if not _tracer or "traceparent" not in (entries := orjson.loads(trail) if trail else {}):
        return trail
    child = spans.enter_context(_ending(begin(name, kind, attributes, entries)))
    return orjson.dumps(entries | child.baggage()).decode()


def request(name: str, headers: Mapping[str, str]) -> AbstractContextManager[Span]:
    """Starts a trace, or goes on with the caller's."""
    return _current(_tracer.begin(name, "SERVER", {}, headers)) if _tracer else _OFF


def trace_id() -> str | None:
    return calls.baggage.get().get("traceparent", "")[3:35] or None


@contextmanager
def _current(current: Span) -> Iterator[Span]:
    with _ending(current), calls.carrying(**current.baggage()):
        yield current


@contextmanager
def _ending(current: Span) -> Iterator[Span]:
    try:
        yield current
    except Exception as error:
        current.fail(type(error).__name__)
        raise
    finally:
        current.end()


def _is_wanted() -> bool:
    def variable(*names: str) -> str:
        return next(filter(None, (os.environ.get(f"OTEL_{name}", "").strip().lower() for name in names)), "")

    exporter, endpoint = (
        variable("TRACES_EXPORTER"),
        variable("EXPORTER_OTLP_TRACES_ENDPOINT", "EXPORTER_OTLP_ENDPOINT"),
    )
    if variable("SDK_DISABLED") == "true" or exporter == "none" or not (exporter or endpoint):
        return False
    protocol = variable("EXPORTER_OTLP_TRACES_PROTOCOL", "EXPORTER_OTLP_PROTOCOL")
    if exporter not in ("", "otlp") or protocol not in ("", "http/protobuf"):
        _log.warning(
            "Traces are off: they need OTEL_TRACES_EXPORTER=otlp and OTEL_EXPORTER_OTLP_PROTOCOL=http/protobuf."
        )
        return False
    return True
