"""The only code that says that a door should stand open. `now` is None while it is unknown."""

from datetime import datetime, timedelta
from typing import NamedTuple

from facevote_access.events import Code
from facevote_access.open_messages import LONGEST_HOLD, Opening
from facevote_access.periods import Period, period_at
from facevote_access.rules import Rules

REASONS: dict[Code, str] = {  # why a door does not stand open
    "locked-down": "the door is locked down",
    "rules-in-doubt": "the rules are in doubt: run facevote check",
    "no-access": "no owner has said that this lock may stand open, or the door is given to nobody",
    "clock-not-set": "the time is not known",
    "remote-off": "remote_unlock is off in [console]",
    "fire": "the fire input is active",
    "evacuation": "the site is being evacuated",
    "log": "the audit log cannot be written",
    "state": "the door cannot write its state",
    "starting": "the door has yet to hear from its console, or to read its fire input",
}


class Facts(NamedTuple):
    """What the door remembers and senses. What it times by itself is in seconds left."""

    came_in: datetime | None = None  # a member's grant
    ended_until: datetime | None = None  # no period that starts before this opens
    ended_evacuation: datetime | None = None  # the end of one that may release no more
    hold_left: float = 0
    is_fire: bool = False  # the input is active
    release_left: float = 0  # for that input


class Verdict(NamedTuple):
    cause: Code | None = None  # why the door should stand open; None if it should not
    until: datetime | None = None
    is_waiting: bool = False  # for the first person
    is_ended: bool = False  # the current period
    obstacle: Code | None = None


def standing_open(rules: Rules, now: datetime | None, facts: Facts) -> Verdict:
    """Say whether the door should stand open now, why, and until when."""
    if (code := obstacle(rules, now)) or now is None:
        return Verdict(obstacle=code)
    if until := _release(rules, now, facts):
        return Verdict("fire" if facts.is_fire and facts.release_left > 0 else "evacuation", until)
    if code := barred_by_fire(rules, now, facts.is_fire):
        return Verdict(obstacle=code)
    hours = _open_hours(rules, now, facts)
    if facts.hold_left > 0:
        until = now + timedelta(seconds=facts.hold_left)
        if not (hours.cause and hours.until and hours.until >= until):
            return hours._replace(cause="hold", until=until)
    return hours


def obstacle(rules: Rules, now: datetime | None) -> Code | None:
    """Return what keeps the door from standing open for any cause."""
    if rules.is_locked_down:
        return "locked-down"
    if rules.doubt is not None:
        return "rules-in-doubt"
    if rules.is_unpaired or not opening_of(rules).may_stand_open:
        return "no-access"
    if not rules.console_unlock:
        return "remote-off"
    return "clock-not-set" if now is None else None


def opening_of(rules: Rules) -> Opening:
    """Only a console can let a door stand open."""
    return rules.site.opening if rules.site else Opening()


def current_period(rules: Rules, now: datetime) -> Period | None:
    site = rules.site
    return period_at(now, site.opening.hours, site.zone, site.holidays) if site else None


def emergency(rules: Rules, now: datetime | None, is_fire: bool) -> Code | None:
    """Return "fire" while the input is active, or else "evacuation" until that has surely ended."""
    if is_fire:
        return "fire"
    until = opening_of(rules).evacuation_until
    return "evacuation" if until and (now is None or now < until) else None


def barred_by_fire(rules: Rules, now: datetime | None, is_fire: bool) -> Code | None:
    """Return why a door that stays locked in a fire takes no hold or remote unlock just now."""
    stays_locked = opening_of(rules).on_fire not in ("end-open-hours", "release")
    return emergency(rules, now, is_fire) if stays_locked else None


def _release(rules: Rules, now: datetime, facts: Facts) -> datetime | None:
    """Return until when a fire or an evacuation releases the door."""
    opening = opening_of(rules)
    if opening.on_fire != "release":
        return None
    if facts.is_fire and facts.release_left > 0:
        return now + timedelta(seconds=facts.release_left)
    until = opening.evacuation_until
    if until is None or until == facts.ended_evacuation:
        return None
    return until if now < until <= now + timedelta(minutes=LONGEST_HOLD) else None


def _open_hours(rules: Rules, now: datetime, facts: Facts) -> Verdict:
    period = current_period(rules, now)
    if not period:
        return Verdict()
    is_ended = facts.ended_until is not None and period.start < facts.ended_until
    if is_ended or emergency(rules, now, facts.is_fire):
        return Verdict(until=period.end, is_ended=True)
    has_come = facts.came_in is not None and period.start <= facts.came_in < period.end
    if opening_of(rules).first_person_in and not has_come:
        return Verdict(until=period.end, is_waiting=True)
    return Verdict("open-hours", period.end)
