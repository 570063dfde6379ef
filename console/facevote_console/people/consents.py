"""What each person agreed to, when, and how."""

from collections.abc import Collection
from datetime import UTC, datetime

from msgspec import Struct
from sqlalchemy import delete, exists, func, insert, select, update

from facevote_console.changes.faces import LINK_CONSENT_DROPPED
from facevote_console.changes.people import CONSENT_RECORDED
from facevote_console.changes.privacy import FACE_WITHDRAWN
from facevote_console.db.bulk import insert_many
from facevote_console.db.tables.auth import LINKS
from facevote_console.db.tables.faces import PHOTOS
from facevote_console.db.tables.people import PEOPLE
from facevote_console.db.tables.privacy import CONSENT_WORDS, CONSENTS, WITHDRAWN
from facevote_console.db.tables.site import CHANGES
from facevote_console.errors import Conflict
from facevote_console.people import consent_text
from facevote_console.people.consent_text import Words
from facevote_console.site.core import Actor, Site
from facevote_console.site.since import refuse_if_changed

BY_LINK = "given by themselves, through a link"
OTHER_PHOTOS_NEED_IT = (
    "Nothing was deleted. Their other photos rest on the consent that came through their link, "
    "which would go too. Record their consent under “Their data”, or delete those photos first."
)


class Consent(Struct):
    time: datetime | None
    how: str
    words: str | None  # None if they were not recorded
    was_shown: bool  # to the person, by the console; if not, someone vouched for their consent
    withdrawn: datetime | None

    @property
    def about_words(self) -> str:
        """A sentence that says how much `words` proves."""
        if self.words is None:
            return "The words that they agreed to were not recorded."
        if self.was_shown:
            return "These words were on their page when they agreed."
        return "This was the site's consent text then. The console did not show it to them."


def of(site: Site, person: str) -> list[Consent]:
    """Return every consent that someone has given, the newest first."""
    rows = site.db.rows(
        select(*CONSENTS.c["stamp", "how", "withdrawn"], CONSENT_WORDS.c.words)
        .outerjoin(CONSENT_WORDS, CONSENT_WORDS.c.id == CONSENTS.c.words)
        .where(CONSENTS.c.person == person)
        .order_by(CONSENTS.c.id.desc())
    )
    return [
        Consent(
            time=_time(row["stamp"]),
            how=row["how"],
            words=row["words"],
            was_shown=row["how"] == BY_LINK,
            withdrawn=_time(row["withdrawn"]),
        )
        for row in rows
    ]


def has_withdrawn(site: Site, person: str) -> bool:
    return site.db.scalar(WITHDRAWN.where(PEOPLE.c.id == person)) is not None


def is_unproved_under_photos(site: Site, person: str) -> bool:
    """Say whether someone's approved photos rest on a link's consent, and its own photos wait."""
    db, theirs = site.db, PHOTOS.c.person == person
    is_sent, is_approved = PHOTOS.c.is_self_sent, ~PHOTOS.c.is_pending
    return (
        db.has(PEOPLE, PEOPLE.c.id == person, PEOPLE.c.consent == BY_LINK)
        and db.has(PHOTOS, theirs, is_sent)
        and db.has(PHOTOS, theirs, is_approved)
        and not db.has(PHOTOS, theirs, is_sent, is_approved)
    )


def refuse_if_withdrawn(site: Site, person: str) -> None:
    if has_withdrawn(site, person):
        raise Conflict(
            "They withdrew their face. If they have agreed again, record that under "
            "“Their data” on their page.",
            "consent",
        )


def record(site: Site, by: Actor, person: str, how: str) -> None:
    """Record a consent that someone vouches for, unless there is one. It ends no withdrawal."""
    with site.db.write():
        if not site.row(PEOPLE, person)["consent"] and not has_withdrawn(site, person):
            _give(site, by, person, how, consent_text.current(site))


