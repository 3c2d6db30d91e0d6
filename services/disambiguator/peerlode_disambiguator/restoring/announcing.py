"""Publishes whatever the consumers of the change feed and of the topic need, to arrive at the restored network."""

from collections.abc import Sequence

import sqlalchemy as sa

from peerlode_core.cloudevents import TOMBSTONE
from peerlode_core.database import delete_in
from peerlode_core.jobs import now
from peerlode_core.stubs.events.v1.profile_pb2 import ProfileChanged
from peerlode_disambiguator import publishing
from peerlode_disambiguator import tables as t
from peerlode_disambiguator.profiles import changed_fields
from peerlode_disambiguator.restoring.witnesses import ERASED, Seen, Witness, latest_events, newest_of


def announce(connection: sa.Connection, witnesses: Sequence[Witness], floor: int) -> None:
    """An event that every witness has keeps its place. The others come after `floor`, which is past every cursor."""
    own, later, telling = latest_events(connection), newest_of(witnesses), [w.people for w in witnesses if w.people]
    changes = {
        person: _following(own.get(person), later.get(person))
        for person in sorted(own.keys() | later.keys() if telling else ())
        if person not in own or not all(_is_known(own[person], people.get(person), floor) for people in telling)
    }
    delete_in(connection, t.profile_events.c.person_id, changes)
    # The living come first, so that a consumer already knows the survivor that a merge names.
    ordered = sorted(changes, key=lambda person: not changes[person][0].HasField("profile"))
    publishing.record(connection, {person: changes[person][0] for person in ordered})
    publishing.record(connection, {person: events[1] for person, events in changes.items() if events[1:]})


def _is_known(own: Seen, seen: Seen | None, floor: int) -> bool:
    return bool(
        seen
        and (own.position or 0) <= floor
        and seen.position in (None, own.position)
        and (own.payload == seen.payload or (own.version == seen.version and _is_same(own.event, seen.event)))
    )


def _following(own: Seen | None, later: Seen | None) -> list[ProfileChanged]:
    """The person's restored state, under a version that no consumer has had with another state."""
    ours, theirs = (seen.event if seen else ProfileChanged(change="removed") for seen in (own, later))
    version = max(ours.version, theirs.version)
    if theirs.change == TOMBSTONE and not ours.HasField("profile") and theirs.version == version:
        return [theirs]
    if ours.change in ERASED or (theirs.change in ERASED and not ours.HasField("profile")):
        return [ProfileChanged(version=version + step, change=kind, time=now()) for step, kind in enumerate(ERASED, 1)]
    if ours.version > theirs.version:
        return [ours]
    if _is_same(ours, theirs):
        return [theirs]
    event = ProfileChanged(version=version + 1, change=ours.change, time=now(), merged_into=ours.merged_into)
    if ours.HasField("profile"):
        event.profile.CopyFrom(ours.profile)
        event.changed_fields.extend(changed_fields(theirs.profile, ours.profile))
        event.change = "updated" if theirs.HasField("profile") else "created"
    return [event]


def _is_same(one: ProfileChanged, other: ProfileChanged) -> bool:
    return (
        one.profile == other.profile
        and one.merged_into == other.merged_into
        and (one.change in ERASED) == (other.change in ERASED)
    )
