"""Stores a page with the person whom it is about, or in the review queue."""

import hashlib
from collections.abc import Collection
from typing import Any

import sqlalchemy as sa

from peerlode_core import callers, ids, links
from peerlode_core.database import replace_all, rows_in
from peerlode_core.errors import ConflictError, InvalidError, NotFoundError
from peerlode_core.jobs import now
from peerlode_core.storage import take_numbers
from peerlode_core.stubs.disambiguator.v1.facts_pb2 import ReadPage, SubmitPageRequest, SubmitPageResponse
from peerlode_disambiguator import erasures, store, views
from peerlode_disambiguator import tables as t
from peerlode_disambiguator.facts import claims, fields, veils
from peerlode_disambiguator.facts.claims import Claim
from peerlode_disambiguator.facts.following import leads_of
from peerlode_disambiguator.facts.standing import TRUST
from peerlode_disambiguator.facts.tables import ATTACHED, REJECTED, WAITING, pages
from peerlode_disambiguator.identity.commonness import Commonness
from peerlode_disambiguator.roster import confinement

UNKNOWN = "unknown"
_TITLES = sa.select(t.mentions.c.id, t.papers.c.title).join(t.papers, t.papers.c.id == t.mentions.c.paper_id)


def submit(
    connection: sa.Connection, request: SubmitPageRequest, commonness: Commonness
) -> tuple[SubmitPageResponse, set[int]]:
    """Also returns the people whose facts may have changed."""
    page, text = _stored_form(request.page), request.page.text
    key, asked = _key(page), store.survivors(connection, [request.person]).get(request.person)
    people = _namesakes(connection, page.name, asked)
    if not people or (request.person and not asked) or erasures.has(connection, key):
        return SubmitPageResponse(state=UNKNOWN, reason="It is about nobody in the network."), set()
    old = connection.execute(sa.select(pages).where(pages.c.key == key)).first()
    is_given = page.found_by == "given"
    former = old.person_id if old else None
    people |= {former} if former else set()
    about = SubmitPageResponse(asked=asked or 0, is_discreet=bool(veils.of(connection, people)))
    if old and old.state == REJECTED and not is_given:
        return _outcome(old._mapping, about), set()

    listed = claims.listed_in(text, dict(rows_in(connection, _TITLES, t.mentions.c.person_id, people)))
    found = _claims(connection, page, people, listed, asked)
    row: dict[str, Any] = {"id": old.id if old else next(take_numbers(connection, "pages", 1)), "key": key}
    if old and former and not (is_given and asked not in (None, former)):  # it stays where it is
        row |= {name: old._mapping[name] for name in ("state", "person_id", "anchors", "reason", "decided_by")}
        page.found_by = max(page.found_by, ReadPage.FromString(old.payload).found_by, key=TRUST.__getitem__)
    else:
        person, reason = _judge(page, text, found, asked, commonness)
        if old and former and not person:
            reason = f"It is attached to {ids.PERSON.format(former)}. Accept it for another person to move it."
            return _outcome({**old._mapping, "reason": reason}, about), set()
        row |= _placed(next((claim for claim in found if claim.person == person), None), reason, None)
    row |= {"asked_id": None if row["person_id"] else asked, "listed": listed}
    replace_all(connection, pages, [row | {"payload": page.SerializeToString(), "read_at": now()}])
    return _outcome(row, about), set(filter(None, (former, row["person_id"])))


def decide(connection: sa.Connection, reference: str, accept: bool, chosen: str) -> tuple[int, set[int]]:
    """The page, and the people whose facts may have changed."""
    row = connection.execute(sa.select(pages).where(pages.c.id == ids.PAGE.parse(reference))).first()
    if not row or not is_shown(connection, row):
        raise NotFoundError(f"There is no page {reference!r}.")
    changes: dict[str, Any] = _placed(None, "It was rejected.", callers.signature()) | {
        "state": REJECTED,
        "payload": b"",
        "listed": [],
    }
    if accept and row.state == REJECTED:
        raise ConflictError(f"{reference} was rejected, and nothing of it was kept. Give the page again.")
    if accept:
        page = ReadPage.FromString(row.payload)
        if chosen.strip():
            found = _claims(connection, page, [store.find_person(connection, chosen)], row.listed, None)
        elif len(found := claims_on(connection, row)) != 1 or not confinement.of(connection).shows(found[0].person):
            raise InvalidError(f"Say whose page {reference} is: its name does not tell.")
        changes = _placed(found[0], "It was accepted.", callers.signature())
    connection.execute(sa.update(pages).where(pages.c.id == row.id).values(asked_id=None, **changes))
    return row.id, set(filter(None, (row.person_id, changes["person_id"])))


