"""What needs attention at one door: its faults, and what it cannot check."""

from collections.abc import Iterator

from facevote.summary import first_of
from facevote_access.protocol import ENFORCED, Status
from facevote_access.view import TURN_FPS
from facevote_console.db.tables.doors import DOORS
from facevote_console.doors.doors import Door
from facevote_console.history.labels import MILD_TROUBLES, RULES, trouble_in_words
from facevote_console.notifications import opening_items, time_items
from facevote_console.notifications.items import LISTED, Item, Level
from facevote_console.site.core import Site


def of_door(site: Site, door: Door) -> Iterator[Item]:
    link = f"/doors/{door.id}"
    if door.state != "paired":
        return
    if door.is_copied:
        text = (
            f"Two devices are calling as {door.name}: its card or its folder was copied. Both let "
            "people in, and neither is unlocked from here. Switch the copy off, or pair the real "
            "one again with a new code."
        )
        yield Item("urgent", text, link)
    if door.status:
        yield from _troubles(door, door.status)
        if fooled := _missing_proof(door.name, door.status):
            yield Item("warning", fooled, link)
    else:
        rest = "It goes on with its last rules, if it is running."
        if site.db.fact("pairings lost") and site.row(DOORS, door.id)["must_reconcile"]:
            rest += " If its device was paired after the backup, it must be paired again."
        yield Item("warning", f"{door.name} is offline. {rest}", link)
    yield from _lacks(door)
    yield from opening_items.of_door(door)
    yield from time_items.of_door(site, door)


def of_waiting(doors: list[Door]) -> Iterator[Item]:
    for door in doors:
        if door.state == "waiting":
            yield Item("note", f"{door.name} is waiting to be paired.", f"/doors/{door.id}")


def _troubles(door: Door, status: Status) -> Iterator[Item]:
    for code, reason in status.standing:
        level: Level = "warning" if code in MILD_TROUBLES else "urgent"
        link = f"/doors/{door.id}#infrared" if code == "no-colour" else f"/doors/{door.id}"
        if code == "fire":
            link = "/evacuation"
        yield Item(level, f"{door.name}: {trouble_in_words(status, code, reason)}", link)


def _lacks(door: Door) -> Iterator[Item]:
    """Say which kinds of rule a door is too old for, and whether that shuts anyone out."""
    if door.abilities is None:
        return
    link = f"/doors/{door.id}"
    if door.unenforced:
        rules = first_of([RULES.get(rule, rule) for rule in door.unenforced], LISTED)
        text = (
            f"{door.name} cannot enforce {rules}, so the access that this would limit is "
            "withheld from it. Upgrade that door."
        )
        yield Item("urgent", text, link)
    lacking = [x for x in ENFORCED if x not in (*door.abilities.enforces, *door.unenforced)]
    if lacking:
        rules = first_of([RULES.get(rule, rule) for rule in lacking], LISTED)
        yield Item("note", f"Until it is upgraded, {door.name} cannot enforce {rules}.", link)


def _missing_proof(name: str, status: Status) -> str | None:
    """Say what fools a door that asks for no turn."""
    opens = f"opens {name}" if status.has_lock else f"passes for a member at {name}"
    if not status.checks_pictures:
        return (
            f"A cut-out print {opens}, and so does any photo or screen: "
            "its door.toml has require_spoof_check = false."
        )
    if status.needs_turn is None:
        return (
            f"A cut-out print {opens} until that door is upgraded. People must then turn their "
            f"head, and a camera under {TURN_FPS} frames a second often misses that. This door "
            "cannot report its rate yet; the installer warns of a slow camera if it can tell."
        )
    if not status.needs_turn:
        return f"A cut-out print {opens}: its door.toml has require_turn = false."
    return None
