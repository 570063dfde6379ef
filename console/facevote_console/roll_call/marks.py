"""What a roll call stores about someone: who added them, and who ticked them."""

from typing import NamedTuple

from sqlalchemy import bindparam, func, select
from sqlalchemy.dialects.sqlite import insert

from facevote_console.db.tables.people import PEOPLE
from facevote_console.db.tables.roll_call import ROLL_MARKS
from facevote_console.site.core import Site

MARKS = (
    select(
        ROLL_MARKS.c.key,
        func.coalesce(PEOPLE.c.name, ROLL_MARKS.c.name).label("name"),
        *ROLL_MARKS.c["added_by", "ticked", "ticked_by", "last_event"],
    )
    .outerjoin_from(ROLL_MARKS, PEOPLE, PEOPLE.c.id == ROLL_MARKS.c.person)
    .where(ROLL_MARKS.c.roll_call == bindparam("id"))
)


class Mark(NamedTuple):
    name: str
    added_by: str | None
    ticked: float | None = None
    ticked_by: str | None = None
    last_event: int | None = None


def marks_of(site: Site, roll_call: str, only: str | None = None) -> dict[str, Mark]:
    query = MARKS if only is None else MARKS.where(ROLL_MARKS.c.key == only)
    rows = site.db.rows(query, {"id": roll_call})
    return {row["key"]: Mark(*(row[field] for field in Mark._fields)) for row in rows}


def store_mark(site: Site, roll_call: str, key: str, name: str, added_by: str | None) -> None:
    """Give them a mark, unless they have one. A member's name is never copied into it."""
    person = site.db.scalar(select(PEOPLE.c.id).where(PEOPLE.c.id == key))
    who = {"key": key, "person": person, "name": None if person else name}
    adding = insert(ROLL_MARKS).values(roll_call=roll_call, added_by=added_by, **who)
    site.db.execute(adding.on_conflict_do_nothing())
