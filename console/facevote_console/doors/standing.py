"""Whether a door stands open, in words. Only its own report can say that it does."""

from datetime import datetime

from facevote_access.open_messages import OpenState
from facevote_access.periods import Period, period_at
from facevote_console.doors import commands, evacuation, holds, obstacles
from facevote_console.doors.doors import Door
from facevote_console.history.labels import OBSTACLES
from facevote_console.site.core import Site

STATES = {
    "open-hours": "Unlocked",
    "hold": "Held open",
    "fire": "Released",
    "evacuation": "Released",
}
REASONS = {  # a card names an active fire input anyway
    "open-hours": "These are its open hours.",
    "hold": "The hold ends by itself.",
    "evacuation": "The evacuation has released it.",
}


def reported(door: Door) -> OpenState:
    """Return what a connected door says. Any other says nothing."""
    return (door.state == "paired" and door.status and door.status.opening) or OpenState()


def state(site: Site, door: Door) -> str | None:
    """Name the state of a door that has confirmed that it stands open."""
    report = reported(door)
    if report.cause is None:
        return None
    words = STATES.get(report.cause, "Unlocked")
    if report.until is None or report.cause == "fire":  # the input may end it at any moment
        return words
    if report.cause == "open-hours" and _opens_again(site, door, report.until):
        return f"{words} day and night"
    return f"{words} until {time_in_words(site, report.until)}"


def hint(site: Site, door: Door) -> str | None:
    """Say in one line why a door stands open, or why it does not in its open hours."""
    report = reported(door)
    if report.cause:
        return REASONS.get(report.cause)
    if report.is_waiting:
        return "Its open hours begin once a member comes in."
    if report.is_ended and report.until:
        again = " They can begin again then." if _opens_again(site, door, report.until) else ""
        return f"Its open hours until {time_in_words(site, report.until)} were ended early.{again}"
    if until := may_be_open_until(site, door):
        if _opens_again(site, door, until):
            return f"It may be standing open, also after {time_in_words(site, until)}."
        return f"It may be standing open until {time_in_words(site, until)}."
    return None


def may_be_open_until(site: Site, door: Door) -> datetime | None:
    """Return the latest end of any cause that a door which is offline may be acting on."""
    if door.status or door.state != "paired" or not door.may_stand_open:
        return None
    if not (door.abilities and door.abilities.can_stand_open and door.abilities.has_lock):
        return None
    if door.locked_down and door.has_rules:
        return None
    now, status = site.clock.now(), site.presence.connections[door.id].status
    last = (status and status.opening) or OpenState()
    ends = [last.until if last.cause else None, holds.asked_until(site, door)]
    period = _period_at(site, door, now)
    if period and not (last.is_ended and last.until == period.end):
        ends.append(period.end)
    if door.on_fire == "release" and (going_on := evacuation.current(site)):
        ends.append(going_on.ends)
    return max((end for end in ends if end and end > now), default=None)


def _period_at(site: Site, door: Door, moment: datetime) -> Period | None:
    holidays = frozenset(site.revisions.current().common.holidays)
    return period_at(moment, tuple(door.unlock_hours), site.zone, holidays)


def _opens_again(site: Site, door: Door, end: datetime) -> bool:
    """Say whether a period that waits for nobody begins at this end, as at each midnight."""
    following = None if door.first_person_in else _period_at(site, door, end)
    return following is not None and following.start == end


def lasting_obstacle(door: Door) -> str | None:
    """Say why a door will never stand open until someone sees to it."""
    if not door.may_stand_open:
        return obstacles.NO_WORD
    if door.abilities is None:
        return None
    if not door.abilities.can_stand_open:
        return OBSTACLES["too-old"]
    if door.status and not door.status.allows_unlock:
        return OBSTACLES["remote-off"]
    if door.has_rules and reported(door).obstacle == "no-access":
        return OBSTACLES["no-access"]
    return None


def hold_answer(site: Site, door: Door, has_lock: bool) -> str | None:
    """Say what came of a hold that was just asked for, unless the door's state shows it."""
    outcome = commands.outcome(site, door.id, "hold")
    if outcome is None:
        return None
    hold = commands.named(site, door.id, "hold")
    if outcome == commands.HELD:
        return None if has_lock else f"It took {hold}, but it has no lock, so nothing opened."
    if outcome == commands.WAITING:
        return "Asked to hold open. Waiting for its answer…"
    if outcome == commands.UNANSWERED:
        return f"It did not confirm {hold}, which is not sent again."
    if outcome in OBSTACLES:
        return f"It refused {hold}: {obstacles.in_words(door, outcome)}."
    return f"It refused {hold}. History says why."


def time_in_words(site: Site, moment: datetime) -> str:
    local = moment.astimezone(site.zone)
    is_today = local.date() == site.clock.now().astimezone(site.zone).date()
    return f"{local:%H:%M}" if is_today else f"{local:%a %H:%M}"
