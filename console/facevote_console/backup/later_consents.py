"""Keeping through a restore the consents that were given after the backup. None opens a door."""

from sqlalchemy import delete, insert, select

from facevote_console.backup import later_changes
from facevote_console.db.bulk import among
from facevote_console.db.tables.faces import PHOTOS
from facevote_console.db.tables.people import PEOPLE
from facevote_console.db.tables.privacy import CONSENT_WORDS, CONSENTS
from facevote_console.people.consents import BY_LINK
from facevote_console.site.core import Site

# Anyone may have held a link, so its consent counts only once a manager has approved a photo.
APPROVED_SENDERS = select(PHOTOS.c.person).where(PHOTOS.c.is_self_sent, ~PHOTOS.c.is_pending)
CONSENTING = select(*PEOPLE.c["id", "consent", "consented", "declined"]).where(
    PEOPLE.c.consent.is_not(None),
    (PEOPLE.c.consent != BY_LINK) | PEOPLE.c.id.in_(APPROVED_SENDERS),
)


def carry_over(site: Site, later: Site) -> None:
    """Take each consent that stands in the replaced site, with the person's earlier ones."""
    if not later_changes.follows_backup(site, later):
        return  # the backup may know of a withdrawal that came after them
    here = set(site.db.scalars(select(PEOPLE.c.id)))
    people = [row for row in later.db.rows(CONSENTING) if row["id"] in here]
    ours = {row["id"]: row for row in site.db.rows(CONSENTING)}
    for person in people:
        if person != ours.get(person["id"]):
            consent = {name: value for name, value in person.items() if name != "id"}
            site.db.update(PEOPLE, person["id"], **consent)
    are_theirs = CONSENTS.c.person.in_(among([person["id"] for person in people]))
    if words := later.db.rows(select(CONSENT_WORDS)):
        site.db.execute(insert(CONSENT_WORDS).prefix_with("OR IGNORE"), [dict(x) for x in words])
    site.db.execute(delete(CONSENTS).where(are_theirs))
    if rows := later.db.rows(select(CONSENTS).where(are_theirs).order_by(CONSENTS.c.id)):
        site.db.execute(insert(CONSENTS), [{**row, "id": None} for row in rows])
