"""Members who keep being refused for something that the site can mend."""

from collections import defaultdict
from collections.abc import Iterator

from sqlalchemy import exists, select

from facevote.summary import first_of, plural
from facevote_console.db.tables.access import ADMISSIONS, MEMBERSHIPS
from facevote_console.db.tables.faces import BARRED_AT_DOORS
from facevote_console.db.tables.people import PEOPLE
from facevote_console.doors.doors import Door
from facevote_console.history import refusals
from facevote_console.notifications.items import LISTED, Item, names_of
from facevote_console.site.core import Site

_IS_THEIR_DOOR = exists().where(
    MEMBERSHIPS.c.person == BARRED_AT_DOORS.c.person,
    ADMISSIONS.c.grp == MEMBERSHIPS.c.grp,
    ADMISSIONS.c.door == BARRED_AT_DOORS.c.door,
)
_IS_REVOKED = exists().where(PEOPLE.c.id == BARRED_AT_DOORS.c.person, PEOPLE.c.revoked)
BARS_THAT_MATTER = select(BARRED_AT_DOORS).where(_IS_THEIR_DOOR, ~_IS_REVOKED)


def of_bars(site: Site, doors: list[Door]) -> Iterator[Item]:
    """Name those whose face a door refuses until it has a model without the wrong one."""
    barred: defaultdict[str, list[str]] = defaultdict(list)
    for row in site.db.rows(BARS_THAT_MATTER):
        barred[row["door"]].append(row["person"])
    for door in doors:
        if names := names_of(site, barred[door.id]):
            text = (
                f"{door.name} is told to refuse {names} by face until it is running with the "
                "newest faces, because its old ones may let someone else in under that name."
            )
            yield Item("warning", text, f"/doors/{door.id}")


def of_turns(site: Site, doors: list[Door]) -> Iterator[Item]:
    """Name the members who keep failing to turn, at doors that may still ask for it."""
    asking = {
        door.id: door
        for door in doors
        if door.state == "paired" and (door.abilities is None or door.abilities.needs_turn)
    }
    failing = [row for row in refusals.failing_to_turn(site) if row["door"] in asking]
    for row in failing[:LISTED]:
        door = asking[row["door"]]
        text = f"{row['name']} was refused {row['times']} times at {door.name} for not turning."
        remedy = "they can use their" if row["has_key"] else "give them a"
        text += f" If they cannot turn their head, {remedy} PIN or card."
        if door.abilities and not door.abilities.reads:
            text += " That door needs a keypad or a card reader first."
        yield Item("note" if row["has_key"] else "warning", text, f"/people/{row['id']}#keys")
    if others := list(dict.fromkeys(row["name"] for row in failing[LISTED:])):
        text = f"Also refused again and again for not turning: {first_of(others, LISTED)}."
        yield Item("note", text, "/history?show=denied&code=no-turn")


def of_nights(site: Site, doors: list[Door]) -> Iterator[Item]:
    """Offer faces under infrared, at doors where that would let in someone who was refused."""
    refused = refusals.without_colour(site)
    for door in doors:
        if door.state != "paired" or door.infrared_face or door.id not in refused:
            continue
        if not door.status or "no-colour" in dict(door.status.standing):  # that item offers it
            continue
        if door.status.needs_turn and not door.status.infrared_face:
            text = (
                f"{door.name} refused {plural(refused[door.id], 'member')} this week because its "
                "camera saw no colour, as at night. An owner can tick “Let a face in under "
                "infrared” on its page. No real attack under infrared has been tested."
            )
            yield Item("warning", text, f"/doors/{door.id}#infrared")
