"""Readies a backup's network, in a database of its own, to take the place of another."""

import time
from collections.abc import Collection, Sequence
from functools import cached_property

import sqlalchemy as sa

from peerlode_core import events, ids
from peerlode_core.database import Database, insert_all, rows_in
from peerlode_core.settings import Settings
from peerlode_core.storage import counter, inbox, outbox, set_counter
from peerlode_core.stubs.disambiguator.v1.corrections_pb2 import CorrectRequest
from peerlode_core.stubs.events.v1.internal_pb2 import PapersExtracted
from peerlode_disambiguator import backlog, profiles, publishing, store
from peerlode_disambiguator import tables as t
from peerlode_disambiguator.consumer import Consumer
from peerlode_disambiguator.feed import topic
from peerlode_disambiguator.identity.feedback import Kind
from peerlode_disambiguator.restoring import announcing, erased, witnesses
from peerlode_disambiguator.restoring.witnesses import Hiding, Witness

# Where the replaced database is lost, only the clock is sure to be past its cursors. They hold 48 bits, until 2109.
_CLOCK_START, _EVENTS_A_SECOND = 1_577_836_800, 100_000


def is_empty(connection: sa.Connection) -> bool:
    return not (store.has_rows(connection, t.records) or store.has_rows(connection, t.listings))


def paper_count(connection: sa.Connection) -> int:
    return connection.scalar(sa.select(sa.func.count()).select_from(t.papers)) or 0


class Restored:
    def __init__(self, settings: Settings, database: Database, extracted: events.EventLog[PapersExtracted]) -> None:
        self._settings, self._database, self._extracted = settings, database, extracted

    def end_imports(self, numbers: Collection[int]) -> set[int]:
        """Of the extractor's imports, returns those that the network has only in part or not at all."""
        with self._database.write() as connection:
            complete = dict(connection.execute(sa.select(t.imports.c.id, t.imports.c.complete)).all())
            dead = {PapersExtracted.FromString(row.payload).import_id for row in connection.execute(sa.select(inbox))}
            connection.execute(sa.delete(inbox))
            unseen = ({"id": n, "added": 0, "updated": 0, "unchanged": 0} for n in numbers if n not in complete)
            insert_all(connection, t.imports, (row | {"complete": True} for row in unseen))
            connection.execute(sa.update(t.imports).values(complete=True))
        return {number for number in numbers if not complete.get(number) or ids.IMPORT.format(number) in dead}

    def follow(self, seen: Sequence[Witness]) -> list[str]:
        """Returns the ids that the backup has for those who were erased again."""
        with self._database.write() as connection:
            clock = {publishing.EVENTS: int((time.time() - _CLOCK_START) * _EVENTS_A_SECOND)}
            for name in witnesses.NUMBERED:
                reached = (counters.get(name, 0) for counters in (clock, *(witness.counters for witness in seen)))
                set_counter(connection, name, max(counter(connection, name), *reached))
            set_counter(connection, backlog.CONSUMED, 0)
            floor, unresolved = counter(connection, publishing.EVENTS), counter(connection, backlog.UNRESOLVED)
        if unresolved:
            self._writer.step()
        returned = self._erase_again(seen)
        for hiding in (hiding for witness in seen for hiding in witness.hidings):
            self._hide_again(hiding)
        with self._database.write() as connection:
            announcing.announce(connection, seen, floor)
            filled = next((witness.filled for witness in seen if witness.filled), None)
            topic.adopt(connection, filled or topic.Topic(0, 0), floor if filled else 0)
            if filled:  # whoever is not in the backup should leave the topic too
                set_counter(connection, publishing.PURGED, int(time.time()))
            _publish_anew(connection)
        return returned

    @cached_property
    def _writer(self) -> Consumer:
        return Consumer(self._settings, self._database, self._extracted)

    def _erase_again(self, seen: Sequence[Witness]) -> list[str]:
        with self._database.write() as connection:
            hashes = {hashed for witness in seen for hashed in witness.erasures}
            returned = erased.find(connection, witnesses.newest_of(seen), hashes)
            parted = [erased.set_apart(connection, one) for one in returned]
        for doomed, _ in parted:
            self._writer.correct(CorrectRequest(kind=Kind.ERASE, person=ids.PERSON.format(doomed)))
        with self._database.write() as connection:
            rest = {person for _, person in parted if person} | erased.drop_pages(connection)
            backlog.mark_stale(connection, t.stale_persons, rest)
        if rest:
            self._writer.step()
        return [ids.PERSON.format(one.person) for one in returned]

    def _hide_again(self, hiding: Hiding) -> None:
        papers = filter(None, map(ids.PAPER.parse, hiding.profile.paper_ids))
        with self._database.read() as connection:
            authors = rows_in(connection, store.MENTIONS, t.mentions.c.paper_id, papers)
            bearers = [row for row in authors if profiles.is_hidden(row.printed, [hiding])]
            people = {row.person_id for row in bearers}
            found = store.profiles(connection, people & {ids.PERSON.parse(hiding.profile.id)} or people)
        for profile in found.values():
            shown = {profile.name, *profile.other_names} - {hiding.profile.name, *hiding.profile.other_names}
            if any(profiles.is_hidden(name, [hiding]) for name in shown):
                self._writer.correct(
                    CorrectRequest(kind=Kind.RENAME, person=profile.id, name=hiding.profile.name, hide_former=True)
                )


def _publish_anew(connection: sa.Connection) -> None:
    """The other services start empty, so the log starts again, with every paper."""
    connection.execute(sa.delete(outbox))
    set_counter(connection, "outbox", 0)
    publishing.publish_papers(connection, connection.scalars(sa.select(t.papers.c.id)).all())
    connection.execute(sa.update(t.imports).values(network_position=events.last_published(connection)))
