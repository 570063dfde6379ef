"""What a door asks of the site. Each speaks only for itself."""

import secrets
from contextlib import suppress
from pathlib import Path

from facevote_access.protocol import Logged, Poll, Reply, Status, Welcome, bearer
from facevote_console.auth.links import count_guess, hashed, take_back_guess
from facevote_console.backup.reconciling import reconcile
from facevote_console.db.database import Row
from facevote_console.errors import Anonymous, DiskFailure, Forbidden, NotFound
from facevote_console.history import intake
from facevote_console.site.core import Actor, Site

GUESSES = 10  # from one address, in a quarter of an hour
NOTED_EVERY = 300  # seconds between writes of when a door was last seen


def pair(site: Site, code: str, address: str) -> Welcome:
    count_guess(site, limits := {f"pairing from {address}": GUESSES})
    with site.db.write():
        query = "SELECT * FROM doors WHERE code = ? AND code_expires > ?"
        if not (door := site.db.one(query, hashed(code), site.clock.stamp())):
            raise Forbidden("the code is mistyped, used or expired; make a new one under Doors")
        take_back_guess(site, limits)
        secret = secrets.token_bytes(32)
        new = {"secret": secret, "bearer": hashed(bearer(secret)), "state": "paired"}
        forgotten = dict.fromkeys(("code", "has_revision", "has_model"))
        site.db.update("doors", door["id"], must_reconcile=False, **new, **forgotten)
        site.record_sentence(Actor(f"a device at {address}"), "was paired", door=door["id"])
    return Welcome(door["name"], secret)


def caller(site: Site, token: str) -> Row:
    if not (door := site.db.one("SELECT * FROM doors WHERE bearer = ?", hashed(token))):
        raise Anonymous("it does not know this device; another may have taken its place")
    return door


def hear(site: Site, door: Row, poll: Poll) -> bool:
    """Whether the door has news, and so may have more in a moment."""
    if door["must_reconcile"] and poll.memory is not None:
        reconcile(site, door, poll.memory)
    with suppress(DiskFailure):  # on a full disk, doors must still hear what is stored
        _note(site, door, poll.status)
    return site.presence.hear(door["id"], poll.status)


def _note(site: Site, door: Row, status: Status) -> None:
    if door["must_reconcile"]:  # what it last confirmed is needed for that
        return
    facts = {"has_revision": status.revision, "has_model": status.model, "version": status.version}
    is_due = abs(site.clock.stamp() - (door["seen"] or 0)) > NOTED_EVERY
    if is_due or any(door[name] != value for name, value in facts.items()):
        snapshot = site.revisions.current()
        is_level = snapshot.issue(door["id"]).digest == status.revision
        number = snapshot.number if is_level else door["has_number"]
        with site.db.write():
            site.db.update("doors", door["id"], seen=site.clock.stamp(), has_number=number, **facts)


def answer(site: Site, token: str, poll: Poll, asked: float) -> Reply:
    door = caller(site, token)
    if door["must_reconcile"]:
        return Reply(wants_memory=True, clock=site.clock.stamp())
    failure, is_trained = site.db.fact("failure"), site.is_trained
    issued = site.revisions.current().issue(door["id"])
    obeys = poll.status.mode == "live" and door["state"] == "paired"
    return Reply(
        None if poll.has == issued.digest else issued.data,
        site.presence.take(door["id"], asked) if obeys else [],
        clock=site.clock.stamp(),
        is_training=not (is_trained or failure),
        failure=failure and "its training failed; see its Now page",
    )


def model(site: Site, door: Row, checksum: str) -> Path:
    if checksum != door["model"]:
        raise NotFound("that is no longer this door's model")
    return site.folder.model(checksum)


def take_events(site: Site, door: Row, events: list[Logged]) -> None:
    if door["state"] != "paired":
        raise Forbidden("this door is unpaired")
    site.folder.check_room()
    intake.take(site, door["id"], events)
    site.presence.wake(door["id"])  # so that it says how it is now
