"""Makes the topics that are missing, and checks those that the operator made."""

from collections.abc import Iterable
from contextlib import closing

from kafka.admin import ConfigResource, ConfigResourceType

from peerlode_core.errors import ConflictError
from peerlode_core.kafka.broker import MESSAGE_BYTES, Broker

PROFILES, DEAD_LETTERS = "profiles", "dead-letters"
PROFILE_PARTITIONS = 6
_DAY = 86_400_000
# An outbox keeps each event until it is applied, so the internal topics need not keep people's details for long.
_INTERNAL = {"cleanup.policy": "delete", "retention.ms": _DAY, "segment.ms": _DAY}
_DEAD = _INTERNAL | {"retention.ms": 14 * _DAY}
# What an erasure or a hidden name supersedes is gone within a day. A tombstone is only an id, and stays.
_COMPACTED = {"cleanup.policy": "compact", "max.compaction.lag.ms": _DAY, "delete.retention.ms": 3650 * _DAY}
_LONGEST_COMPACTION_LAG = 30 * _DAY


def prepare(broker: Broker, streams: Iterable[str]) -> list[str]:
    """Returns the topics that it made. They get the brokers' own replication factor."""
    wanted = dict.fromkeys(streams, _INTERNAL) | {DEAD_LETTERS: _DEAD, PROFILES: _COMPACTED}
    with broker.explained(), closing(broker.admin()) as admin:
        present = set(admin.list_topics())
        missing = {
            broker.named(name): {
                "num_partitions": PROFILE_PARTITIONS if name == PROFILES else 1,
                "configs": {key: str(value) for key, value in configs.items()},
            }
            for name, configs in wanted.items()
            if broker.named(name) not in present
        }
        if missing:
            admin.create_topics(missing, wait_for_metadata=True)
        found = {broker.named(name): name for name in wanted if broker.named(name) in present}
        if not found:
            return list(missing)
        resources = [ConfigResource(ConfigResourceType.TOPIC, topic) for topic in found]
        described = admin.describe_configs(resources, config_filter="all")["topic"]
        faults = [
            f"{topic['name']} {fault}."
            for topic in admin.describe_topics(list(found))
            for fault in _faults(
                found[topic["name"]],
                len(topic["partitions"]),
                {key: config["value"] for key, config in described[topic["name"]].items()},
            )
        ]
    if faults:
        raise ConflictError(" ".join(faults))
    return list(missing)


def _faults(name: str, partitions: int, configs: dict[str, str]) -> Iterable[str]:
    if not configs:
        yield "cannot be checked without the DescribeConfigs right"
        return
    if name == PROFILES:
        if configs["cleanup.policy"] != "compact":
            yield "needs cleanup.policy=compact, so that it keeps each person's latest event and no erased one"
        if int(configs.get("max.compaction.lag.ms", 0)) > _LONGEST_COMPACTION_LAG:
            yield f"needs a max.compaction.lag.ms of at most {_LONGEST_COMPACTION_LAG}, so that erased people leave it"
    elif "compact" in configs["cleanup.policy"]:
        yield "must not be compacted: set cleanup.policy=delete"
    if name not in (PROFILES, DEAD_LETTERS) and partitions != 1:
        yield f"has {partitions} partitions, and needs exactly one to keep its order"
    if int(configs["max.message.bytes"]) < MESSAGE_BYTES:
        yield f"needs a max.message.bytes of at least {MESSAGE_BYTES}"
