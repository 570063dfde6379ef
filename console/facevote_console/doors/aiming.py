"""What the page for aiming a camera shows. An old picture is neither shown nor judged."""

from typing import NamedTuple

from facevote_access.advice import Check, DoorChecks, Ways, advise, advise_on_turn
from facevote_access.view import View
from facevote_console.doors import commands, watching
from facevote_console.doors.doors import Door
from facevote_console.history.labels import CAMERA_FAULTS, TROUBLES
from facevote_console.site.core import Actor, Site

ON_THIS_PAGE = Ways(
    adopt="choose “Adopt this view”",
    change_zone="Draw the zone again.",
    allow_infrared="allow faces under infrared on the door's page",
)


class Aim(NamedTuple):
    view: View | None
    fault: str | None  # why there is no picture
    checks: list[Check]
    turn: list[Check]


def look(site: Site, by: Actor, door: Door) -> Aim | None:
    """Return the latest view, and ask for the next. It is None if the door is not connected."""
    status = door.status
    if status is None or door.state != "paired":
        return None
    watching.note_aiming(site, by, door.id)
    commands.look(site, by, door)
    view = site.presence.connections[door.id].fresh_view
    for code, reason in status.standing:
        if code in CAMERA_FAULTS:
            # A door that is not yet upgraded gives no cause.
            return Aim(None, TROUBLES[code] if status.exact_troubles is None else reason, [], [])
    if view is None or view.fault or not view.picture:
        return Aim(None, view.fault if view else None, [], [])
    checks = DoorChecks(status.checks_pictures, bool(status.needs_turn), status.infrared_face)
    turn = advise_on_turn(view, checks.needs_turn)
    return Aim(view, None, list(advise(view, checks, ON_THIS_PAGE)), list(turn))


def adoption(site: Site, id: str) -> Check | None:
    """Say what came of a recent request to adopt the view."""
    outcome = commands.outcome(site, id, "adopt")
    if outcome is None:
        return None
    if outcome == commands.WAITING:
        return Check("adoption", "warn", "The door is deciding. Keep its view empty.")
    if outcome == "scene-adopted":
        return Check("adoption", "ok", "The door has adopted this view.")
    retry = "Try again, with nobody and nothing moving before the camera."
    if outcome == commands.UNANSWERED:
        return Check("adoption", "fail", "The door has not confirmed that it adopted it.", retry)
    return Check("adoption", "fail", f"The door did not adopt it: {outcome.rstrip('.')}.", retry)
