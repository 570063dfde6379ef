"""What managers say of the visits under review. All but an approval can be undone here."""

import io
from collections.abc import Collection, Sequence
from typing import Literal

from sqlalchemy import delete, func, select, update

from facevote.summary import first_of
from facevote_console.changes import faces as kinds
from facevote_console.db.database import Row
from facevote_console.db.tables.faces import ANSWERS, KEPT_OUT, PHOTOS, SNAPSHOTS
from facevote_console.db.tables.history import EVENTS
from facevote_console.db.tables.people import PEOPLE
from facevote_console.errors import Conflict, Refused
from facevote_console.people import kept_out, photos, resemblances, review
from facevote_console.people.uploads import Upload, judged
from facevote_console.people.withheld_faces import withhold_face
from facevote_console.site.core import Actor, Site

AnswerKind = Literal["is", "is not", "keep out", "dismissed", "approved"]
USED = 5  # snapshots of one answer that join a person's photos, or are kept out


def this_is(
    site: Site, by: Actor, events: Sequence[int], person: str, despite: Collection[str] = ()
) -> int:
    """Add the visits' snapshots to someone's photos, and return how many joined them.

    If the face is surely another member's, that member's id must be in `despite`.
    """
    visits = _unanswered(site, events)
    if any(visit["code"] not in review.PROVED_LIVE for visit in visits):
        raise Conflict(
            "The door could not tell that this was a live face, so it cannot be enrolled."
        )
    photos.check_consent(site, person)
    surely = [member for member in _members_like(site, events) if member["is_sure"]]
    _check_knowingly(surely, {person, *despite})
    with judged(site, _uploads(site, visits), person) as batch, site.db.write():
        if not batch.kept:
            raise Refused(f"This cannot join their photos: {batch.outcomes[0].reason}.", "person")
        photos.check_consent(site, person)
        batch.keep(person=person, answer=_answer(site, by, "is", events, person))
        _disown_wrong_grants(site, visits, person)
        added = {"visits": list(events), "photos": batch.kept}
        site.record(by, kinds.VISITOR_NAMED, person=person, after=added, retrain=True)
    return len(batch.kept)


def this_is_not(
    site: Site, by: Actor, events: Sequence[int], person: str, despite: Collection[str] = ()
) -> bool:
    """Drop a suggestion. A face that was let in is kept out too: return whether it was."""
    visits = _unanswered(site, events)
    site.row(PEOPLE, person)
    if any(visit["event"] == "granted" for visit in visits):
        _keep_visits_out(site, by, "is not", events, person, {person, *despite})
        return True
    with site.db.write():
        _answer(site, by, "is not", events, site.row(PEOPLE, person)["id"], column="ruled_out")
        site.record(by, kinds.VISITOR_RULED_OUT, person=person, after={"visits": list(events)})
    return False


def keep_out(site: Site, by: Actor, events: Sequence[int], despite: Collection[str] = ()) -> None:
    """Keep a face out. The id of each member whom it resembles must be in `despite`."""
    if any(visit["code"] == "spoof" for visit in _unanswered(site, events)):
        raise Conflict("A picture may show one of your people, who would then be kept out.")
    _keep_visits_out(site, by, "keep out", events, None, despite)


def dismiss(site: Site, by: Actor, events: Sequence[int]) -> None:
    with site.db.write():
        _answer(site, by, "dismissed", events, None)


def note_approval(site: Site, by: Actor, events: Sequence[int], person: str) -> None:
    """Answer the visits of a sighting that was approved as this person's, inside that write."""
    _answer(site, by, "approved", events, person)


def listed(site: Site, limit: int, offset: int = 0) -> Sequence[Row]:
    """Return a page of answers, the newest first, each with any `snapshot` or `photo` of it."""
    is_its_snapshot = (SNAPSHOTS.c.answer == ANSWERS.c.id) | (SNAPSHOTS.c.ruled_out == ANSWERS.c.id)
    joined = select(PHOTOS.c.id).where(PHOTOS.c.answer == ANSWERS.c.id).limit(1)
    kept = select(PHOTOS.c.id).join(KEPT_OUT, KEPT_OUT.c.id == PHOTOS.c.kept_out)
    kept = kept.where(KEPT_OUT.c.answer == ANSWERS.c.id).limit(1)
    return site.db.rows(
        select(
            ANSWERS,
            PEOPLE.c.name,
            select(func.max(SNAPSHOTS.c.event)).where(is_its_snapshot).label("snapshot"),
            func.coalesce(joined.scalar_subquery(), kept.scalar_subquery()).label("photo"),
        )
        .outerjoin_from(ANSWERS, PEOPLE, PEOPLE.c.id == ANSWERS.c.person)
        .order_by(ANSWERS.c.id.desc())
        .limit(limit)
        .offset(offset)
    )