def claims_on(connection: sa.Connection, row: Any) -> list[Claim]:
    """Of the people as they are now, likeliest first."""
    page, asked = ReadPage.FromString(row.payload), store.survivors(connection, [row.asked_id or 0]).get(row.asked_id)
    with callers.as_service():  # an outsider's page must not pass for that of their namesake on the roster
        return _claims(connection, page, _namesakes(connection, page.name, asked), row.listed, asked)


def is_shown(connection: sa.Connection, row: Any) -> bool:
    """A roster hides its outsiders' pages."""
    audience = confinement.of(connection)
    if not audience.is_confined or row.state == REJECTED:
        return True
    return bool(audience.among([row.person_id] if row.person_id else (c.person for c in claims_on(connection, row))))


def _stored_form(page: ReadPage) -> ReadPage:
    if page.found_by not in TRUST or not page.name.strip() or not (page.url or page.digest):
        raise InvalidError("A page needs a name, an address or a digest, and how it was found.")
    kept = {
        name: getattr(page, name) for name in ("name", "filename", "digest", "found_by", "confidence", "name_is_buried")
    }
    url = str(links.parse(page.url)) if page.url else ""
    return ReadPage(**kept, url=url, facts=fields.extracted(page.facts), orcids=claims.orcids_in(page.text))


def _key(page: ReadPage) -> bytes:
    """A page about several people is a page for each."""
    name, place = store.parsed(page.name), links.identity(page.url) if page.url else page.digest
    return hashlib.blake2b(f"{place}\n{name.first[:1]} {name.last}".encode(), digest_size=16).digest()


def _namesakes(connection: sa.Connection, name: str, asked: int | None) -> set[int]:
    return {*views.people_named(connection, store.parsed(name)), *([asked] if asked else ())}


def _claims(
    connection: sa.Connection, page: ReadPage, people: Collection[int], listed: Collection[int], asked: int | None
) -> list[Claim]:
    found, on_page = {person: Claim(person) for person in people}, set(leads_of(connection, listed).values())
    places, emails = claims.places_of(page), {fact.value.lower() for fact in page.facts if fact.field == "email"}
    for row in rows_in(connection, store.MENTIONS.order_by(t.mentions.c.id), t.mentions.c.person_id, people):
        claim = found[row.person_id]
        claim.mentions.append(row.id)
        claim.listed += [row.id] * (row.id in on_page)
        claim.placed += [row.id] * any(places.find(place) for place in (row.affiliation, row.email) if place)
        claim.identified += [row.id] * (row.email in emails or (row.orcid in page.orcids and not row.overruled))
    for person, profile in store.profiles(connection, people).items():
        claim = found[person]
        claim.same_institution = bool(claim.placed or places.find(profile.affiliation))
        claim.same_identifier = bool(claim.identified) or profile.orcid in page.orcids
    return claims.likeliest_first(found.values(), asked)


def _judge(page: ReadPage, text: str, found: list[Claim], asked: int | None, commonness: Commonness) -> tuple[int, str]:
    name = store.parsed(page.name)
    if (
        not found[0].proof
        and {*name.family, *veils.words_of(page.name)[-1:]}.isdisjoint(veils.words_of(text))
        and page.name not in text
    ):
        return 0, "The page does not have the name."
    if page.name_is_buried:
        return 0, "The name is not at its top, so it may be a student's or a co-author's page."
    is_common = commonness.surprise(name.first, name.last) < claims.COMMON
    vouched = asked if page.found_by != "search" else None
    return claims.judge(found, vouched, page.found_by == "given", is_common, claims.has_references(text, name.family))


def _placed(claim: Claim | None, reason: str, decided_by: str | None) -> dict[str, Any]:
    place = {"person_id": claim.person, "anchors": claim.anchors} if claim else {"person_id": None, "anchors": []}
    return place | {"state": ATTACHED if claim else WAITING, "reason": reason, "decided_by": decided_by}


def _outcome(row: Any, about: SubmitPageResponse) -> SubmitPageResponse:
    about.state, about.page_id, about.reason = row["state"], ids.PAGE.format(row["id"]), row["reason"]
    about.person = row["person_id"] or 0
    return about
