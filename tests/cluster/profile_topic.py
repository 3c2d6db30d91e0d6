"""A profile topic of one test's own."""

from contextlib import closing
from functools import partial
from unittest import mock

import sqlalchemy as sa
from kafka.admin import ConfigResource

from examples.profile_consumer import Profiles
from peerlode_core.cloudevents import as_json
from peerlode_core.kafka.broker import Broker
from peerlode_core.kafka.topics import PROFILES
from peerlode_core.settings import Settings
from peerlode_core.stubs.events.v1.profile_pb2 import Profile
from peerlode_disambiguator import tables
from peerlode_disambiguator.feed import relay
from tests.cluster.servers import until

eventually = partial(until, seconds=90)


def profiles_in(database):
    with database.read() as connection:
        stored = connection.scalars(sa.select(tables.persons.c.profile).where(tables.persons.c.profile.is_not(None)))
        return {profile.id: as_json(profile) for profile in map(Profile.FromString, stored)}


class Topic:
    def __init__(self, **settings):
        self.settings = Settings(**settings)
        self.broker = Broker(self.settings)
        self.admin, self.name = self.broker.admin(), self.broker.named(PROFILES)

    def create(self, partitions=3):
        configs = {"cleanup.policy": "compact"}
        self.admin.create_topics({self.name: {"num_partitions": partitions, "configs": configs}})
        self.admin.wait_for_topics([self.name])
        return self

    def delete(self):
        self.admin.delete_topics([self.name])
        eventually(lambda: self.name not in self.admin.list_topics())

    def close(self):
        self.admin.delete_topics([self.name], raise_errors=False)
        self.admin.close()

    def consumer(self):
        return Profiles(self.settings.kafka_servers, self.name)

    def profiles(self):
        """As a new consumer finds them."""
        with closing(self.consumer()) as consumer:
            return consumer.catch_up()

    def messages(self):
        return list(self.broker.records(self.name))

    def mentions(self, text):
        return any(text.encode() in (message.value or b"") for message in self.messages())

    def compact(self, feed):
        """Waits until the broker, prompted by nothing but an idle relay, has dropped every superseded event."""

        def is_compact():
            with mock.patch.object(relay, "REPEAT_SECONDS", 0):
                feed.rest()
            events = {(message.key, dict(message.headers)["ce_id"]) for message in self.messages()}
            return len(events) == len(dict(events))

        self.admin.alter_configs([ConfigResource("topic", self.name, {"max.compaction.lag.ms": "500"})])
        eventually(is_compact)
