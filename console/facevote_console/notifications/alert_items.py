"""Recipients that are failing, and whether anybody would hear of an alarm."""

from collections.abc import Iterator
from functools import reduce
from operator import or_

from facevote.summary import first_of
from facevote_access.hours import ALL_WEEK, parse_hours
from facevote_console.doors.doors import Door
from facevote_console.notifications import webhooks
from facevote_console.notifications.alerts import recipients
from facevote_console.notifications.alerts.recipients import Recipient
from facevote_console.notifications.items import LISTED, Item
from facevote_console.site.core import Site

LINK = "/alerts"


def of_site(site: Site, doors: list[Door]) -> Iterator[Item]:
    every = recipients.every(site)
    if failing := [each.title for each in every if each.failure]:
        yield Item("warning", f"Alerts to {first_of(failing, LISTED)} are failing.", LINK, "owner")
    if _has_alarm_webhook(site):
        return
    hearing = _hearing(every)
    if words := _gap(hearing, doors):
        yield Item("warning" if every else "note", words, LINK, "owner")
    if _relies_on_untested(hearing, doors):
        yield Item("note", "Alerts have not been tested yet.", LINK, "owner")


def unheard(site: Site, doors: list[Door]) -> str | None:
    """Say where or when nobody would hear of an alarm. An address that is failing hears nothing."""
    return None if _has_alarm_webhook(site) else _gap(_hearing(recipients.every(site)), doors)


def _gap(hearing: list[Recipient], doors: list[Door]) -> str | None:
    minutes = {door.name: _heard(hearing, door) for door in doors if door.state == "paired"}
    if minutes and not hearing:
        return "Nobody would hear of an alarm, unless they had the console open."
    if never := [name for name, heard in minutes.items() if not heard]:
        return f"Nobody would hear of an alarm at {first_of(never, LISTED)}."
    if partly := [name for name, heard in minutes.items() if heard != ALL_WEEK]:
        return f"At some hours, nobody would hear of an alarm at {first_of(partly, LISTED)}."
    return None


def _relies_on_untested(hearing: list[Recipient], doors: list[Door]) -> bool:
    """Say whether, at some door or hour, only recipients that never got anything hear of alarms."""
    tested = [each for each in hearing if each.is_tested]
    paired = [door for door in doors if door.state == "paired"]
    return any(_heard(tested, door) != _heard(hearing, door) for door in paired)


def _has_alarm_webhook(site: Site) -> bool:
    return any("alarm" in hook.topics and not hook.failure for hook in webhooks.every(site))


def _hearing(every: list[Recipient]) -> list[Recipient]:
    return [each for each in every if "alarm" in each.kinds and not each.failure]


def _heard(hearing: list[Recipient], door: Door) -> int:
    """Return the minutes of the week in which some recipient hears of this door."""
    return reduce(or_, (parse_hours(x.hours).minutes for x in hearing if x.follows(door.id)), 0)
