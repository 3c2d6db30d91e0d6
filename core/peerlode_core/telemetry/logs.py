"""Logs as JSON lines on standard error, for the cluster's processes and their workers."""

import json
import logging
import re
import sys
import threading
import traceback
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import TYPE_CHECKING
from urllib.parse import unquote

from peerlode_core import calls, contact
from peerlode_core.telemetry import tracing

if TYPE_CHECKING:
    from peerlode_core.settings import Settings

QUIET_SECONDS = 60
_PLACE = re.compile(r'^  (File ".+", line \d+, in \S+)$|^([A-Za-z_][\w.]*(?:Error|Exception))(?::|$)', re.MULTILINE)
_URL_PASSWORD = re.compile(r"://[^:/@]*:(.+)@|[?&]password=([^&]+)")
_log = logging.getLogger(__name__)
outages = logging.getLogger("outages")  # for calls that something else's outage has failed
outages.addHandler(logging.NullHandler())  # a command prints the same as its error
_REPEATERS = "outages", "kafka", "elastic_transport", "opentelemetry", "urllib3"


@dataclass(frozen=True)
class Setup:
    service: str
    secrets: tuple[str, ...] = field(repr=False)


def start(service: str, settings: "Settings") -> None:
    hidden = [value.get_secret_value() for _, value in settings if hasattr(value, "get_secret_value")]
    texts = [*hidden, *(value for _, value in settings if isinstance(value, str))]
    passwords = ["".join(groups) for text in texts for groups in _URL_PASSWORD.findall(text)]
    secrets = {*hidden, *passwords, *map(unquote, passwords)} - {""}
    install(Setup(service, tuple(sorted(secrets, key=len, reverse=True))))


def installed() -> Setup | None:
    """For a worker to install."""
    formatters = (handler.formatter for handler in logging.root.handlers)
    return next((formatter.setup for formatter in formatters if isinstance(formatter, JsonLines)), None)


def install(setup: Setup) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonLines(setup))
    handler.addFilter(_Repeats())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)  # below that, libraries log data
    logging.getLogger("kafka").setLevel(logging.ERROR)  # it warns of each ordinary start and rebalance
    logging.captureWarnings(True)
    for package in "", "_core", "_gateway", "_extractor", "_disambiguator", "_topic_model", "_wiki_mapper", "_search":
        logging.getLogger(f"peerlode{package}").setLevel(logging.INFO)
    sys.excepthook = lambda _, error, __: _log.critical("The process failed.", exc_info=error)
    threading.excepthook = lambda failure: _log.error("A thread failed.", exc_info=failure.exc_value)


def places(error: BaseException) -> list[str]:
    """A traceback's frames and types, a worker's too, without the messages: those may quote a manuscript."""
    return [frame or kind for frame, kind in _PLACE.findall("".join(traceback.format_exception(error)))]


class JsonLines(logging.Formatter):
    """A record's `extra={"fields": {...}}` become fields of the line."""

    def __init__(self, setup: Setup) -> None:
        super().__init__()
        self.setup = setup

    def format(self, record: logging.LogRecord) -> str:
        error = record.exc_info[1] if record.exc_info else None
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "service": self.setup.service,
            "pid": record.process,
            "logger": record.name,
            "message": self._cleaned(record.getMessage()),
            "request_id": calls.baggage.get().get("request_id"),
            "trace_id": tracing.trace_id(),
            **getattr(record, "fields", {}),
            "error": error and type(error).__name__,
            "stack": error and places(error),
        }
        return json.dumps({name: value for name, value in line.items() if value is not None})

    def _cleaned(self, message: str) -> str:
        for secret in self.setup.secrets:
            message = message.replace(secret, "***")
        return contact.separate(message)[0]


class _Repeats(logging.Filter):
    """While a server is down, that is said many times a second. Each line of code gets a turn a minute."""

    def __init__(self) -> None:
        super().__init__()
        self._last: dict[tuple[str, int], float] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        if record.name.partition(".")[0] not in _REPEATERS:
            return True
        if record.created - self._last.get(place := (record.pathname, record.lineno), 0) < QUIET_SECONDS:
            return False
        self._last[place] = record.created
        return True
