"""What is known of the request that some work is for. It travels on every gRPC call and into workers."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from types import MappingProxyType

import orjson

TRACE_KEYS = "traceparent", "tracestate", "request_id"
baggage: ContextVar[Mapping[str, str]] = ContextVar("baggage", default=MappingProxyType({}))


@contextmanager
def carrying(**entries: str) -> Iterator[None]:
    """Adds to the baggage for the block."""
    before = baggage.set({**baggage.get(), **entries})
    try:
        yield
    finally:
        baggage.reset(before)


def trail() -> str:
    """The part that stays with a queued job or an event: it tells where work came from, and grants nothing."""
    kept = {key: value for key, value in baggage.get().items() if key in TRACE_KEYS}
    return orjson.dumps(kept).decode() if kept else ""


def follow(stored_trail: str) -> None:
    """Makes what this thread does next part of that request."""
    baggage.set(orjson.loads(stored_trail) if stored_trail else {})
