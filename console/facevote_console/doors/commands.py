"""Asking a connected door to do something now, and what came of it. Nothing is kept for later."""

from collections.abc import Iterable

from facevote_access.protocol import Command, Logged, Status
from facevote_console.changes.doors import ADOPTION_ASKED, PAUSE_CLEARED
from facevote_console.db.tables.site import CHANGES
from facevote_console.doors import doors, evacuation
from facevote_console.doors.doors import Door
from facevote_console.errors import Conflict
from facevote_console.site import repeats
from facevote_console.site.core import Actor, Site
from facevote_console.site.presence import OPENING
from facevote_console.site.repeats import Limit
from facevote_console.site.since import refuse_if_changed

# In seconds. A door drops a command after 3, and tries to adopt a view for 15.
ANSWERED_WITHIN = {"unlock": 5.0, "hold": 5.0, "adopt": 20.0}
SHOWN_FOR = {"unlock": 30.0, "hold": 30.0, "adopt": 90.0}
UNLOCK_REFUSALS = ("remote-off", "locked-down", "log", "gpio", "fire", "evacuation")
# Once the lock has moved for one of these, an earlier unlock or hold is old news.
OVERTAKING = ("open-hours", "fire", "evacuation", "lock-now", "locked-down")
NOT_CONNECTED = "{} is not connected just now."
WAITING, UNANSWERED, HELD = "waiting", "unanswered", "held"


def unlock(site: Site, by: Actor, id: str) -> None:
    """Pass an unlock on. The door decides, and logs it."""
    check_unlock(site, id)
    site.presence.expect(id, "unlock")
    site.presence.send(id, Command("unlock", by.name))


def check_unlock(site: Site, id: str) -> None:
    """Refuse an unlock that could not succeed."""
    door = doors.get(site, id)
    if door.state == "paired" and not door.online:
        site.presence.expect(id, "unlock")
        site.presence.conclude(id, "unlock", UNANSWERED)
    if hindrance := why_no_unlock(site, door):
        raise Conflict(hindrance)


def why_no_unlock(site: Site, door: Door) -> str | None:
    if not _is_connected(door):
        return NOT_CONNECTED.format(door.name)
    if door.is_copied:
        return f"Two devices are calling as {door.name}, so the wrong one might open."
    if not (door.status and door.status.allows_unlock):
        return f"{door.name} does not allow this. Its door.toml can: see the Doors page."
    if door.locked_down:
        return f"{door.name} is locked down. Lift that first."
    if door.on_fire == "stay-locked" and evacuation.current(site):
        return f"{door.name} is set to stay locked until the all-clear."
    return None


def clear_pause(site: Site, by: Actor, id: str, since: str | None = None) -> None:
    """End a door's pause of PINs. `since` is the token of the page that asks."""
    _check_connected(doors.get(site, id))
    with site.db.write():
        if since is not None:
            sentence = "The pause that this page showed may be over, and this may be a new one."
            is_clearing = CHANGES.c.kind == PAUSE_CLEARED.name
            limit = Limit("pin-pause", id)
            refuse_if_changed(site, since, sentence, CHANGES.c.door == id, is_clearing, limit=limit)
        site.record(by, PAUSE_CLEARED, door=id)
    site.presence.send(id, Command("forgive", by.name))


def note_pause(site: Site, id: str, status: Status) -> None:
    """Count a pause of PINs as new, unless the door's last status, a moment ago, had it too."""
    before = site.presence.connections[id].live
    is_going_on = before is not None and before.run == status.run and _is_paused(before)
    if _is_paused(status) and not is_going_on:
        repeats.note(site, Limit("pin-pause", id))


def note_wrong_pins(site: Site, id: str, events: Iterable[Logged]) -> None:
    """Count a wrong PIN as a new pause, since one can end and the next begin between two polls."""
    if any(event.code == "wrong-pin" and not event.replay for event in events):
        repeats.note(site, Limit("pin-pause", id))


def _is_paused(status: Status) -> bool:
    return "pin-paused" in dict(status.standing)


def look(site: Site, by: Actor, door: Door) -> None:
    """Ask for the camera's view. It arrives in `site.presence`."""
    _check_connected(door)
    site.presence.send(door.id, Command("look", by.name))


def adopt_view(site: Site, by: Actor, id: str) -> None:
    _check_connected(doors.get(site, id))
    with site.db.write():
        site.record(by, ADOPTION_ASKED, door=id)
    site.presence.expect(id, "adopt")
    site.presence.send(id, Command("adopt", by.name))


def _check_connected(door: Door) -> None:
    if not _is_connected(door):
        raise Conflict(NOT_CONNECTED.format(door.name))


def _is_connected(door: Door) -> bool:
    return door.online and door.state == "paired"


def note_outcomes(site: Site, id: str, events: Iterable[Logged]) -> None:
    """Find a door's answers to its commands among its events, and drop the outdated ones."""
    line = site.presence.connections[id]
    for event in events:
        for verb, attempt in line.attempts.copy().items():
            # An event that waited in the door's log says nothing about a later command.
            age = site.clock.stamp() + line.skew - event.time.timestamp()
            is_older = age > site.clock.seconds() - attempt.sent + ANSWERED_WITHIN["unlock"]
            if is_older or event.replay:
                continue
            if answer := _answers(event).get(verb):
                attempt.outcome = answer
            elif verb in OPENING and _overtakes(event) and outcome(site, id, verb) != WAITING:
                site.presence.forget_openings(id)


def _overtakes(event: Logged) -> bool:
    if event.event in ("unlocked", "locked"):
        return (event.exact_code or event.code) in OVERTAKING
    return (event.exact_event or event.event) in ("ring", "alarm")


def _answers(event: Logged) -> dict[str, str]:
    """Return the outcome of each command that an event may answer, by its verb."""
    code = event.exact_code or event.code
    if code == "scene-adopted":
        return {"adopt": code}
    if event.event == "remote":
        return {"hold": HELD} if code == "hold" else {"unlock": code}
    if event.event != "denied" or event.person:
        return {}
    if code == "hold":
        return {"hold": code}
    return {"unlock": code, "hold": code} if code in UNLOCK_REFUSALS else {}


def outcome(site: Site, id: str, verb: str) -> str | None:
    """Return the door's code for a recent command, or WAITING or UNANSWERED. None if none."""
    attempt = site.presence.connections[id].attempts.get(verb)
    if attempt is None:
        return None
    age = site.clock.seconds() - attempt.sent
    if age > SHOWN_FOR[verb]:
        return None
    return attempt.outcome or (WAITING if age < ANSWERED_WITHIN[verb] else UNANSWERED)


def named(site: Site, id: str, verb: str) -> str:
    """Name the latest such command by its time, so that nobody takes its outcome for another's."""
    attempt = site.presence.connections[id].attempts.get(verb)
    when = f" asked for at {attempt.at.astimezone(site.zone):%H:%M:%S}" if attempt else ""
    return f"the {verb}{when}"