def renew(site: Site, by: Actor, person: str, how: str, since: str | None = None) -> None:
    """Record a consent that was given by hand, even after a withdrawal or over an unproved link's.

    With `since`, the token of a page, it ends no withdrawal that came after that page.
    """
    with site.db.write():
        if since is not None:
            is_withdrawal = CHANGES.c.person == person, CHANGES.c.kind == FACE_WITHDRAWN.name
            sentence = "They have withdrawn their face since this page was opened."
            refuse_if_changed(site, since, sentence, *is_withdrawal)
        if not site.row(PEOPLE, person)["consent"] or is_unproved_under_photos(site, person):
            _give(site, by, person, how, consent_text.current(site))


def record_by_link(site: Site, by: Actor, person: str, shown: Words | None) -> None:
    """Record someone's own consent to the words on their page. Call it in a write."""
    if site.row(PEOPLE, person)["consent"]:
        _store(site, [person], BY_LINK, shown)
    else:
        _give(site, by, person, BY_LINK, shown)


def keep_words(site: Site, people: Collection[str], how: str) -> None:
    """Keep today's words for these people, in the write that sets their `consent` to `how`."""
    if people:
        _store(site, people, how, consent_text.current(site))


def take_back_unproved(site: Site, by: Actor, person: str) -> None:
    """Take back a link's consent unless a photo bears it out: anyone may have held the link."""
    db = site.db
    is_standing = (CONSENTS.c.person == person) & CONSENTS.c.withdrawn.is_(None)
    unproved = [is_standing, CONSENTS.c.how == BY_LINK]
    is_sent = PHOTOS.c.person == person, PHOTOS.c.is_self_sent
    is_by_link = site.row(PEOPLE, person)["consent"] == BY_LINK
    if is_by_link and not db.has(PHOTOS, *is_sent):
        if db.has(PHOTOS, PHOTOS.c.person == person, ~PHOTOS.c.is_pending):
            raise Conflict(OTHER_PHOTOS_NEED_IT)
        had_declined = db.has(CONSENTS, *unproved, CONSENTS.c.had_declined)
        db.update(PEOPLE, person, consent=None, consented=None, declined=had_declined)
        before, after = {"consent": BY_LINK}, {"consent": None}
        site.record(by, LINK_CONSENT_DROPPED, person=person, before=before, after=after)
    else:  # the consent that is in force stands
        first = db.scalar(select(func.min(CONSENTS.c.id)).where(is_standing)) or 0
        has_photo = exists().where(*is_sent, PHOTOS.c.created >= CONSENTS.c.stamp)
        unproved += [CONSENTS.c.id > (first if is_by_link else 0), ~has_photo]
    db.execute(delete(CONSENTS).where(*unproved))


def end(site: Site, person: str) -> None:
    """End someone's consent, and every link that could bring a new one. Call it in a write."""
    is_standing = CONSENTS.c.person == person, CONSENTS.c.withdrawn.is_(None)
    site.db.execute(update(CONSENTS).where(*is_standing).values(withdrawn=site.clock.stamp()))
    site.db.update(PEOPLE, person, consent=None, consented=None, declined=True)
    site.db.execute(delete(LINKS).where(LINKS.c.person == person))


def _give(site: Site, by: Actor, person: str, how: str, words: Words | None) -> None:
    _store(site, [person], how, words, had_declined=site.row(PEOPLE, person)["declined"])
    site.db.update(PEOPLE, person, consent=how, consented=site.clock.stamp(), declined=False)
    site.record(by, CONSENT_RECORDED, person=person, after={"consent": how})


def _store(
    site: Site, people: Collection[str], how: str, words: Words | None, had_declined: bool = False
) -> None:
    digest = words.digest if words else None
    if words:
        row = {"id": digest, "words": words.whole}
        site.db.execute(insert(CONSENT_WORDS).prefix_with("OR IGNORE"), row)
    given = {"stamp": site.clock.stamp(), "how": how, "words": digest, "had_declined": had_declined}
    insert_many(site.db, CONSENTS, [{"person": person, **given} for person in people])


def _time(stamp: float | None) -> datetime | None:
    return None if stamp is None else datetime.fromtimestamp(stamp, UTC)
