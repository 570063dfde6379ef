"""Clocks that are wrong or unknown, and whom that shuts out."""

from collections.abc import Iterator

from facevote.summary import plural
from facevote_console.doors import door_time
from facevote_console.doors.doors import Door
from facevote_console.notifications.items import Item, names_of
from facevote_console.site.core import Site

WRONG_CLOCK = 60  # seconds


def of_console(site: Site) -> Iterator[Item]:
    if not site.clock.is_known():
        text = (
            "The console's time is unknown, as after a power cut. Doors cannot take their time "
            "from it, and nothing is deleted for its age, until its clock is synchronised or an "
            "owner confirms it."
        )
        yield Item("warning", text, "/#clock", "owner")


def of_door(site: Site, door: Door) -> Iterator[Item]:
    if door.status is None:
        return
    link, ahead = f"/doors/{door.id}", door.clock_ahead or 0
    if door.status.is_time_known is False:
        yield _unknown_time(site, door)
    elif abs(ahead) > WRONG_CLOCK:
        off = f"{plural(round(abs(ahead) / 60), 'minute')} {'fast' if ahead > 0 else 'slow'}"
        if not site.clock.is_known():
            text = f"The clock of {door.name} is {off} beside the console's, which may be wrong."
        elif door.status.is_time_known is None:
            text = f"The clock of {door.name} is {off}, and so are its hours."
        else:
            text = f"The clock of {door.name} is {off} beside the console's. Check both."
        yield Item("warning", text, link)


def _unknown_time(site: Site, door: Door) -> Item:
    cost = door_time.cost_of_unknown_time(site, door.id)
    effects = []
    if cost.people:
        effects.append(f"it refuses {names_of(site, cost.people)}, whose access has time limits")
    if cost.passes:
        effects.append("it takes no guest pass")
    if cost.needs_second_factor:
        effects.append("it asks for its second factor at all hours")
    text, link = f"{door.name} does not know the time", f"/doors/{door.id}"
    if not effects:
        return Item("note", f"{text}. Nobody there has time limits, so nobody is shut out.", link)
    remedy = "Synchronise its clock, or run facevote clock --confirm there."
    if not site.clock.is_known():
        remedy = "It will take the console's time once that is known."
    return Item("urgent", f"{text}, so {'; '.join(effects)}. {remedy}", link)
