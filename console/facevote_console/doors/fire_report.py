"""What each door would do in an evacuation, and what it has confirmed of one."""

from typing import NamedTuple

from facevote_console.doors import evacuation, holds, obstacles, standing
from facevote_console.doors.cards import Card
from facevote_console.doors.doors import Door
from facevote_console.site.core import Site

PLANS = {
    "end-open-hours": "It ends its open hours and any hold. Members still get in.",
    "stay-locked": "It locks, and takes no hold or remote unlock. Members still get in.",
    "release": "It unlocks, so anyone can get in.",
}
TOO_OLD = "It ignores an evacuation until it is upgraded."


class Line(NamedTuple):
    card: Card
    words: str
    is_amiss: bool  # it does not do what it is set to, or has not said so


def of(site: Site, cards: list[Card]) -> list[Line]:
    """Return a line for each door, with those that are amiss first."""
    describe = _during if evacuation.current(site) else _before
    lines = [Line(card, *describe(site, card)) for card in cards]
    return sorted(lines, key=lambda line: not line.is_amiss)


def _before(site: Site, card: Card) -> tuple[str, bool]:
    door = card.door
    if _is_too_old(door):
        return TOO_OLD, True
    if evacuation.misses_all_clear(site, door):
        return "It has not confirmed the all-clear, so it may go on with the evacuation.", True
    if not door.online:
        return "It is offline, so it would not hear of an evacuation.", True
    if door.on_fire == "release" and (reason := _against_release(card)):
        return f"It is set to release, but would not: {reason}.", True
    return PLANS[door.on_fire], False


def _during(site: Site, card: Card) -> tuple[str, bool]:
    door, report = card.door, standing.reported(card.door)
    if _is_too_old(door):
        return TOO_OLD, True
    if not evacuation.has_arrived(site, door):
        return "It has not confirmed the evacuation, so it may go on as before.", True
    if not door.online:
        return "It confirmed the evacuation, and has gone offline since.", True
    if door.on_fire == "release" and not (report.cause and card.has_lock):
        reason = _against_release(card) or _why_still_locked(site, door)
        return f"It is not released: {reason}.", True
    if report.cause:
        return "It has confirmed the evacuation. Anyone can get in.", door.on_fire != "release"
    return "It has confirmed the evacuation.", False


def _why_still_locked(site: Site, door: Door) -> str:
    report = standing.reported(door)
    if report.until and not (report.is_ended or report.is_waiting):  # it means to stand open
        return "its lock has yet to answer"
    if holds.was_locked_in_evacuation(site, door):
        return "it was told to lock. To open it again, hold it open"
    return "it has not said why"


def _is_too_old(door: Door) -> bool:
    return door.abilities is not None and not door.abilities.can_stand_open


def _against_release(card: Card) -> str | None:
    door = card.door
    if door.locked_down:
        return "it is locked down, which wins over a fire"
    if not card.has_lock:
        return "it has no lock"
    if abs(door.clock_ahead or 0) >= evacuation.LASTS.total_seconds():
        return "its clock and the console's are hours apart"
    code = standing.reported(door).obstacle
    return standing.lasting_obstacle(door) or (code and obstacles.in_words(door, code))
