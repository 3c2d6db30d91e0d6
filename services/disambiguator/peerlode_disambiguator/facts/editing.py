"""Manual edits, which outrank every page."""

import sqlalchemy as sa

from peerlode_core import callers
from peerlode_core.errors import InvalidError
from peerlode_core.jobs import now
from peerlode_core.storage import take_numbers
from peerlode_core.stubs.disambiguator.v1.facts_pb2 import EditFactRequest
from peerlode_disambiguator import corrections, store
from peerlode_disambiguator.facts import fields
from peerlode_disambiguator.facts.tables import edits

ACTIONS = "set", "clear", "revert"


def edit(connection: sa.Connection, request: EditFactRequest) -> int:
    """Returns the person."""
    field, action = request.field, request.action
    if field not in fields.FIELDS:
        raise InvalidError(f"A profile has no field {field[:50]!r}. It has: {', '.join(fields.FIELDS)}.")
    if action not in ACTIONS or (request.values and action != "set"):
        raise InvalidError('An edit is "set" with values, or "clear" or "revert" without.')
    texts = fields.typed(field, request.values) if action == "set" else []
    person = store.find_person(connection, request.person)
    if action == "revert":
        theirs = sa.update(edits).where(edits.c.person_id == person, edits.c.field == field)
        connection.execute(theirs.values(in_force=False))
    row = {"id": next(take_numbers(connection, "edits", 1)), "person_id": person, "field": field, "action": action}
    anchors = sorted(mention.id for mention in corrections.mentions_of(connection, person))
    made = {"made_by": callers.signature(), "made_at": now()}
    connection.execute(
        sa.insert(edits).values(**row, **made, anchors=anchors, texts=texts, in_force=action != "revert")
    )
    return person
