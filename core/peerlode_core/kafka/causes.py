"""Why a connection to the brokers failed. kafka-python raises a mere timeout, and tells the cause only to its log."""

import logging
import time

_FRESH_SECONDS = 15
_ADVICE = {  # by a sign in the cause, the most telling first
    "CERTIFICATE_VERIFY_FAILED": "Check PEERLODE_KAFKA_CA_FILE, and that the certificate names this host.",
    "UnsupportedSaslMechanism": "Check PEERLODE_KAFKA_MECHANISM.",
    "SaslAuthenticationFailed": "Check PEERLODE_KAFKA_USERNAME and _PASSWORD.",
    "AuthorizationFailed": "The user lacks a right that docs/operations.md lists.",
    # The client often loses the broker's last answer with the connection.
    "socket disconnected": "Check PEERLODE_KAFKA_USERNAME and _PASSWORD, and _TLS: a broker hangs up on wrong ones.",
    "": "If it is running, check PEERLODE_KAFKA_USERNAME, _PASSWORD, _MECHANISM, _TLS and _CA_FILE.",
}


class _Witness(logging.Filter):
    cause, seen_at = "", 0.0

    def filter(self, record: logging.LogRecord) -> bool:
        is_failure = str(record.msg).startswith("Bootstrap connection to")
        cause = str(record.args[1]) if is_failure and isinstance(record.args, tuple) else ""
        # Of many tries, the most telling one counts: the deadline often cuts the last one short.
        if cause and (_rank(cause) <= _rank(self.cause) or not self.is_fresh()):
            self.cause, self.seen_at = cause, record.created
        return record.levelno >= logging.ERROR

    def is_fresh(self) -> bool:
        return time.time() < self.seen_at + _FRESH_SECONDS


_witness = _Witness()
logging.getLogger("kafka.net.manager").setLevel(logging.WARNING)
logging.getLogger("kafka.net.manager").addFilter(_witness)


def explain(error: Exception) -> tuple[str, str]:
    """The cause, and what to do about it."""
    is_hidden = "Unable to bootstrap" in str(error) and _witness.is_fresh()
    cause = _witness.cause if is_hidden else str(error)
    return cause, list(_ADVICE.values())[_rank(cause)]


def _rank(cause: str) -> int:
    return next(rank for rank, sign in enumerate(_ADVICE) if sign in cause)
