"""The words of an alert. They are made when it is sent, so they hold the names of that moment."""

from datetime import datetime

from sqlalchemy import select

from facevote.summary import first_of
from facevote_console.changes.alerts import DOOR_BACK, DOOR_OFFLINE, REVOCATION_LATE
from facevote_console.changes.opening import ALL_CLEAR, EVACUATION_STARTED
from facevote_console.db.tables.doors import DOORS
from facevote_console.db.tables.faces import SNAPSHOTS
from facevote_console.db.tables.history import EVENTS
from facevote_console.db.tables.site import CHANGES
from facevote_console.doors import doors, evacuation
from facevote_console.history import history
from facevote_console.history.history import Event
from facevote_console.notifications import unreceived
from facevote_console.notifications.alerts.addresses import Alert, Urgency
from facevote_console.notifications.alerts.batches import Batch
from facevote_console.notifications.alerts.kinds import DURESS, LASTING
from facevote_console.notifications.items import LISTED
from facevote_console.site.core import Site
from facevote_models.names import printable

LATE = 60  # seconds, from which an alert says that it is late
NOTICED_WITHIN = {DOOR_OFFLINE.name: 80, REVOCATION_LATE.name: 65}  # seconds that do not count
LONGEST_REASON = 300  # letters of a door's own words
IS_PAIRED = DOORS.c.state == "paired"
LAST_START_OR_ALL_CLEAR = (
    select(CHANGES.c.kind)
    .where(CHANGES.c.kind.in_([EVACUATION_STARTED.name, ALL_CLEAR.name]))
    .order_by(CHANGES.c.id.desc())
    .limit(1)
)

# Each is a title and a sentence, by the code or else by the kind.
WORDS: dict[str, tuple[str, str]] = {
    DURESS: ("Duress alarm at {door}", "{person} typed their duress PIN, and may be in danger."),
    "forced-open": ("Alarm at {door}: forced open", "The door was forced open."),
    "held-open": ("Alarm at {door}: held open", "The door was held open."),
    "fire": ("Fire alarm at {door}", "{reason}"),
    EVACUATION_STARTED.name: ("Evacuation", "An evacuation of the site was started."),
    ALL_CLEAR.name: ("All clear", "The evacuation was ended by an all-clear."),
    "alarm": ("Alarm at {door}", "{reason}"),
    "visitor-waiting": ("Doorbell at {door}", "A visitor stood waiting."),
    "ring": ("Doorbell at {door}", "Someone rang."),
    DOOR_OFFLINE.name: ("Offline: {door}", "The console stopped hearing from it."),
    DOOR_BACK.name: ("Back online: {door}", "The console heard from it again."),
    "revocation": ("A revocation has not reached {door}", "{reason} It has missed a change."),
    "crash": ("Fault at {door}: it keeps restarting", "{reason}"),
    "fault": ("Fault at {door}", "{reason}"),
    "spoof": ("A picture at {door}", "A face that seemed to be a picture was refused."),
    "many-refusals": ("Many refusals at {door}", "The door paused after many refusals."),
    "stranger": ("A stranger at {door}", "A face that was not recognised was refused."),
    "arrival": ("{person} arrived at {door}", "{person} was let in."),
}
# These are for an alert that was overtaken while it waited. A phone may show only the title.
OVERTAKEN = {
    EVACUATION_STARTED.name: (
        "Ended: an evacuation",
        "It is over. An evacuation of the site had been started.",
    ),
    ALL_CLEAR.name: (
        "An evacuation is going on",
        "A new evacuation is going on. Only an earlier one was ended.",
    ),
}


def of_test(site: Site) -> Alert:
    text = "Alerts from your doors will arrive here."
    return Alert("A test from facevote", text, _address(site, "/"))


