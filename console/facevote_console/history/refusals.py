"""Members whom a door knows, and has lately refused for something that the site can mend."""

from collections.abc import Sequence

from sqlalchemy import bindparam, exists, func, select

from facevote_console.db.database import Row
from facevote_console.db.tables.history import EVENTS
from facevote_console.db.tables.keys import KEYS
from facevote_console.db.tables.people import PEOPLE
from facevote_console.site.core import Site

LATELY = 7 * 86400  # seconds
OFTEN = 3  # refusals; anyone may miss the turn once or twice

_IS_RECENT = (EVENTS.c.stamp > bindparam("since")) & ~EVENTS.c.replay
_LATER = EVENTS.alias("later")
# A door's events arrive in order, so "since" goes by their ids, whatever its clock said.
_LET_IN_BY_FACE_SINCE = (
    select(_LATER.c.id)
    .with_hint(_LATER, "INDEXED BY events_by_person")
    .where(
        _LATER.c.person == EVENTS.c.person,
        _LATER.c.stamp > bindparam("since"),
        _LATER.c.door == EVENTS.c.door,
        _LATER.c.id > EVENTS.c.id,
        _LATER.c.event == "granted",
        _LATER.c.code.startswith("face"),  # as for every grant that a face had a part in
        ~_LATER.c.replay,
    )
    .exists()
)
_TIMES = func.count().label("times")
_HAS_KEY = exists().where(KEYS.c.person == PEOPLE.c.id, KEYS.c.kind != "duress").label("has_key")
FAILING_TO_TURN = (
    select(PEOPLE.c.id, PEOPLE.c.name, EVENTS.c.door, _TIMES, _HAS_KEY)
    .select_from(EVENTS)
    .with_hint(EVENTS, "INDEXED BY events_by_code")
    .join(PEOPLE, PEOPLE.c.id == EVENTS.c.person)
    .where(EVENTS.c.code == "no-turn", _IS_RECENT, ~PEOPLE.c.revoked, ~_LET_IN_BY_FACE_SINCE)
    .group_by(PEOPLE.c.id, EVENTS.c.door)
    .having(_TIMES >= OFTEN)
    .order_by(_HAS_KEY, _TIMES.desc(), PEOPLE.c.key)
)
WITHOUT_COLOUR = (
    select(EVENTS.c.door, func.count(EVENTS.c.person.distinct()).label("members"))
    .with_hint(EVENTS, "INDEXED BY events_by_code")
    .where(EVENTS.c.code == "no-colour", _IS_RECENT, EVENTS.c.person.is_not(None))
    .group_by(EVENTS.c.door)
)


def failing_to_turn(site: Site) -> Sequence[Row]:
    """Return each member and door at which no turn has been seen, time after time."""
    return site.db.rows(FAILING_TO_TURN, {"since": site.clock.stamp() - LATELY})


def without_colour(site: Site) -> dict[str, int]:
    """Return, by door, how many members it refused because its camera saw no colour."""
    rows = site.db.rows(WITHOUT_COLOUR, {"since": site.clock.stamp() - LATELY})
    return {row["door"]: row["members"] for row in rows}
