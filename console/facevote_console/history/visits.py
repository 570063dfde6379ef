"""The events of one visit. A door does not number its visits, so they are joined by time."""

from collections.abc import Iterable, Iterator
from datetime import timedelta

from facevote_console.history import history
from facevote_console.history.history import Event, Filter
from facevote_console.history.intake import TOPICS
from facevote_console.site.core import Site

BEFORE, AFTER = timedelta(seconds=30), timedelta(seconds=90)
MOST = 200  # events that are read on each side
PASSAGES = ("granted", "remote", "exit")  # after one of these, the next attempt is another visit
ATTEMPTS = (*PASSAGES, "denied", "ring")


def around(site: Site, event: Event) -> list[Event]:
    """Return the events of this one's visit, the oldest first."""
    if event.event not in ATTEMPTS:
        return [event]
    since = Filter(door=event.door_id, since=event.at - BEFORE)
    earlier = history.events(site, since, MOST, before=event.id)
    span = Filter(door=event.door_id, since=event.at, until=event.at + AFTER)
    later = [x for x in history.events(site, span, MOST) if (x.at, x.id) > (event.at, event.id)]
    leading_up = list(_leading_up(_of_same_visitor(event, earlier)))[::-1]
    return [*leading_up, event, *_following(event, _of_same_visitor(event, later[::-1]))]


def _of_same_visitor(event: Event, others: Iterable[Event]) -> Iterator[Event]:
    """Yield events until one names a second person."""
    name = event.person
    for each in others:
        if each.event not in TOPICS or each.replay != event.replay:  # the door's health
            continue
        if name and each.person and each.person != name:
            return
        name = name or each.person
        yield each


def _leading_up(earlier: Iterable[Event]) -> Iterator[Event]:
    for each in earlier:
        if each.event in PASSAGES:
            return
        if TOPICS[each.event] != "lock":  # that is the end of someone else's visit
            yield each


def _following(event: Event, later: Iterable[Event]) -> Iterator[Event]:
    has_passed = event.event in PASSAGES
    for each in later:
        if has_passed and each.event in ATTEMPTS:
            return
        has_passed |= each.event in PASSAGES
        yield each
