"""Why a connection to the brokers failed. kafka-python raises a mere timeout, and tells the cause only to its log."""

import logging
import time

_FRESH_SECONDS = 15
_ADVICE = {
    "CERTIFICATE_VERIFY_FAILED": "Check PEERLODE_KAFKA_CA_FILE, and that the certificate names this host.",
    "UnsupportedSaslMechanism": "Check PEERLODE_KAFKA_MECHANISM.",
    "SaslAuthenticationFailed": "Check PEERLODE_KAFKA_USERNAME and _PASSWORD.",
    "AuthorizationFailed": "The user lacks a right that docs/operations.md lists.",
}
_OTHERWISE = "If it is running, check PEERLODE_KAFKA_USERNAME, _PASSWORD, _MECHANISM, _TLS and _CA_FILE."


class _Witness(logging.Filter):
    cause, seen_at = "", 0.0

    def filter(self, record: logging.LogRecord) -> bool:
        is_failure = str(record.msg).startswith("Bootstrap connection to")
        cause = str(record.args[1]) if is_failure and isinstance(record.args, tuple) else ""
        if cause and "Timeout" not in cause:  # the deadline often cuts the last try short
            self.cause, self.seen_at = cause, record.created
        return record.levelno >= logging.ERROR


_witness = _Witness()
logging.getLogger("kafka.net.manager").setLevel(logging.WARNING)
logging.getLogger("kafka.net.manager").addFilter(_witness)


def explain(error: Exception) -> tuple[str, str]:
    """The cause, and what to do about it."""
    is_hidden = "Unable to bootstrap" in str(error) and time.time() < _witness.seen_at + _FRESH_SECONDS
    cause = _witness.cause if is_hidden else str(error)
    return cause, next((advice for sign, advice in _ADVICE.items() if sign in cause), _OTHERWISE)
