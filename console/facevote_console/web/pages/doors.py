"""Doors: pairing, health, and aiming the camera."""

from litestar.params import FromPath

from facevote_access.advice import DoorChecks, Ways, advise, advise_on_turn, shown_turn
from facevote_access.hours import DAYS
from facevote_access.protocol import Mode, is_loopback
from facevote_access.signs import TURN_INSTRUCTION, sign_svg
from facevote_console.access import groups, weeks
from facevote_console.doors import commands, doors
from facevote_console.errors import NotFound, Refused
from facevote_console.history import history
from facevote_console.history.labels import MODES
from facevote_console.notifications import attention
from facevote_console.training import training
from facevote_console.web.rendering import Page, done, show
from facevote_console.web.request import ConsoleRequest
from facevote_console.web.routes import action, page

ON_THIS_PAGE = Ways(
    adopt="choose “Adopt this view”",
    change_zone="Draw the zone again.",
    allow_infrared="allow faces under infrared on the door's page",
)
UNRECEIVED = 20  # changes that are listed


@page("/doors", "viewer")
def every_door(request: ConsoleRequest) -> Page:
    return show(request, "doors", doors=doors.every(request.site))


@action("/doors", "owner")
def add_door(request: ConsoleRequest) -> Page:
    return _with_code(request, doors.add(request.site, request.actor, request.text("name")))


@action("/doors/{id:str}/code", "owner")
def new_code(request: ConsoleRequest, id: FromPath[str]) -> Page:
    return _with_code(request, id)


def _with_code(request: ConsoleRequest, id: str) -> Page:
    code = doors.new_code(request.site, request.actor, id)
    command, is_local = (
        f"facevote pair {request.origin} {code}",
        is_loopback(request.url.hostname or ""),
    )
    return done(
        request,
        f"/doors/{id}",
        command=command,
        is_local=is_local,
        is_secure=request.console.is_secure,
    )


@page("/doors/{id:str}", "viewer")
def door(request: ConsoleRequest, id: FromPath[str]) -> Page:
    site = request.site
    found = doors.get(site, id)
    return show(
        request,
        "door",
        door=found,
        items=[each for each in attention.of_door(site, found) if each.level != "note"],
        unreceived=attention.unreceived(site, found, UNRECEIVED),
        groups=[group for group in groups.every(site) if id in group.doors],
        events=history.events(site, history.Filter(door=id), 8),
        training=training.state(site),
    )


@action("/doors/{id:str}", "owner")
def rename(request: ConsoleRequest, id: FromPath[str]) -> Page:
    doors.rename(request.site, request.actor, id, request.text("name"))
    return done(request, f"/doors/{id}", "Saved.")


@action("/doors/{id:str}/unpair", "owner")
def unpair(request: ConsoleRequest, id: FromPath[str]) -> Page:
    doors.unpair(request.site, request.actor, id)
    return done(request, "/doors", "Unpaired. Once the door hears of it, it lets nobody in.")


@action("/doors/{id:str}/unlock", "manager")
def unlock(request: ConsoleRequest, id: FromPath[str]) -> Page:
    commands.unlock(request.site, request.actor, id)
    return done(request, "")


@action("/doors/{id:str}/lock-down", "manager")
def lock_down(request: ConsoleRequest, id: FromPath[str]) -> Page:
    doors.lock_down(request.site, request.actor, id, not request.text("lift"))
    return done(request, "")


@page("/doors/{id:str}/aim", "owner")
def aim(request: ConsoleRequest, id: FromPath[str]) -> Page:
    """Each refresh asks for the next picture, so the camera is shown only while someone looks."""
    site = request.site
    door, view = doors.get(site, id), site.presence.connections[id].view
    if not door.status or door.state != "paired":
        return show(request, "aim", door=door, view=None, is_away=True)
    commands.look(site, request.actor, door)
    settings = DoorChecks(
        door.status.checks_pictures, bool(door.status.needs_turn), door.status.infrared_face
    )
    return show(
        request,
        "aim",
        door=door,
        view=view,
        checks=list(advise(view, settings, ON_THIS_PAGE)) if view else [],
        turn=list(advise_on_turn(view, settings.needs_turn)) if view else [],
        shown=view and shown_turn(view),
        instruction=TURN_INSTRUCTION,
    )


@page("/doors/{id:str}/sign", "owner")
def sign(request: ConsoleRequest, id: FromPath[str]) -> Page:
    return show(request, "sign", door=doors.get(request.site, id), sign=sign_svg())


@action("/doors/{id:str}/infrared", "owner")
def allow_infrared_face(request: ConsoleRequest, id: FromPath[str]) -> Page:
    doors.allow_infrared_face(request.site, request.actor, id, bool(request.text("infrared_face")))
    return done(request, f"/doors/{id}", "Saved.")


@action("/doors/{id:str}/zone", "owner")
def set_zone(request: ConsoleRequest, id: FromPath[str]) -> Page:
    try:
        left, top, right, bottom = (
            float(request.text(x)) / 100 for x in ("left", "top", "right", "bottom")
        )
    except ValueError:
        raise Refused("Give each edge as a number from 0 to 100.", "left") from None
    zone = None if request.text("clear") else (left, top, right, bottom)
    doors.set_zone(request.site, request.actor, id, zone)
    return done(
        request, f"/doors/{id}/aim", "The zone is saved." if zone else "The zone is cleared."
    )


@action("/doors/{id:str}/adopt", "owner")
def adopt(request: ConsoleRequest, id: FromPath[str]) -> Page:
    commands.adopt_view(request.site, request.actor, id)
    message = (
        "Keep the view empty for a few seconds. The picture comes back when the door has decided."
    )
    return done(request, f"/doors/{id}/aim", message)


def _mode(text: str) -> Mode:
    if text not in MODES:
        raise NotFound("There is no such mode.")
    return text


@page("/doors/{id:str}/modes/{mode:str}", "manager")
def mode_page(request: ConsoleRequest, id: FromPath[str], mode: FromPath[str]) -> Page:
    site = request.site
    return show(
        request,
        "mode",
        door=doors.get(site, id),
        mode=_mode(mode),
        timezone=site.preferences.timezone,
    )


@action("/doors/{id:str}/modes/{mode:str}", "manager")
def set_mode(request: ConsoleRequest, id: FromPath[str], mode: FromPath[str]) -> Page:
    site, by = request.site, request.actor
    hours = weeks.read_week({day: request.text(day) for day in DAYS})
    with site.db.write():
        doors.set_mode(site, by, id, _mode(mode), hours)
        if mode == "face_and_pin":
            doors.allow_infrared(site, by, id, bool(request.text("infrared")))
    return done(request, f"/doors/{id}", "Saved.")


@action("/doors/{id:str}/clear-pause", "manager")
def clear_pause(request: ConsoleRequest, id: FromPath[str]) -> Page:
    commands.clear_pause(request.site, request.actor, id)
    return done(request, "")
