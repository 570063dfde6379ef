"""The events of one visit. A door does not number its visits, so they are joined by time."""

from collections.abc import Iterable, Iterator
from datetime import timedelta
from itertools import takewhile

from facevote_console.db.tables.site import CHANGES
from facevote_console.history import changes, history
from facevote_console.history.changes import Change
from facevote_console.history.history import Event, Filter
from facevote_console.history.intake import TOPICS
from facevote_console.site.core import Site

BEFORE, AFTER = timedelta(seconds=30), timedelta(seconds=90)
ANSWERED_WITHIN = timedelta(minutes=5)  # of a ring
MOST = 200  # events that are read on each side, and changes
PASSAGES = ("granted", "remote", "exit")  # after one of these, the next attempt is another visit
ATTEMPTS = (*PASSAGES, "denied", "ring")
AFTER_A_PASSAGE = ("held-open", "duress")  # alarms that belong to the visit before them
ALARMS_THAT_END = ("fire", "tamper")  # the door logs that they are over
EMERGENCIES = ("fire", "evacuation")  # the codes of a release and of its end


def around(site: Site, event: Event) -> list[Event]:
    """Return the events of this one's visit, the oldest first."""
    if event.event not in TOPICS:
        return [event]
    if event.event == "alarm" and event.code in AFTER_A_PASSAGE:
        passage = _last_passage(site, event)
        if passage and event in (visit := around(site, passage)):
            return visit
    since = Filter(door=event.door_id, since=event.at - BEFORE)
    earlier = history.events(site, since, MOST, before=event.id)
    span = Filter(door=event.door_id, since=event.at, until=event.at + AFTER)
    later = [x for x in history.events(site, span, MOST) if (x.at, x.id) > (event.at, event.id)]
    so_far = [event, *_leading_up(_of_same_visitor([event], earlier))][::-1]
    return [*so_far, *_following(event, _of_same_visitor(so_far, later[::-1]))]


def changes_during(site: Site, visit: list[Event]) -> list[Change]:
    """Return what managers did about its door meanwhile, such as look or answer, oldest first."""
    since = visit[0].at - BEFORE
    until = max(each.at + (ANSWERED_WITHIN if each.event == "ring" else BEFORE) for each in visit)
    is_meanwhile = CHANGES.c.stamp.between(since.timestamp(), until.timestamp())
    is_its_door = CHANGES.c.door == visit[0].door_id
    return changes.matching(site, is_its_door, is_meanwhile, limit=MOST)[::-1]


def _last_passage(site: Site, event: Event) -> Event | None:
    since = Filter("visit", event.door_id, since=event.at - AFTER)
    earlier = history.events(site, since, MOST, before=event.id)
    return next((each for each in earlier if each.event in PASSAGES), None)


def _of_same_visitor(visit: list[Event], others: Iterable[Event]) -> Iterator[Event]:
    """Yield events until one names a second person."""
    name = next((each.person for each in visit if each.person), None)
    for each in others:
        ends_an_alarm = each.event == "recovered" and each.code in ALARMS_THAT_END
        is_health = each.event not in TOPICS and not ends_an_alarm
        if is_health or each.replay != visit[0].replay:
            continue
        if name and each.person and each.person != name:
            return
        name = name or each.person
        yield each


def _leading_up(earlier: Iterable[Event]) -> Iterator[Event]:
    """Leave out the lock's events, which end someone else's visit, unless they follow an alarm."""
    events = list(takewhile(lambda each: each.event not in PASSAGES, earlier))
    for at, each in enumerate(events):
        follows_an_alarm = any(older.event == "alarm" for older in events[at:])
        if TOPICS.get(each.event) != "lock" or follows_an_alarm or each.code in EMERGENCIES:
            yield each


def _following(event: Event, later: Iterable[Event]) -> Iterator[Event]:
    has_passed = event.event in PASSAGES
    for each in later:
        if has_passed and each.event in ATTEMPTS:
            return
        has_passed |= each.event in PASSAGES
        yield each
