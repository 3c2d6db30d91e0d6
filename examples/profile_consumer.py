"""Keeps a copy of every peerlode profile, from the public topic alone. It needs only kafka-python.

python examples/profile_consumer.py localhost:9092             # prints every profile, as JSON Lines
python examples/profile_consumer.py localhost:9092 --follow    # prints each change, and waits for more
"""

import argparse
import json
import sys

from kafka import KafkaConsumer, TopicPartition
from kafka.errors import KafkaError


class Profiles:
    """`profiles` maps the id of each living person to their profile. Other options go to `KafkaConsumer`."""

    def __init__(self, servers, topic="peerlode.profiles", **options):
        self.profiles, self.versions, self.merged_into = {}, {}, {}
        self._consumer = KafkaConsumer(
            bootstrap_servers=servers, auto_offset_reset="earliest", allow_auto_create_topics=False, **options
        )
        # A copy in memory needs the whole topic at every start, so it joins no group and commits no offset.
        self._partitions = [TopicPartition(topic, n) for n in self._consumer.partitions_for_topic(topic) or ()]
        if not self._partitions:
            self.close()
            raise LookupError(f"There is no topic {topic}.")
        self._consumer.assign(self._partitions)

    def apply(self, message):
        """Returns the event's kind and the person's id, or None for an event that is not news."""
        headers = dict(message.headers)
        person, _, version = headers["ce_id"].decode().rpartition(".")
        if int(version) <= self.versions.get(person, 0):  # delivery is at least once
            return None
        self.versions[person] = int(version)
        # Compaction keeps only a person's last event, so none may depend on an earlier one.
        self.profiles.pop(person, None)
        self.merged_into.pop(person, None)
        data = json.loads(message.value) if message.value else {}  # a tombstone has no value
        if data.get("profile"):
            self.profiles[person] = data["profile"]
        if data.get("merged_into"):
            self.merged_into[person] = data["merged_into"]
        return headers["ce_type"].decode().removeprefix("peerlode.profile."), person

    def poll(self, seconds=0.5):
        """Applies what has arrived, and returns the news."""
        batches = self._consumer.poll(timeout_ms=seconds * 1000).values()
        return [news for messages in batches for message in messages if (news := self.apply(message))]

    def catch_up(self):
        """Reads up to what is now the topic's end, and returns `profiles`."""
        ends = self._consumer.end_offsets(self._partitions)
        while any((self._consumer.position(partition) or 0) < end for partition, end in ends.items()):
            self.poll()
        return self.profiles

    def find(self, person):
        """The profile that an id leads to through any merges, or None."""
        seen = set()
        while person in self.merged_into and person not in seen:  # partitions are not read in step
            seen.add(person)
            person = self.merged_into[person]
        return self.profiles.get(person)

    def close(self):
        self._consumer.close()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("servers", help="host:port, separated by commas")
    parser.add_argument("--topic", default="peerlode.profiles")
    parser.add_argument("--follow", action="store_true")
    arguments = parser.parse_args()
    copy = Profiles(arguments.servers.split(","), arguments.topic)
    try:
        while arguments.follow:
            for change, person in copy.poll():
                print(json.dumps({"change": change, "id": person, "profile": copy.profiles.get(person)}), flush=True)
        for profile in copy.catch_up().values():
            print(json.dumps(profile))
    finally:
        copy.close()


if __name__ == "__main__":
    try:
        main()
    except (KafkaError, LookupError) as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        pass
