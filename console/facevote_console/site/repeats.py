"""Counting the times that a limit was imposed with no change to record.

A revocation that is already in force changes nothing, yet an older page must not lift it. These
counts reach neither History nor the doors, so a script may repeat a limit as often as it likes.
"""

from typing import Literal, NamedTuple

from sqlalchemy import delete

from facevote_console.db.tables.site import FACTS
from facevote_console.site.core import Site

COUNT = "repeats"  # the fact that counts them all
LAST = "last repeat of "  # begins each fact that has the count at one limit's last repeat


class Limit(NamedTuple):
    kind: Literal["revoked", "lock-down", "pin-pause", "locking"]
    id: str  # of the person or the door


def count(site: Site) -> int:
    return site.db.fact(COUNT) or 0


def note(site: Site, limit: Limit) -> None:
    with site.db.write():
        number = count(site) + 1
        site.db.set_fact(COUNT, number)
        site.db.set_fact(_fact(limit), number)


def last(site: Site, limit: Limit) -> int:
    """Return the count at this limit's last repeat, or 0 if it has had none."""
    return site.db.fact(_fact(limit)) or 0


def forget(site: Site, limit: Limit) -> None:
    site.db.execute(delete(FACTS).where(FACTS.c.name == _fact(limit)))


def forget_all(site: Site) -> None:
    site.db.execute(delete(FACTS).where(FACTS.c.name.startswith(LAST)))


def _fact(limit: Limit) -> str:
    return f"{LAST}{limit.kind} {limit.id}"