def of_batches(site: Site, due: list[Batch], with_picture: bool) -> Alert | None:
    """Return one message for these batches, or None if there is no longer anything to say."""
    reasons = {batch: _reason(site, batch) for batch in due}
    joined = [batch for batch in due if reasons[batch] is not None]
    if not joined:
        return None
    newest = max(joined, key=lambda batch: batch.last_row)
    event = history.by_id(site, newest.event) if newest.event else None
    names = select(DOORS.c.name).where(DOORS.c.id.in_([batch.door for batch in joined]))
    values = {
        "door": first_of(site.db.scalars(names.order_by(DOORS.c.key)), LISTED),
        "person": printable(event.person) if event and event.person else "Someone",
        "reason": reasons[newest],
    }
    is_overtaken = _is_overtaken(site, newest)
    words = OVERTAKEN[newest.code] if is_overtaken else _words(newest)
    title, what = (each.format(**values) for each in words)
    parts = [what, _when(site, joined), _since(site, joined, event)]
    picture = select(SNAPSHOTS.c.jpeg).where(SNAPSHOTS.c.event == newest.event)
    return Alert(
        title,
        " ".join(part for part in parts if part),
        _address(site, "/roll-call" if is_overtaken else _path(joined)),
        "high" if is_overtaken else _urgency(newest),
        site.db.scalar(picture) if with_picture else None,
    )


def _is_overtaken(site: Site, batch: Batch) -> bool:
    is_going_on = evacuation.current(site) is not None
    return batch.code == (ALL_CLEAR if is_going_on else EVACUATION_STARTED).name


def _words(batch: Batch) -> tuple[str, str]:
    return WORDS.get(batch.code) or WORDS[batch.kind]


def _reason(site: Site, batch: Batch) -> str | None:
    """Return the cause as a sentence, or None if its event was erased or it no longer holds."""
    if batch.kind in LASTING and not site.db.has(DOORS, DOORS.c.id == batch.door, IS_PAIRED):
        return None
    if batch.kind == "revocation" and batch.door:
        return unreceived.excess_in_words(site, doors.get(site, batch.door))
    if batch.code == ALL_CLEAR.name and not evacuation.current(site):
        has_later_one_run_out = site.db.scalar(LAST_START_OR_ALL_CLEAR) != ALL_CLEAR.name
        return None if has_later_one_run_out else ""
    if batch.event is None:
        return ""
    event = history.by_id(site, batch.event)
    if event is None:
        return None
    words = printable(event.reason.replace("`", "") or event.code)[:LONGEST_REASON]
    return f"{words[:1].upper()}{words[1:].rstrip('.')}."


def _when(site: Site, joined: list[Batch]) -> str:
    first, last = min(batch.first for batch in joined), max(batch.last for batch in joined)
    size = sum(batch.size for batch in joined)
    is_late = site.clock.stamp() - last > LATE + NOTICED_WITHIN.get(joined[0].code, 0)
    begin, end = (datetime.fromtimestamp(stamp, site.zone) for stamp in (first, last))
    if size > len(joined) or last - first > LATE:
        told = f"This happened {size:,} times, {_span(begin, end)}."
    else:
        told = f"That was on {_dated(end)}." if is_late else f"That was at {end:%H:%M}."
    return f"{told} This alert is late." if is_late else told


def _span(begin: datetime, end: datetime) -> str:
    if _dated(begin) == _dated(end):
        return f"on {_dated(end)}"
    until = f"{end:%H:%M}" if begin.date() == end.date() else _dated(end)
    return f"from {_dated(begin)} to {until}"


def _dated(moment: datetime) -> str:
    return f"{moment:%a} {moment.day} {moment:%b at %H:%M}"


def _since(site: Site, joined: list[Batch], event: Event | None) -> str:
    """Say if it is already over, so that nobody hurries for nothing."""
    code = joined[0].code
    if event and len(joined) == 1 and event.event == "fault":
        later = EVENTS.c.door == event.door_id, EVENTS.c.code == code, EVENTS.c.id > event.id
        if site.db.has(EVENTS, *later, EVENTS.c.event == "recovered"):
            return "It has ended since."
    return ""


def _path(joined: list[Batch]) -> str:
    batch = joined[0]
    if batch.code == EVACUATION_STARTED.name:
        return "/roll-call"
    if len(joined) > 1 or batch.door is None:
        return "/"
    if batch.kind == "ring":
        return f"/doors/{batch.door}/answer"
    if batch.kind in ("stranger", "arrival") and batch.code != "many-refusals":
        return f"/history/{batch.event}"
    return f"/doors/{batch.door}"


def _address(site: Site, path: str) -> str | None:
    url = site.db.fact("url")
    return f"{url}{path}" if url else None


def _urgency(batch: Batch) -> Urgency:
    if batch.code in (DURESS, "fire", EVACUATION_STARTED.name):
        return "max"
    is_pressing = batch.kind in ("alarm", "ring") and batch.code != ALL_CLEAR.name
    return "high" if is_pressing else "default"
