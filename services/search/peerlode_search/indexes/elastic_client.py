"""The connection to Elasticsearch, and its failures in plain words."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import elasticsearch
from elasticsearch.serializer import OrjsonSerializer

from peerlode_core.errors import InvalidError, UnavailableError
from peerlode_core.settings import Settings
from peerlode_search.indexes import LOST

READ_SECONDS, WRITE_SECONDS = 10, 120
_CONNECTIONS = 32
_ADVICE = {
    401: "Check PEERLODE_ELASTICSEARCH_USERNAME and _PASSWORD, or _API_KEY.",
    403: "The user must be allowed to manage, read and write the indexes that start with the prefix.",
}


def connect(settings: Settings) -> elasticsearch.Elasticsearch:
    """Nothing is sent until the first request. Several nodes' URLs are separated by commas."""
    logging.getLogger("elastic_transport").setLevel(logging.ERROR)  # it logs every request; failures are raised
    options: dict[str, Any] = {}
    if settings.elasticsearch_api_key:
        options["api_key"] = settings.elasticsearch_api_key.get_secret_value()
    elif settings.elasticsearch_username:
        password = settings.elasticsearch_password
        options["basic_auth"] = settings.elasticsearch_username, password.get_secret_value() if password else ""
    if settings.elasticsearch_ca_file:
        options["ca_certs"] = str(settings.elasticsearch_ca_file)
    try:
        return elasticsearch.Elasticsearch(
            [url.strip() for url in (settings.elasticsearch_url or "").split(",")],
            serializer=OrjsonSerializer(),
            connections_per_node=_CONNECTIONS,
            request_timeout=READ_SECONDS,
            max_retries=1,
            **options,
        )
    except ValueError:  # its message may quote a password
        raise InvalidError(
            "PEERLODE_ELASTICSEARCH_URL must look like https://host:9200, and with a CA file it must be https."
        ) from None


@contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except elasticsearch.SSLError as error:
        advice = "For a private CA, set PEERLODE_ELASTICSEARCH_CA_FILE."
        raise UnavailableError(f"TLS with Elasticsearch failed: {error.message}. {advice}") from None
    except elasticsearch.ConnectionTimeout:
        raise UnavailableError("Elasticsearch did not answer in time.") from None
    except elasticsearch.TransportError as error:
        raise UnavailableError(f"Elasticsearch cannot be reached: {error.message}.") from None
    except elasticsearch.ApiError as error:
        cause = error.body.get("error") if isinstance(error.body, dict) else None
        raise refusal(error.status_code, cause if isinstance(cause, dict) else {"type": error.message}) from None


def refusal(status: int, error: dict[str, Any]) -> UnavailableError:
    if error["type"] == "index_not_found_exception":
        return UnavailableError(LOST)
    reason = _ADVICE[status] if error["type"] == "security_exception" and status in _ADVICE else error.get("reason")
    return UnavailableError(f"Elasticsearch answered {status} ({error['type']}). {reason or ''}".strip())
