"""Letting someone with no photo enrol at a door, and how that stands."""

from datetime import UTC, datetime

from msgspec import Struct
from sqlalchemy import delete, insert, select

from facevote_console.access import groups, standing
from facevote_console.changes import door_enrolments as kinds
from facevote_console.db.database import Row
from facevote_console.db.tables.door_photos import DOOR_PHOTOS
from facevote_console.db.tables.learning import DOOR_ENROLMENTS
from facevote_console.doors.doors import Door
from facevote_console.errors import Conflict
from facevote_console.people import people, photos
from facevote_console.people.people import Person
from facevote_console.site import door_photos
from facevote_console.site.core import Actor, Site

LASTS = 24 * 3600  # seconds
MOST_WAITING = 3  # photos of one person


class Enrolment(Struct):
    ends: datetime | None  # None unless they may enrol now
    ready: list[str]  # the names of the doors that have confirmed it, and can do it
    not_ready: dict[str, str]  # why not, by the name of each other door of theirs
    waiting: int  # photos from doors that await approval
    problem: str | None  # why the latest photo was not kept


def of(site: Site, id: str) -> Enrolment:
    person, allowed = people.get(site, id), allowance(site, id)
    if allowed is None:
        return Enrolment(None, [], {}, count_waiting(site, id), None)
    reasons = {door.name: _why_not_ready(door) for door in _their_doors(site, person)}
    return Enrolment(
        ends=datetime.fromtimestamp(int(allowed["ends"]), UTC),
        ready=[name for name, reason in reasons.items() if not reason],
        not_ready={name: reason for name, reason in reasons.items() if reason},
        waiting=count_waiting(site, id),
        problem=allowed["problem"],
    )


def allowance(site: Site, person: str) -> Row | None:
    """Return someone's allowance, if it is known to hold just now."""
    is_running = DOOR_ENROLMENTS.c.person == person, DOOR_ENROLMENTS.c.ends > site.clock.stamp()
    row = site.db.first(select(DOOR_ENROLMENTS).where(*is_running))
    return row if row and site.clock.is_known() else None


def count_waiting(site: Site, person: str) -> int:
    return site.db.count(DOOR_PHOTOS, DOOR_PHOTOS.c.person == person)


def allow(site: Site, by: Actor, id: str, consent: str | None = None) -> None:
    """Let someone enrol for 24 hours from now. `consent` says how they agreed, if that is new."""
    has_a_door = bool(_their_doors(site, people.get(site, id)))
    with site.db.write():
        person = people.get(site, id)
        if consent:
            people.record_consent(site, by, id, consent)
        photos.check_consent(site, id)
        if person.photos:
            raise Conflict("They have photos already. Only someone with none can enrol at a door.")
        if not (person.has_pin or person.cards):
            raise Conflict("Give them a PIN or a card first.")
        if person.revoked or not has_a_door:
            raise Conflict("They have no access to a door that can read their PIN or card.")
        if not site.clock.is_known():
            raise Conflict("The console does not know the time, so it cannot count 24 hours.")
        row = {"person": id, "ends": site.clock.stamp() + LASTS}
        site.db.execute(insert(DOOR_ENROLMENTS).prefix_with("OR REPLACE"), row)
        site.record(by, kinds.ENROLLING_ALLOWED, person=id)


def take_back(site: Site, by: Actor, id: str) -> None:
    """End someone's allowance, and delete any photos from it that still wait."""
    with site.db.write():
        people.get(site, id)
        ended = site.db.execute(delete(DOOR_ENROLMENTS).where(DOOR_ENROLMENTS.c.person == id))
        if ended.rowcount or count_waiting(site, id):
            door_photos.delete_waiting(site, DOOR_PHOTOS.c.person == id)
            site.record(by, kinds.ENROLLING_TAKEN_BACK, person=id)
    site.forget_deleted()


def _their_doors(site: Site, person: Person) -> list[Door]:
    theirs = [group for group in groups.every(site) if group.id in person.groups]
    doors = standing.of(site, person, theirs).open_to_them
    return [door for door in doors if door.state != "unpaired"]


def _why_not_ready(door: Door) -> str | None:
    if door.abilities and not door.abilities.learns:
        return "it must be upgraded first"
    if not (door.abilities and door.has_rules):
        return "it has not confirmed this yet"
    if not door.online:
        return "it is offline"
    if door.is_copied:
        return "two devices are calling as this door"
    if door.locked_down:
        return "it is locked down"
    return None if door.abilities.is_time_known else "it does not know the time"
