"""Facts, edits and pages as this caller may see them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import sqlalchemy as sa

from peerlode_core import callers, ids
from peerlode_core.database import rows_in
from peerlode_core.institutions import named_in
from peerlode_core.stubs.disambiguator.v1 import facts_pb2 as pb
from peerlode_core.stubs.events.v1.profile_pb2 import Profile
from peerlode_disambiguator import store, views
from peerlode_disambiguator.facts import attaching, standing, veils
from peerlode_disambiguator.facts.fields import CONTACT
from peerlode_disambiguator.facts.tables import WAITING, pages

CANDIDATES_SHOWN = 10


def facts_of(connection: sa.Connection, people: Mapping[int, Profile]) -> dict[int, standing.Standing]:
    found, hidden = standing.of(connection, people, veils.of(connection, people)), veils.every_hidden_name(connection)
    return {
        person: standing.Standing(_shown(own.facts, hidden, people[person].name), list(filter(_may_see, own.cleared)))
        for person, own in found.items()
    }


def person_facts(connection: sa.Connection, person: int) -> pb.PersonFacts:
    people = store.profiles(connection, [person])
    own = facts_of(connection, people).get(person, standing.NOTHING)
    return pb.PersonFacts(person_id=people[person].id, name=people[person].name, facts=own.facts, cleared=own.cleared)


def edit(row: Any, veil: veils.Veil | None) -> pb.Edit:
    facts = veil.over(standing.of_edit(row)) if veil else standing.of_edit(row)
    by = veil.signature(row.made_by, row.made_at) if veil else row.made_by
    values = [fact.value for fact in facts if _may_see(fact.field)]
    return pb.Edit(field=row.field, action=row.action, values=values, by=_private(by), time=row.made_at)


def profile_pages(connection: sa.Connection, rows: Sequence[Any]) -> list[pb.ProfilePage]:
    hidden = veils.every_hidden_name(connection)
    return [_page(connection, row, hidden) for row in rows]


def subjects(connection: sa.Connection, numbers: Iterable[int]) -> dict[int, pb.Subject]:
    living = store.survivors(connection, numbers)
    people = store.profiles(connection, living.values())
    veiled, found = veils.of(connection, people), {}
    for person, profile in people.items():
        institution = next((one.name for one in named_in(profile.affiliation)), "")
        found[person] = pb.Subject(name=profile.name, institution=institution, is_discreet=person in veiled)
    for person, own in standing.of(connection, people, veiled).items():
        found[person].homepages.extend(f.value for f in own.facts if (f.field, f.origin) == ("homepage", "edit"))
    for row in rows_in(connection, sa.select(pages).order_by(pages.c.id), pages.c.person_id, people.keys() - veiled):
        found[row.person_id].homepages.extend(filter(None, [pb.ReadPage.FromString(row.payload).url]))
    for person, profile in people.items():
        found[person].homepages.extend(profile.homepages)
    return {number: found[person] for number, person in living.items()}


def _page(connection: sa.Connection, row: Any, hidden: list[str]) -> pb.ProfilePage:
    page, facts = pb.ReadPage.FromString(row.payload), standing.of_page(row)
    claims = attaching.claims_on(connection, row) if row.state == WAITING else []
    concerned = [row.person_id] if row.person_id else [claim.person for claim in claims]
    people = views.people(connection, concerned)
    name = people[row.person_id].name if row.person_id in people else page.name
    source, by = page.url or page.filename, row.decided_by or ""
    for person, veil in veils.of(connection, concerned).items():
        name, source, by, facts = people[person].name if person in people else "", "", "", veil.over(facts)
    shown = pb.ProfilePage(
        id=ids.PAGE.format(row.id),
        state=row.state,
        person_id=ids.PERSON.format(row.person_id) if row.person_id else "",
        name=name,
        source=source,
        found_by=page.found_by,
        reason=row.reason,
        decided_by=_private(by),
        read_at=row.read_at,
        facts=_shown(facts, hidden, name),
    )
    for claim in [claim for claim in claims if claim.person in people][:CANDIDATES_SHOWN]:
        same = {"same_institution": claim.same_institution, "same_identifier": claim.same_identifier}
        shown.candidates.add(person=people[claim.person], papers=len(claim.listed), **same)
    return shown


def _shown(facts: Iterable[pb.Fact], hidden: list[str], name: str) -> list[pb.Fact]:
    """No rule finds every contact detail in a text, so a text counts as one."""
    kept = [fact for fact in facts if _may_see(fact.field)]
    veils.strike(kept, hidden, name)
    for fact in kept:
        fact.text, fact.by = _private(fact.text), _private(fact.by)
    return kept


def _may_see(field: str) -> bool:
    return field not in CONTACT or callers.may("contact")


def _private(text: str) -> str:
    return text if callers.may("contact") else ""
