"""Keeping a list from giving, after a restore, what it could not have given before it."""

from sqlalchemy import insert, select, update

from facevote_console.db.tables.keys import KEYS
from facevote_console.db.tables.people import ERASED_MARKS, KNOWN_CARDS, LIST_COLUMNS, PEOPLE
from facevote_console.people import identities
from facevote_console.site.core import Site

BY_HAND = PEOPLE.c.revoked & PEOPLE.c.list_revocation.is_(None)


def carry_over(site: Site, later: Site) -> None:
    """Take from the replaced site all by which it limits lists."""
    here = set(site.db.scalars(select(PEOPLE.c.id)))
    if marks := later.db.rows(select(ERASED_MARKS)):
        site.db.execute(insert(ERASED_MARKS).prefix_with("OR IGNORE"), [dict(x) for x in marks])
    # The backup may lack someone who was revoked, or know them by another name.
    for id in later.db.scalars(select(PEOPLE.c.id).where(BY_HAND)):
        known = identities.marks_of(site, id) if id in here else set()
        if unknown := identities.marks_of(later, id) - known:
            identities.store_marks(site, id, unknown)
    _keep_what_was_done_by_hand(site, later)
    _keep_taken_cards(site, later, here)
    if columns := later.db.fact(LIST_COLUMNS):
        site.db.set_fact(LIST_COLUMNS, columns)


def count_revocations_as_by_hand(site: Site) -> None:
    """With no later site to ask, any of a list's revocations may have been repeated by hand."""
    site.db.execute(update(PEOPLE).values(list_revocation=None))


def _keep_what_was_done_by_hand(site: Site, later: Site) -> None:
    by_lists = set(site.db.scalars(select(PEOPLE.c.id).where(PEOPLE.c.list_revocation > "")))
    for person in later.db.rows(select(PEOPLE)):
        values = {
            f"given_{date}": person[f"given_{date}"]
            for date in ("starts", "ends")
            if person[date] != person[f"given_{date}"]
        }
        if person["id"] in by_lists and person["revoked"]:
            values["list_revocation"] = person["list_revocation"]
        if values:
            site.db.update(PEOPLE, person["id"], **values)


def _keep_taken_cards(site: Site, later: Site, here: set[str]) -> None:
    keys = later.db.scan(KEYS.c.person, KEYS.c.digest, KEYS.c.number_digest)
    held = {(person, digest) for person, *digests in keys for digest in digests}
    taken = set(later.db.scan(*KNOWN_CARDS.c)) - held
    if rows := [{"person": id, "digest": digest} for id, digest in taken if id in here]:
        site.db.execute(insert(KNOWN_CARDS).prefix_with("OR IGNORE"), rows)
