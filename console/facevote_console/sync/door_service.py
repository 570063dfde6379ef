"""What a door asks of the site. Each speaks only for itself."""

import secrets
from contextlib import suppress
from pathlib import Path

from sqlalchemy import bindparam, delete, literal, select

from facevote_access.link_security import bearer
from facevote_access.protocol import Logged, Poll, Reply, Status, Welcome, digest
from facevote_access.sightings import ENROLMENT, Sighting
from facevote_console.auth.guesses import count_guess, take_back_guess
from facevote_console.auth.hashes import hashed
from facevote_console.backup.reconciling import await_new_device, reconcile
from facevote_console.changes.doors import DOOR_PAIRED
from facevote_console.db.database import Row
from facevote_console.db.tables.doors import DOORS, REPLACED_DEVICES
from facevote_console.doors import commands, holds, opening, own_rules
from facevote_console.errors import Anonymous, Conflict, DiskFailure, Forbidden, NotFound
from facevote_console.history import intake
from facevote_console.learning import enrolment_intake
from facevote_console.learning import intake as learning_intake
from facevote_console.site.abilities import Abilities
from facevote_console.site.core import Actor, Site
from facevote_console.site.holdings import Held
from facevote_console.training import lessons

GUESSES = 10  # from one address, in a quarter of an hour
NOTED_EVERY = 300  # seconds between writes of when a door was last seen
REPLACED_KEPT = 5  # devices of each door
REPLACED = "another device has taken this one's place"

DOOR_BY_BEARER = select(DOORS).where(DOORS.c.bearer == bindparam("bearer"))
# Its `id` is no door's, so nothing that it says can be taken for its successor's word.
REPLACED_BY_BEARER = select(
    REPLACED_DEVICES.c.bearer.label("id"),
    REPLACED_DEVICES.c.secret,
    literal("replaced").label("state"),
).where(REPLACED_DEVICES.c.bearer == bindparam("bearer"))


def pair(site: Site, code: str, address: str) -> Welcome:
    limits, by = {f"pairing from {address}": GUESSES}, Actor(f"a device at {address}")
    count_guess(site, limits)
    with site.db.write():
        is_valid = DOORS.c.code == hashed(code), DOORS.c.code_expires > site.clock.stamp()
        door = site.db.first(select(DOORS).where(*is_valid))
        if door is None:
            raise Forbidden("the code is mistyped, used or expired; make a new one under Doors")
        take_back_guess(site, limits)
        if door["secret"]:
            _retire_device(site, door)
            opening.forbid(site, by, door["id"])  # the new device may drive another lock
        own_rules.inherit(site, by, door)
        await_new_device(site, door)
        secret = secrets.token_bytes(32)
        site.db.update(
            DOORS,
            door["id"],
            state="paired",
            secret=secret,
            bearer=hashed(bearer(secret)),
            **dict.fromkeys(("code", "has_revision", "has_model", "abilities")),
        )
        lessons.follow_device(site, door["id"], learns=False)
        site.record(
            by,
            DOOR_PAIRED,
            door=door["id"],
            before={"state": door["state"]},
            after={"state": "paired"},
        )
        site.revisions.holdings.start_afresh(door["id"])
    site.presence.forget(door["id"])
    return Welcome(door["name"], secret)


def _retire_device(site: Site, door: Row) -> None:
    """Keep a device's secret, since it believes only a signed word that it was replaced."""
    site.db.insert(REPLACED_DEVICES, door=door["id"], bearer=door["bearer"], secret=door["secret"])
    its_own = select(REPLACED_DEVICES.c.id).where(REPLACED_DEVICES.c.door == door["id"])
    oldest = its_own.order_by(REPLACED_DEVICES.c.id.desc()).offset(REPLACED_KEPT)
    site.db.execute(delete(REPLACED_DEVICES).where(REPLACED_DEVICES.c.id.in_(oldest)))


def caller(site: Site, token: str) -> Row:
    """Return the door that has this token. A replaced device has only id, secret and state."""
    values = {"bearer": hashed(token)}
    door = site.db.first(DOOR_BY_BEARER, values) or site.db.first(REPLACED_BY_BEARER, values)
    if door is None:
        raise Anonymous("it does not know this device; another may have taken its place")
    return door


