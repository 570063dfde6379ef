"""Watching a door's live picture. Only the record of a look touches the database."""

from facevote_access.live_picture import RENEWED_EVERY, Demand, Picture
from facevote_access.protocol import Command
from facevote_console.changes.watching import AIMING_WATCHED, PICTURE_WATCHED
from facevote_console.db.database import Row
from facevote_console.db.tables.doors import DOORS
from facevote_console.errors import Conflict
from facevote_console.history.labels import CAMERA_FAULTS, TROUBLES
from facevote_console.site.core import Actor, Site
from facevote_console.site.watchers import FORGOTTEN_AFTER

NOT_CONNECTED = "The door is not connected, so there is no picture."
TOO_OLD = "This door needs an upgrade before it can show a live picture."
COPIED = "Two devices are calling as this door, so a picture might be of the wrong one."


def begin(site: Site, by: Actor, id: str) -> None:
    """Begin a spell of watching, or go on with one. No picture is shown until it is recorded."""
    if site.row(DOORS, id)["state"] != "paired":
        raise Conflict(NOT_CONNECTED)
    if hindrance := _hindrance(site, id):
        raise Conflict(hindrance)
    if not site.watchers.has_spell(by.session, id):
        with site.db.write():
            site.watchers.check_room(by.session, id)
            site.record(by, PICTURE_WATCHED, door=id)
        site.watchers.begin(by.session, id)
    renew(site, by, id)


def renew(site: Site, by: Actor, id: str) -> None:
    """Note that someone still watches, and have the door go on sending."""
    site.watchers.renew(by.session, id)
    line, now = site.presence.connections[id], site.clock.seconds()
    if not _hindrance(site, id) and now - line.asked_for_pictures >= RENEWED_EVERY:
        line.asked_for_pictures = now
        site.presence.send(id, Command("watch"))


def note_aiming(site: Site, by: Actor, id: str) -> None:
    """Record a look through the page for aiming, once for each spell of looking."""
    line, now = site.presence.connections[id], site.clock.seconds()
    recent = {who: at for who, at in line.aimers.items() if now - at < FORGOTTEN_AFTER}
    if by.session not in recent:
        with site.db.write():
            site.record(by, AIMING_WATCHED, door=id)
    line.aimers = recent | {by.session: now}


def take(site: Site, door: Row, picture: Picture) -> Demand:
    """Take in a door's picture, and tell it whether to go on."""
    id = door["id"]
    is_watched = (
        door["state"] == "paired" and site.watchers.is_watched(id) and not _hindrance(site, id)
    )
    site.watchers.show(id, picture if is_watched else Picture())
    return Demand(is_watched, site.clock.seconds())


def why_none(site: Site, id: str) -> str | None:
    """Say why a door gives no picture, if that is known."""
    status = site.presence.connections[id].live
    faults = [code for code, _ in status.standing if code in CAMERA_FAULTS] if status else []
    return f"There is no picture: {TROUBLES[faults[0]]}" if faults else _hindrance(site, id)


def _hindrance(site: Site, id: str) -> str | None:
    line = site.presence.connections[id]
    if not (status := line.live):
        return NOT_CONNECTED
    if line.is_copied:
        return COPIED
    return None if status.sends_pictures else TOO_OLD
