"""The last day's alarms. They go by when they were received, since a door's clock may be wrong."""

from collections.abc import Iterator
from datetime import datetime

from sqlalchemy import bindparam, func, literal_column, select

from facevote.summary import plural
from facevote_console.db.tables.doors import DOORS
from facevote_console.db.tables.history import EVENTS
from facevote_console.db.tables.people import PEOPLE
from facevote_console.notifications.items import LISTED, Item
from facevote_console.site.core import Site

SHOWN_FOR = 86400  # seconds
LATE = 300  # seconds between an alarm's own time and its arrival, from which both are shown
LINK = "/history?show=alarm"

_IS_RECENT = (EVENTS.c.received >= bindparam("since")) & (EVENTS.c.received > 0) & ~EVENTS.c.replay
# With `max`, SQLite takes the other columns from the same row.
DURESS = (
    select(
        func.coalesce(PEOPLE.c.name, EVENTS.c.name, "Someone").label("name"),
        DOORS.c.name.label("door"),
        EVENTS.c.stamp,
        EVENTS.c.received,
        func.max(EVENTS.c.id).label("latest"),
    )
    .select_from(EVENTS)
    .with_hint(EVENTS, "INDEXED BY events_by_code")
    .join(DOORS, DOORS.c.id == EVENTS.c.door)
    .outerjoin(PEOPLE, PEOPLE.c.id == EVENTS.c.person)
    .where(EVENTS.c.code == "duress", _IS_RECENT)
    .group_by(EVENTS.c.person, EVENTS.c.name)
    .order_by(func.max(EVENTS.c.id).desc())
    .limit(LISTED)
)
ALARMS = (
    select(func.count())
    .select_from(EVENTS)
    .with_hint(EVENTS, "INDEXED BY alarms_by_receipt")
    .where(EVENTS.c.event == literal_column("'alarm'"), _IS_RECENT)  # as the index spells it
)


def of_site(site: Site) -> Iterator[Item]:
    values = {"since": site.presence.alarms_begin(SHOWN_FOR)}

    def shown(stamp: float) -> str:
        return f"{datetime.fromtimestamp(stamp, site.zone):%a %H:%M}"

    for row in site.db.rows(DURESS, values):
        text = f"{row['name']} typed their duress PIN at {row['door']}, {shown(row['stamp'])}"
        if abs(row["received"] - row["stamp"]) > LATE:
            text += f" by its clock. The alarm arrived {shown(row['received'])}"
        yield Item("urgent", f"{text}. They may be in danger.", LINK)
    if count := site.db.scalar(ALARMS, values):
        yield Item("warning", f"{plural(count, 'alarm')} in the last day.", LINK)
