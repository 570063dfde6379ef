"""What a sighting rests on. It is checked when one is taken in, approved and trained on."""

from sqlalchemy import select

from facevote_console.db.tables.access import ADMISSIONS, MEMBERSHIPS
from facevote_console.db.tables.doors import DOORS
from facevote_console.db.tables.faces import BARRED, BARRED_AT_DOORS, DISOWNED_FACES, PHOTOS
from facevote_console.db.tables.keys import KEYS
from facevote_console.db.tables.people import PEOPLE
from facevote_console.site.core import Site
from facevote_console.site.dropping import IS_WILLING, is_key_of


def site_learns(site: Site) -> bool:
    return site.preferences.is_learning


def may_learn(site: Site, person: str, door: str) -> bool:
    """Say whether this door may learn anything new of this person now."""
    db, bars = site.db, BARRED_AT_DOORS.c
    return (
        has_access(site, person, door)
        and db.has(PEOPLE, PEOPLE.c.id == person, IS_WILLING)
        and db.has(PHOTOS, PHOTOS.c.person == person, ~PHOTOS.c.is_pending)
        and not db.has(DISOWNED_FACES, DISOWNED_FACES.c.person == person)
        and not db.has(BARRED_AT_DOORS, bars.person == person, bars.door == door)
    )


def has_access(site: Site, person: str, door: str) -> bool:
    """Say whether a group gives this person this paired door, and they are not refused."""
    db = site.db
    is_refused = PEOPLE.c.revoked | PEOPLE.c.id.in_(BARRED)
    its_groups = select(ADMISSIONS.c.grp).where(ADMISSIONS.c.door == door)
    return (
        db.has(DOORS, DOORS.c.id == door, DOORS.c.state == "paired")
        and db.has(PEOPLE, PEOPLE.c.id == person, ~is_refused)
        and db.has(MEMBERSHIPS, MEMBERSHIPS.c.person == person, MEMBERSHIPS.c.grp.in_(its_groups))
    )


def is_their_key(site: Site, person: str, key: str | None) -> bool:
    """Say whether a sighting's key, if it has one, is their PIN or card. A duress PIN is not."""
    return key is None or site.db.has(KEYS, is_key_of(person, key))