def count(site: Site) -> int:
    return site.db.count(ANSWERS)


def undo(site: Site, by: Actor, id: int) -> None:
    """Delete an answer and all that it added. Its visits wait again."""
    with site.db.write():
        answer = site.row(ANSWERS, id)
        if answer["kind"] == "approved":
            raise Conflict("To undo an approval, press “Forget what was learnt” on their page.")
        has_photos = site.db.has(PHOTOS, PHOTOS.c.answer == id)
        if has_photos:
            withhold_face(site, answer["person"])
        retrain = has_photos or site.db.has(KEPT_OUT, KEPT_OUT.c.answer == id)
        site.db.execute(delete(ANSWERS).where(ANSWERS.c.id == id))
        before = {"answer": answer["kind"], "visits": answer["visits"]}
        site.record(
            by, kinds.ANSWER_UNDONE, person=answer["person"], before=before, retrain=retrain
        )
    site.forget_deleted()


def _keep_visits_out(
    site: Site,
    by: Actor,
    kind: AnswerKind,
    events: Sequence[int],
    person: str | None,
    despite: Collection[str],
) -> None:
    visits = _unanswered(site, events)
    _check_knowingly(_members_like(site, events), despite)
    with judged(site, _uploads(site, visits), None) as batch, site.db.write():
        if not batch.kept:
            raise Refused(f"This face cannot be kept out: {batch.outcomes[0].reason}.")
        kept_out.add(site, by, batch, _answer(site, by, kind, events, person))
        _disown_wrong_grants(site, visits, None)


def _members_like(site: Site, events: Sequence[int]) -> Sequence[Row]:
    """Compare again if need be: someone may have been enrolled since the page was shown."""
    if resemblances.has_unsorted_visits(site, events):
        resemblances.sort_visits(site, [*events, *site.db.scalars(review.WAITING)])
    return review.members_like(site, events)


def _check_knowingly(members: Sequence[Row], despite: Collection[str]) -> None:
    if names := [member["name"] for member in members if member["id"] not in despite]:
        raise Conflict(
            f"This face looks like {first_of(names, 5)}, whom the doors may then refuse. "
            "If it is someone else's, tick the box that says so. Reload the page if it has none.",
            "despite",
        )


def _disown_wrong_grants(site: Site, visits: Sequence[Row], real_person: str | None) -> None:
    for visit in visits:
        if visit["event"] == "granted" and visit["guess"] not in (None, real_person):
            withhold_face(site, visit["guess"])


def _unanswered(site: Site, events: Sequence[int]) -> Sequence[Row]:
    chosen = review.VISITS.where(SNAPSHOTS.c.answer.is_(None), EVENTS.c.id.in_(events))
    visits = site.db.rows(chosen.order_by(EVENTS.c.score.desc()))
    if not visits or len(visits) < len(set(events)):
        raise Conflict("Someone has answered this already, or its snapshots are gone.")
    return visits


def _uploads(site: Site, visits: Sequence[Row]) -> list[Upload]:
    jpegs = [review.snapshot(site, visit["id"]) for visit in visits[:USED]]
    return [Upload("visit.jpg", io.BytesIO(jpeg), is_aligned=True) for jpeg in jpegs]


def _answer(
    site: Site,
    by: Actor,
    kind: AnswerKind,
    events: Sequence[int],
    person: str | None,
    column: str = "answer",
) -> int:
    """Store an answer inside a write, note it in each snapshot's `column`, and return its id."""
    visits = len(_unanswered(site, events))
    id = site.db.insert(
        ANSWERS, kind=kind, visits=visits, person=person, stamp=site.clock.stamp(), actor=by.name
    )
    site.db.execute(update(SNAPSHOTS).where(SNAPSHOTS.c.event.in_(events)).values({column: id}))
    return id
