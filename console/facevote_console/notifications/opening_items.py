"""An evacuation that is going on, and open hours or a release that cannot work."""

from collections.abc import Iterator

from facevote.summary import first_of
from facevote_console.doors import evacuation, standing
from facevote_console.doors.doors import Door
from facevote_console.notifications.items import LISTED, Item
from facevote_console.site.core import Site


def of_evacuation(site: Site, doors: list[Door]) -> Iterator[Item]:
    if not (going_on := evacuation.current(site)):
        return
    started, ends = (standing.time_in_words(site, x) for x in (going_on.started, going_on.ends))
    text = f"Evacuation: {going_on.by} started it at {started}. It ends at {ends} unless renewed."
    if silent := [door.name for door in evacuation.unconfirmed(site, doors)]:
        text += f" Not confirmed by {first_of(silent, LISTED)}."
    yield Item("urgent", text, "/evacuation")


def of_door(door: Door) -> Iterator[Item]:
    wanted = []
    if door.unlock_hours:
        wanted.append("in its open hours")
    if door.on_fire == "release":
        wanted.append("in a fire")
    if wanted and (reason := standing.lasting_obstacle(door)):
        text = f"{door.name} will not stand open {' or '.join(wanted)}: {reason}."
        yield Item("warning", text, f"/doors/{door.id}#open-hours")
