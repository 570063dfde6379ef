"""What is stored about standing open: each door's part, and the site's evacuation."""

import json
from datetime import UTC, datetime

import msgspec
from msgspec import Struct

from facevote_access.open_messages import Opening
from facevote_console.db.database import Database, Row

EVACUATION = "evacuation"  # the fact that holds it


class Evacuation(Struct, frozen=True):
    started: datetime  # a renewal keeps this
    ends: datetime
    by: str


def read_evacuation(db: Database) -> Evacuation | None:
    """Return the evacuation that has had no all-clear. It may have run out."""
    text = db.fact(EVACUATION)
    return msgspec.json.decode(text, type=Evacuation) if text else None


def store_evacuation(db: Database, evacuation: Evacuation | None) -> None:
    db.set_fact(EVACUATION, evacuation and msgspec.json.encode(evacuation).decode())


def read_opening(door: Row, evacuation: Evacuation | None = None) -> Opening:
    return Opening(
        may_stand_open=door["may_stand_open"],
        hours=tuple(json.loads(door["unlock_hours"])),
        first_person_in=door["first_person_in"],
        locked_at=datetime.fromtimestamp(door["locked_at"], UTC) if door["locked_at"] else None,
        on_fire=door["on_fire"],
        evacuation_until=evacuation.ends if evacuation else None,
    )
