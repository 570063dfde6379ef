"""A door at a glance. It is green only if it is locked, current, and fit to be relied on."""

from typing import Literal, NamedTuple, cast

from facevote_access.events import Code
from facevote_access.protocol import Status
from facevote_console.doors import commands, confirmed, standing
from facevote_console.doors.doors import Door
from facevote_console.history.labels import CAUSES, MILD_TROUBLES
from facevote_console.site.core import Site
from facevote_console.site.snapshot import SiteSnapshot

Tone = Literal["good", "info", "warn", "bad", "idle"]


class Card(NamedTuple):
    door: Door
    tone: Tone
    symbol: str
    state: str
    hint: str
    unlock: str | None  # what came of an unlock or a hold that was just asked for
    has_lock: bool
    stands_open: bool  # on its own word
    offers_lock_now: bool


def of(site: Site, doors: list[Door], is_lock_simulated: bool) -> list[Card]:
    snapshot = site.revisions.current()
    return [_card(site, snapshot, door, is_lock_simulated) for door in doors]


def _card(site: Site, snapshot: SiteSnapshot, door: Door, is_lock_simulated: bool) -> Card:
    has_lock = is_lock_simulated or bool(door.abilities and door.abilities.has_lock)
    behind = confirmed.lag(site, door)
    flaw = None
    if door.status and door.state == "paired":
        flaw = _flaw(door, door.status, snapshot.admits_anyone(door.id, site.clock.now()))
    report = standing.reported(door)
    open_state = standing.state(site, door) if has_lock else None
    tone, symbol, state = _state(door, _is_locked_down(door, behind), has_lock)
    if open_state:  # people then come and go, so an open door is no news
        is_as_planned = report.cause in ("open-hours", "hold")
        tone, symbol, state = "info" if is_as_planned else "warn", "unlocked", open_state
    may_admit_too_much = behind is not None and (behind.too_much or not behind.is_known)
    if (tone == "good" or open_state) and (flaw or may_admit_too_much):
        tone = "warn"
    about_opening = standing.hint(site, door) if has_lock else None
    news = " ".join(filter(None, (about_opening, flaw)))
    hint = _lag_hint(door, behind) or news or _usual_hint(door)
    answer = standing.hold_answer(site, door, has_lock) or _unlock(site, door, has_lock)
    may_open = report.cause or report.is_waiting or standing.may_be_open_until(site, door)
    return Card(door, tone, symbol, state, hint, answer, has_lock, bool(open_state), bool(may_open))


def _is_locked_down(door: Door, behind: confirmed.Lag | None) -> bool:
    """Say whether the door has confirmed a lock-down, whatever else it has yet to receive."""
    if not door.locked_down or door.has_rules:
        return door.locked_down
    return behind is not None and behind.is_known and not behind.too_much.lacks_lock_down


def _state(door: Door, is_locked_down: bool, has_lock: bool) -> tuple[Tone, str, str]:
    if door.state == "waiting":
        return "idle", "door", "Not paired yet"
    if door.state == "unpaired":
        return "idle", "door", "Unpaired"
    if not door.status:
        return "warn", "offline", "Offline, and locked down" if is_locked_down else "Offline"
    if door.status.is_open:
        return "warn", "unlocked", "Open"
    if door.status.is_unlocked and has_lock:
        return "info", "unlocked", "Unlocked"
    if is_locked_down:
        return "bad", "shield", "Locked down"
    if door.status.is_awaiting_turn:
        return "info", "camera", "Waiting for a turn of the head"
    if has_lock:
        return "good", "locked", "Locked"
    return "idle", "camera", "Watching, with no lock"


def _lag_hint(door: Door, behind: confirmed.Lag | None) -> str | None:
    if door.state == "unpaired":
        return "It has not confirmed that." if behind else "It lets nobody in."
    if door.state == "paired" and door.locked_down and not _is_locked_down(door, behind):
        return "It has not confirmed the lock-down."
    if behind and behind.too_little.lacks_lock_down:
        return "It has not confirmed that the lock-down is lifted."
    if behind and "lock-now" in behind.too_much.opening:
        return "It was told to lock, and has not confirmed that."
    if behind and "standing-open" in behind.too_much.opening:
        return "It has not confirmed that it may no longer stand open."
    return None


def _flaw(door: Door, status: Status, admits_anyone: bool) -> str | None:
    """Say why a connected door is not to be relied on."""
    if door.is_copied:
        return "Two devices are calling as this door."
    if status.opening and status.opening.is_fire:
        return "Its fire input is active."
    if door.unenforced or any(code not in MILD_TROUBLES for code, _ in status.standing):
        return "It needs attention."
    if not status.checks_pictures:
        return "A photo passes for a member here."
    if not status.needs_turn:
        return "A cut-out print passes for a member here."
    if status.is_time_known is False:
        return "It does not know the time."
    if not admits_anyone:
        return "It lets nobody in: nobody has access to it."
    return None


def _usual_hint(door: Door) -> str:
    if door.state == "waiting":
        return "Open it to get a pairing code."
    if not door.status:
        return "" if door.seen else "It has not called yet."
    if door.status.standing:
        return "It needs attention."
    return "Connected and up to date." if door.in_sync else "Taking in changes…"


def _unlock(site: Site, door: Door, has_lock: bool) -> str | None:
    outcome = commands.outcome(site, door.id, "unlock")
    if outcome is None:
        return None
    if outcome == commands.WAITING:
        return "Asked to unlock. Waiting for its answer…"
    unlock = commands.named(site, door.id, "unlock")
    if outcome == commands.UNANSWERED:
        return f"It did not confirm {unlock}, which is not sent again."
    if outcome != "remote":
        return f"It refused {unlock}. {CAUSES[cast(Code, outcome)]}."
    if not has_lock:
        return f"It took {unlock}, but it has no lock, so nothing opened."
    return f"It confirmed {unlock}."
