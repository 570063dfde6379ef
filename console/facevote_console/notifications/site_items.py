"""What needs attention in the site as a whole, and among its people."""

from collections.abc import Iterator

from sqlalchemy import bindparam, or_, select, text

from facevote.summary import first_of, plural
from facevote_console.db.tables.backup import HELD_BACK
from facevote_console.db.tables.faces import FINDINGS, KEPT_OUT, PHOTOS
from facevote_console.db.tables.history import WEBHOOKS
from facevote_console.db.tables.people import PEOPLE
from facevote_console.notifications.items import LISTED, Item, Level
from facevote_console.people import review
from facevote_console.site.core import Site

FINDING_WORDS = {
    "same person": "{0} and {1} seem to be one person, and may be refused. Erase one of them.",
    "barred": "{0} and {1} seem to be one person, who is revoked, so both are refused. "
    "If they are two people, delete the photos of the revoked one.",
    "look-alike": "{0} and {1} look alike. More photos of each will help.",
    "not enrolled": "{0} cannot be recognised: their photos are unusable, or show several people.",
    "stranger": "A face that is kept out looks like {0}. If it is theirs, doors refuse their face "
    "until it is erased, on their page or under Review.",
    "kept out": "A face that is kept out looks like {0}, and seems to be their own. Expect doors "
    "to refuse their face until it is erased, on their page or under Review.",
}

_OTHER = PEOPLE.alias("other_person")
FOUND = (
    select(
        FINDINGS.c.kind,
        PEOPLE.c.id,
        PEOPLE.c.name,
        _OTHER.c.name.label("other_name"),
        (PEOPLE.c.revoked != _OTHER.c.revoked).label("is_one_revoked"),
    )
    .join(PEOPLE, PEOPLE.c.id == FINDINGS.c.person)
    .outerjoin(_OTHER, _OTHER.c.id == FINDINGS.c.other)
    .order_by(FINDINGS.c.kind == "look-alike")
    .limit(LISTED)
)
FOUND_OF_ONE = FOUND.where(or_(PEOPLE.c.id == bindparam("id"), _OTHER.c.id == bindparam("id")))
HELD = select(PEOPLE.c.name).where(PEOPLE.c.held)
AWAITING_APPROVAL = select(PEOPLE.c.name).where(
    # SQLite uses the index of pending photos only for its own wording.
    PEOPLE.c.id.in_(select(PHOTOS.c.person).where(text("is_pending")))
)


def of_site(site: Site) -> Iterator[Item]:
    db = site.db
    if site.folder.is_nearly_full:
        words = "Revoking and alarms still work; photos and visits wait."
        yield Item("urgent", f"The console's disk is nearly full. {words}", "/settings", "owner")
    if db.fact("restored"):
        words = "This site was restored from a backup. Check who is back, and who is missing."
        yield Item("urgent", words, "/restore", "owner")
    elif count := db.count(HELD_BACK):
        words = f"Since the restore was checked, it has held back {plural(count, 'more thing')}."
        yield Item("warning", words, "/restore", "owner")
    if db.has(WEBHOOKS, WEBHOOKS.c.failure.is_not(None)):
        yield Item("warning", "A webhook is failing.", "/settings#webhooks", "owner")
    if count := db.count(KEPT_OUT, KEPT_OUT.c.review < site.clock.stamp()):
        words = f"It is time to look again at {plural(count, 'kept-out face')}."
        yield Item("note", words, "/review#kept-out", "manager")
    if count := review.waiting(site):
        yield Item("note", f"{plural(count, 'visit')} to review.", "/review", "manager")


def of_people(site: Site) -> Iterator[Item]:
    if held := site.db.scalars(HELD):
        names = first_of(held, LISTED)
        words = f"The restore revoked {names}, who had lost access since the backup."
        yield Item("warning", words, "/people?only=held")
    if waiting := site.db.scalars(AWAITING_APPROVAL):
        words = f"Photos of {first_of(waiting, LISTED)} await approval."
        yield Item("note", words, "/people?only=pending")
    yield from findings(site)


def findings(site: Site, person: str | None = None) -> Iterator[Item]:
    """Say what the last training noticed, about this person or about anyone."""
    rows = site.db.rows(FOUND_OF_ONE, {"id": person}) if person else site.db.rows(FOUND)
    for row in rows:
        kind = "barred" if row["kind"] == "same person" and row["is_one_revoked"] else row["kind"]
        level: Level = "note" if kind == "look-alike" else "warning"
        words = FINDING_WORDS[kind].format(row["name"], row["other_name"])
        yield Item(level, words, f"/people/{row['id']}")
