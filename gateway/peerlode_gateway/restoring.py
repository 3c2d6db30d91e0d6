"""A restore locks nobody out, and lets no revoked key in again."""

import sqlalchemy as sa

from peerlode_gateway.access.keys import table as keys


def keep_keys(replaced: sa.Connection, restored: sa.Connection) -> None:
    """Adds the replaced database's keys to the backup's. A key that either has revoked is revoked."""
    for key in replaced.execute(sa.select(keys).order_by(keys.c.number)).all():
        same = (keys.c.digest == key.digest) | (keys.c.id == key.id)
        if not restored.scalar(sa.select(keys.c.id).where(same)):
            restored.execute(sa.insert(keys).values({n: v for n, v in key._asdict().items() if n != "number"}))
        elif key.revoked_at:
            restored.execute(sa.update(keys).where(same).values(revoked_at=key.revoked_at))