def hear(site: Site, door: Row, poll: Poll) -> bool:
    """Take in a poll. Say whether the door has news, and so may have more in a moment."""
    if door["state"] == "replaced":
        return False
    with suppress(DiskFailure):  # on a full disk, no pause is cleared and no hold is sent either
        commands.note_pause(site, door["id"], poll.status)
        holds.note_fire(site, door["id"], poll.status)
    has_news = site.presence.hear(door["id"], poll.status)
    if door["must_reconcile"]:  # what it last confirmed is needed for that, so it stays
        if poll.memory is not None:
            reconcile(site, door, poll.memory)
        return has_news
    holdings, current = site.revisions.holdings, Held()
    if not holdings.knows(door["id"], poll.has):  # it may have today's, from before a restart
        current = site.revisions.current().issue(door["id"]).as_held()
    holdings.hear(door["id"], poll.status.revision, poll.has, current)
    with suppress(DiskFailure):  # on a full disk, doors must still hear what is stored
        _note_status(site, door, poll.status)
        # A copy would overwrite the limits that were set at the real door.
        is_copied = site.presence.connections[door["id"]].is_copied
        if poll.own is not None and digest(poll.own) != door["own_digest"] and not is_copied:
            own_rules.take_report(site, door, poll.own)
    return has_news


def _note_status(site: Site, door: Row, status: Status) -> None:
    facts = {"has_revision": status.revision, "has_model": status.model, "version": status.version}
    changes_revision = changes_learning = False
    if status.mode == "live":  # a door that is not running does not know its abilities
        facts["abilities"] = Abilities.reported(status).as_text()
        before = Abilities.stored(door["abilities"])
        changes_revision = set(status.enforces) != set(before.enforces)
        changes_learning = status.learns != before.learns
    is_due = abs(site.clock.stamp() - (door["seen"] or 0)) > NOTED_EVERY
    if is_due or any(door[name] != value for name, value in facts.items()):
        with site.db.write():
            if site.row(DOORS, door["id"])["bearer"] != door["bearer"]:  # it was just replaced
                return
            site.db.update(DOORS, door["id"], seen=site.clock.stamp(), **facts)
            if changes_learning:
                lessons.follow_device(site, door["id"], status.learns)
            if changes_revision:
                site.advance()


def answer(site: Site, token: str, poll: Poll, asked: float) -> Reply:
    door = caller(site, token)
    reply = Reply(clock=site.clock.stamp(), is_time_known=site.clock.is_known())
    if door["state"] == "replaced":
        issued = site.revisions.current().issue_to_replaced_device()
        reply.revision = None if poll.has == issued.digest else issued.data
        reply.failure = REPLACED  # `facevote pair` shows it
        return reply
    reply.has_own = door["own_digest"] or ""
    if door["must_reconcile"]:
        reply.wants_memory = True
        return reply
    failure, is_trained = site.db.fact("failure"), site.is_trained
    issued = site.revisions.current().issue(door["id"])
    if poll.has != issued.digest:
        site.revisions.holdings.send(door["id"], issued.digest, issued.data)
        reply.revision = issued.data
    if poll.status.mode == "live" and door["state"] == "paired":
        reply.commands = site.presence.take(door["id"], asked)
    reply.is_training = not (is_trained or failure)
    reply.failure = "its training failed; see its Now page" if failure else None
    return reply


def model(site: Site, door: Row, checksum: str) -> Path:
    is_replaced = door["state"] == "replaced"
    if checksum != (site.db.fact("empty model") if is_replaced else door["model"]):
        raise NotFound("that is no longer this door's model")
    return site.folder.model(checksum)


def take_events(site: Site, door: Row, events: list[Logged]) -> None:
    """Store a door's events. On a nearly full disk only alarms are, and the door resends all."""
    _check_paired(door)
    commands.note_outcomes(site, door["id"], events)
    alarms = intake.alarming(site, events)
    if alarms:
        site.presence.note_alarm()
    holds.note_lockings(site, door["id"], events)
    if site.folder.is_nearly_full:
        intake.take(site, door["id"], alarms)
        site.folder.check_room()
    with site.db.write():
        intake.take(site, door["id"], events)
        commands.note_wrong_pins(site, door["id"], events)
        if any(event.event == "granted" and not event.replay for event in events):
            site.db.set_fact("has let in", True)
    site.presence.wake(door["id"])  # so that it says how it is now


def take_sightings(site: Site, door: Row, sightings: list[Sighting]) -> None:
    """Take faces only from a device that is beyond doubt this door, and has today's rules."""
    _check_paired(door)
    if site.presence.connections[door["id"]].is_copied:
        raise Forbidden("two devices are calling as this door")
    if door["must_reconcile"]:
        raise Conflict("it was restored, and has yet to hear this door's last rules")
    site.folder.check_room()
    learning_intake.take(site, door["id"], [x for x in sightings if x.kind != ENROLMENT])
    for sighting in sightings:
        if sighting.kind == ENROLMENT:
            enrolment_intake.take(site, door["id"], sighting)


def _check_paired(door: Row) -> None:
    if door["state"] == "replaced":
        raise Forbidden(REPLACED)
    if door["state"] != "paired":
        raise Forbidden("this door is unpaired")
