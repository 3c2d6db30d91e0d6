"""Clients for the operator's brokers, with the operator's credentials and prefix."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any

from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer, TopicPartition
from kafka.errors import KafkaError, KafkaTimeoutError

from peerlode_core.errors import InvalidError, UnavailableError
from peerlode_core.kafka import causes
from peerlode_core.settings import Settings

MESSAGE_BYTES = 1_000_000  # under a broker's default limit
WAIT_SECONDS = 10
Headers = list[tuple[str, bytes]]
Outgoing = tuple[bytes | None, bytes | None, Headers, *tuple[int, ...]]


class Broker:
    def __init__(self, settings: Settings) -> None:
        if not settings.kafka_servers:
            raise InvalidError("The cluster needs PEERLODE_KAFKA_SERVERS.")
        self._servers, self._prefix = settings.kafka_servers, settings.kafka_prefix
        # A password is not sent in the clear unless the operator says so.
        secure = (
            bool(settings.kafka_ca_file or settings.kafka_username)
            if settings.kafka_tls is None
            else settings.kafka_tls
        )
        self._options: dict[str, Any] = {
            "bootstrap_servers": [server.strip() for server in self._servers.split(",")],
            "security_protocol": "SASL_" * bool(settings.kafka_username) + ("SSL" if secure else "PLAINTEXT"),
            "ssl_cafile": settings.kafka_ca_file and str(settings.kafka_ca_file),
            "bootstrap_timeout_ms": WAIT_SECONDS * 1000,
            "reconnect_backoff_max_ms": 2000,
        }
        if settings.kafka_username:
            self._options |= {
                "sasl_mechanism": settings.kafka_mechanism,
                "sasl_plain_username": settings.kafka_username,
                "sasl_plain_password": settings.kafka_password.get_secret_value() if settings.kafka_password else "",
            }

    def named(self, name: str) -> str:
        """A topic's or a group's full name."""
        return self._prefix + name

    def admin(self) -> KafkaAdminClient:
        return KafkaAdminClient(**self._options)

    def producer(self) -> KafkaProducer:
        """Idempotent, so that a retry neither doubles a message nor changes the order."""
        timeouts = {"request_timeout_ms": WAIT_SECONDS * 1000, "delivery_timeout_ms": 2 * WAIT_SECONDS * 1000}
        limits = {
            "max_block_ms": WAIT_SECONDS * 1000,
            "batch_size": 200_000,
            "max_request_size": MESSAGE_BYTES + 40_000,
        }
        return KafkaProducer(
            **self._options, **timeouts, **limits, enable_idempotence=True, acks=-1, allow_auto_create_topics=False
        )

    def consumer(self, group: str | None = None) -> KafkaConsumer:
        """It starts at the oldest message, and commits only when told to."""
        return KafkaConsumer(
            **self._options,
            group_id=group and self.named(group),
            enable_auto_commit=False,
            auto_offset_reset="earliest",
            allow_auto_create_topics=False,
        )

    def records(self, topic: str) -> Iterator[Any]:
        """All that the topic of this full name holds now."""
        with closing(self.consumer()) as consumer:
            consumer.assign(
                wanted := [TopicPartition(topic, number) for number in consumer.partitions_for_topic(topic)]
            )
            ends, heard = consumer.end_offsets(wanted), time.monotonic()
            while any((consumer.position(partition, 1000) or 0) < end for partition, end in ends.items()):
                if time.monotonic() > heard + 3 * WAIT_SECONDS:
                    raise KafkaTimeoutError(f"{topic} cannot be read to its end")
                for batch in consumer.poll(200, max_records=5000).values():
                    yield from batch
                    heard = time.monotonic()

    @contextmanager
    def explained(self) -> Iterator[None]:
        try:
            yield
        except KafkaError as error:
            cause, advice = causes.explain(error)
            raise UnavailableError(f"Kafka at {self._servers} cannot be used ({cause}). {advice}") from None


class Lasting:
    """A client that connects when it is first used, and again after any failure, so that it keeps nothing half done."""

    def __init__(self, broker: Broker, connect: Callable[[], Any]) -> None:
        self._broker, self._connect = broker, connect
        self._client: Any = None

    @contextmanager
    def used(self) -> Iterator[Any]:
        with self._broker.explained():
            self._client = self._client or self._connect()
            try:
                yield self._client
            except Exception:
                self.close()
                raise

    def close(self) -> None:
        client, self._client = self._client, None
        with suppress(KafkaError):
            if isinstance(client, KafkaProducer):
                client.close(timeout=0)
            elif isinstance(client, KafkaConsumer):
                client.close(autocommit=False, timeout_ms=2000)
            elif client:
                client.close()


def send_all(producer: KafkaProducer, topic: str, messages: Iterable[Outgoing]) -> None:
    """Returns once the brokers have them all. Each is a key, a value, headers and, if it matters, a partition."""
    futures = [producer.send(topic, value, key, headers, *partition) for key, value, headers, *partition in messages]
    for future in futures:
        future.get(3 * WAIT_SECONDS)
