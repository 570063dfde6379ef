"""Doors: pairing, health, and aiming the camera."""

from litestar.params import FromPath

from facevote_access.advice import shown_turn
from facevote_access.hours import DAYS
from facevote_access.link_security import is_loopback
from facevote_access.protocol import Mode
from facevote_access.signs import TURN_INSTRUCTION, sign_svg
from facevote_console.access import groups, weeks
from facevote_console.doors import aiming, cards, commands, doors, editing, holds, own_rules
from facevote_console.errors import NotFound, Refused
from facevote_console.history import history
from facevote_console.history.labels import MODES
from facevote_console.notifications import door_items, unreceived
from facevote_console.site import first_door
from facevote_console.site.since import newest_change
from facevote_console.training import training
from facevote_console.web.rendering import Page, done, show
from facevote_console.web.request import ConsoleRequest
from facevote_console.web.routes import action, page

LATEST = 8  # events


def cards_of(request: ConsoleRequest, shown: list[doors.Door]) -> list[cards.Card]:
    return cards.of(request.site, shown, is_lock_simulated=request.console.demo is not None)


@page("/doors", "viewer")
def every_door(request: ConsoleRequest) -> Page:
    return show(
        request,
        "doors",
        cards=cards_of(request, doors.every(request.site)),
        is_first=first_door.id_of(request.site) is None,
    )


@action("/doors", "owner")
def add_door(request: ConsoleRequest) -> Page:
    return _with_code(request, doors.add(request.site, request.actor, request.text("name")))


@action("/doors/{id:str}/code", "owner")
def new_code(request: ConsoleRequest, id: FromPath[str]) -> Page:
    return _with_code(request, id)


def _with_code(request: ConsoleRequest, id: str) -> Page:
    code = doors.new_code(request.site, request.actor, id)
    return done(
        request,
        f"/doors/{id}",
        command=f"facevote pair {request.direct_origin} {code}",
        is_local=is_loopback(request.url.hostname or ""),
        is_secure=request.console.is_secure,
    )


@page("/doors/{id:str}", "viewer")
def door(request: ConsoleRequest, id: FromPath[str]) -> Page:
    site = request.site
    since = newest_change(site)  # first, so that the door is no older than its token
    found = doors.get(site, id)
    own, inherited = own_rules.listings(site, id)
    return show(
        request,
        "door",
        door=found,
        card=cards_of(request, [found])[0],
        items=list(door_items.of_door(site, found)),
        unreceived=unreceived.of_door(site, found),
        since=since,
        hold_obstacle=holds.refusal(site, found),
        own=own,
        inherited=inherited,
        groups=[group for group in groups.every(site) if id in group.doors],
        events=history.events(site, history.Filter(door=id), LATEST),
        training=training.state(site),
    )


@action("/doors/{id:str}", "owner")
def rename(request: ConsoleRequest, id: FromPath[str]) -> Page:
    editing.save_name(request.site, request.actor, id, request.opened(), request.text("name"))
    return done(request, f"/doors/{id}", "Saved.")


@action("/doors/{id:str}/unpair", "owner")
def unpair(request: ConsoleRequest, id: FromPath[str]) -> Page:
    doors.unpair(request.site, request.actor, id)
    return done(request, "/doors", "Unpaired. Once the door hears of it, it lets nobody in.")


@action("/doors/{id:str}/lift-limits", "owner")
def lift_limits(request: ConsoleRequest, id: FromPath[str]) -> Page:
    person = request.text("person") or None
    own_rules.lift(
        request.site, request.actor, id, request.text("shown"), person, request.text("_since")
    )
    return done(request, f"/doors/{id}", "Lifted. The door follows once it hears of it.")


@action("/doors/{id:str}/unlock", "manager")
def unlock(request: ConsoleRequest, id: FromPath[str]) -> Page:
    commands.unlock(request.site, request.actor, id)
    return done(request, "")


@action("/doors/{id:str}/lock-down", "manager")
def lock_down(request: ConsoleRequest, id: FromPath[str]) -> Page:
    if request.text("lift"):
        doors.lift_lock_down(request.site, request.actor, id, request.text("_since"))
    else:
        doors.lock_down(request.site, request.actor, id, True)
    return done(request, "")


@page("/doors/{id:str}/aim", "owner")
def aim(request: ConsoleRequest, id: FromPath[str]) -> Page:
    """Each refresh asks for the next picture, so the camera is shown only while someone looks."""
    door = doors.get(request.site, id)
    seen = aiming.look(request.site, request.actor, door)
    view = seen.view if seen else None
    return show(
        request,
        "aim",
        door=door,
        aim=seen,
        view=view,
        shown=shown_turn(view) if view else None,
        adoption=aiming.adoption(request.site, id),
        instruction=TURN_INSTRUCTION,
    )


@page("/doors/{id:str}/sign", "owner")
def sign(request: ConsoleRequest, id: FromPath[str]) -> Page:
    return show(request, "sign", door=doors.get(request.site, id), sign=sign_svg())


@action("/doors/{id:str}/infrared", "owner")
def allow_infrared_face(request: ConsoleRequest, id: FromPath[str]) -> Page:
    is_ticked = bool(request.text("infrared_face"))
    editing.save_infrared_face(request.site, request.actor, id, request.opened(), is_ticked)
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
    editing.save_zone(request.site, request.actor, id, request.opened(), zone)
    return done(
        request, f"/doors/{id}/aim", "The zone is saved." if zone else "The zone is cleared."
    )


@action("/doors/{id:str}/adopt", "owner")
def adopt(request: ConsoleRequest, id: FromPath[str]) -> Page:
    commands.adopt_view(request.site, request.actor, id)
    return done(request, f"/doors/{id}/aim")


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
    infrared = bool(request.text("infrared"))
    editing.save_mode(site, by, id, _mode(mode), request.opened(), hours, infrared)
    return done(request, f"/doors/{id}", "Saved.")


@action("/doors/{id:str}/clear-pause", "manager")
def clear_pause(request: ConsoleRequest, id: FromPath[str]) -> Page:
    commands.clear_pause(request.site, request.actor, id, request.text("_since"))
    return done(request, "")
