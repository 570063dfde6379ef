"""Removing names where a door wrote them as text: before it had a console, or in a fault."""

from collections.abc import Collection

from sqlalchemy import delete, exists, func, insert, or_, select, update

from facevote_access.redaction import QUOTING, without
from facevote_console.db.tables.access import PASSES
from facevote_console.db.tables.history import EVENTS
from facevote_console.db.tables.people import ERASED, PEOPLE
from facevote_console.db.tables.roll_call import ROLL_MARKS
from facevote_console.site.checks import namesakes
from facevote_console.site.core import Site
from facevote_models.names import name_key, visible_key


def strike_out(site: Site, names: Collection[str]) -> None:
    """Remove these names in one pass, inside the write that has just deleted their people.

    A name that someone else has taken since is left alone.
    """
    taken = {name_key(row["name"]) for name in names for row in namesakes(site, PEOPLE, name)}
    free = [name for name in names if name_key(name) not in taken]
    if free:
        _delete_visits(site, {visible_key(name) for name in free}, taken)
        _redact_faults(site, free)


def _delete_visits(site: Site, keys: set[str], taken: set[str]) -> None:
    def is_theirs(text: str | None) -> bool:
        return text is not None and visible_key(text) in keys and name_key(text) not in taken

    db = site.db
    db.sqlite.create_function("is_theirs", 1, is_theirs)
    theirs = (
        or_(EVENTS.c.name.is_not(None), EVENTS.c.nearest_name.is_not(None)),  # for the index
        or_(func.is_theirs(EVENTS.c.name), func.is_theirs(EVENTS.c.nearest_name)),
        ~exists().where(PASSES.c.id == EVENTS.c.other_id),  # a guest may have the same name
    )
    forgotten_ids = select(EVENTS.c.other_id).where(*theirs)
    db.execute(insert(ERASED).prefix_with("OR IGNORE").from_select(["id"], forgotten_ids))
    db.execute(delete(EVENTS).where(*theirs))
    is_guest = exists().where(PASSES.c.id == ROLL_MARKS.c.key)
    db.execute(delete(ROLL_MARKS).where(func.is_theirs(ROLL_MARKS.c.name), ~is_guest))


def _redact_faults(site: Site, names: Collection[str]) -> None:
    may_quote = EVENTS.c.code.in_(QUOTING)
    letters = {name: _letters(name) for name in names}
    for row in site.db.rows(select(EVENTS.c.event, EVENTS.c.reason).distinct().where(may_quote)):
        struck, its_letters = row["reason"], _letters(row["reason"])
        for name in names:
            if letters[name] in its_letters:  # `without` is too slow to ask about thousands
                struck = without(name, row["event"], struck)
        if struck != row["reason"]:
            alike = may_quote, EVENTS.c.event == row["event"], EVENTS.c.reason == row["reason"]
            site.db.execute(update(EVENTS).where(*alike).values(reason=struck))


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, name_key(text)))
