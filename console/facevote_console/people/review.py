"""Refused and doubtful visits, what people say of them, and the faces that are kept out."""

import io
import json
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from facevote_console.db.database import Row
from facevote_console.errors import Conflict, NotFound, Refused
from facevote_console.faces.tasks import Grouping, Sighting
from facevote_console.limits import MAX_KEPT_OUT
from facevote_console.people import photos
from facevote_console.people.photos import Outcome, Upload
from facevote_console.site.checks import check_count
from facevote_console.site.core import Actor, Site, new_id

SHOWN = 200  # the latest visits that wait for an answer
USED = 5  # snapshots of one answer that join a person's photos, or are kept out
REVIEW_AFTER = 90 * 86400  # seconds
# With any other code the door either suspected a picture, or could not tell.
PROVED_LIVE = ("unknown", "face")

WAITING = f"""
    SELECT event FROM snapshots WHERE answer IS NULL AND is_doubtful = 1
    ORDER BY event DESC LIMIT {SHOWN}
"""
VISITS = """
    SELECT events.id, events.stamp, events.event, events.code, score, face, doors.name AS door,
    people.id AS person, people.name,
    (SELECT id FROM photos WHERE person = people.id AND is_pending = 0) AS photo
    FROM snapshots JOIN events ON events.id = snapshots.event
    JOIN doors ON doors.id = events.door LEFT JOIN people
    ON people.id = coalesce(events.person, nearest) AND ruled_out IS NULL
"""


class Case(NamedTuple):
    """Visits that seem to show one face, newest first."""

    visits: list[Row]
    may_enrol: bool

    @property
    def best(self) -> Row:
        return max(self.visits, key=lambda visit: visit["score"] or -1)


def waiting(site: Site) -> int:
    return site.db.value(f"SELECT count(*) FROM ({WAITING})")


def cases(site: Site) -> tuple[list[Case], int]:
    """And how many visits have yet to be grouped."""
    rows = site.db.all(f"{VISITS} WHERE events.id IN ({WAITING}) ORDER BY events.id DESC")
    grouped = defaultdict(list)
    for row in rows:
        if row["face"] is not None:
            kind = row["event"], row["code"] in PROVED_LIVE, row["code"] == "spoof"
            grouped[row["face"], kind].append(row)
    found = [Case(visits, visits[0]["code"] in PROVED_LIVE) for visits in grouped.values()]
    return found, sum(row["face"] is None for row in rows)


def group_faces(site: Site) -> None:
    query = f"SELECT event, jpeg, face, descriptor FROM snapshots WHERE event IN ({WAITING})"
    sightings = [Sighting(*row) for row in site.db.all(query)]
    if any(each.face is None for each in sightings):
        placed = site.inspector.do(Grouping(site.tools, sightings))
        with site.db.write():
            for each in placed:
                statement = "UPDATE snapshots SET face = ?, descriptor = ? WHERE event = ?"
                site.db.run(statement, each.face, each.descriptor, each.event)


def snapshot(site: Site, event: int) -> bytes:
    if not (jpeg := site.db.value("SELECT jpeg FROM snapshots WHERE event = ?", event)):
        raise NotFound("That snapshot is no longer kept.")
    return jpeg


def _unanswered(site: Site, events: Sequence[int]) -> list[Row]:
    chosen = "answer IS NULL AND events.id IN (SELECT value FROM json_each(?))"
    rows = site.db.all(f"{VISITS} WHERE {chosen} ORDER BY score DESC", json.dumps(events))
    if not rows or len(rows) < len(set(events)):
        raise Conflict("Someone has answered this already, or its snapshots are gone.")
    return rows


def _uploads(site: Site, visits: list[Row]) -> list[Upload]:
    return [Upload("visit.jpg", io.BytesIO(snapshot(site, x["id"])), True) for x in visits[:USED]]


def _answer(
    site: Site,
    by: Actor,
    kind: str,
    events: Sequence[int],
    person: str | None,
    column: str = "answer",
) -> int:
    """Inside a write."""
    count = len(_unanswered(site, events))
    id = site.db.insert(
        "answers", kind=kind, visits=count, person=person, stamp=site.clock.stamp(), actor=by.name
    )
    for event in events:
        site.db.run(f"UPDATE snapshots SET {column} = ? WHERE event = ?", id, event)
    return id


def this_is(site: Site, by: Actor, events: Sequence[int], person: str) -> int:
    """How many snapshots joined their photos."""
    visits = _unanswered(site, events)
    if any(visit["code"] not in PROVED_LIVE for visit in visits):
        raise Conflict(
            "The door could not tell that this was a live face, so it cannot be enrolled."
        )
    photos.check_consent(site, person)
    with photos.judged(site, _uploads(site, visits), person) as batch, site.db.write():
        if not batch.kept:
            raise Refused(f"This cannot join their photos: {batch.outcomes[0].reason}.", "person")
        answer = _answer(site, by, "is", events, site.row("people", person)["id"])
        batch.keep(person=person, answer=answer)
        site.record_sentence(by, "said that a visitor was {}", person, retrain=True)
    return batch.kept


def this_is_not(site: Site, by: Actor, events: Sequence[int], person: str) -> bool:
    """Whether the face is now kept out, as it is if it was let in as them."""
    visits = _unanswered(site, events)
    if any(visit["event"] == "granted" for visit in visits):
        _keep_visits_out(site, by, "is not", events, person)
        return True
    with site.db.write():
        _answer(site, by, "is not", events, site.row("people", person)["id"], "ruled_out")
        site.record_sentence(by, "said that a visitor was not {}", person)
    return False


def keep_out(site: Site, by: Actor, events: Sequence[int]) -> None:
    if any(visit["code"] == "spoof" for visit in _unanswered(site, events)):
        raise Conflict("A picture may show one of your people, who would then be kept out.")
    _keep_visits_out(site, by, "keep out", events, None)


def _keep_visits_out(
    site: Site, by: Actor, kind: str, events: Sequence[int], person: str | None
) -> None:
    uploads = _uploads(site, _unanswered(site, events))
    with photos.judged(site, uploads, None) as batch, site.db.write():
        if not batch.kept:
            raise Refused(f"This face cannot be kept out: {batch.outcomes[0].reason}.")
        _keep(site, by, batch, _answer(site, by, kind, events, person))


def keep_photos_out(site: Site, by: Actor, uploads: Sequence[Upload]) -> list[Outcome]:
    """They show one person."""
    with photos.judged(site, uploads, None) as batch, site.db.write():
        if batch.kept:
            _keep(site, by, batch, None)
    return batch.outcomes


def _keep(site: Site, by: Actor, batch: photos.Batch, answer: int | None) -> None:
    check_count(site, "kept_out", MAX_KEPT_OUT, "faces that are kept out")
    id, now = new_id(), site.clock.stamp()
    site.db.insert("kept_out", id=id, created=now, review=now + REVIEW_AFTER, answer=answer)
    batch.keep(kept_out=id)
    site.record_sentence(by, "chose to keep a face out", retrain=True)


def dismiss(site: Site, by: Actor, events: Sequence[int]) -> None:
    with site.db.write():
        _answer(site, by, "dismissed", events, None)


def answers(site: Site, limit: int = 10) -> list[Row]:
    return site.db.all(
        "SELECT answers.*, name FROM answers LEFT JOIN people ON people.id = person "
        "ORDER BY answers.id DESC LIMIT ?",
        limit,
    )


def undo(site: Site, by: Actor, answer: int) -> None:
    """What it added goes with it, and its visits wait again."""
    with site.db.write():
        row = site.row("answers", answer)
        site.db.run("DELETE FROM answers WHERE id = ?", answer)
        site.record_sentence(
            by, "undid an answer about a visitor", retrain=row["kind"] != "dismissed"
        )
    site.forget_deleted()


def kept_out(site: Site, limit: int, offset: int = 0) -> list[Row]:
    """Those that are due first."""
    photo = "SELECT id FROM photos WHERE kept_out = kept_out.id"
    query = f"SELECT *, ({photo}) AS photo FROM kept_out ORDER BY review LIMIT ? OFFSET ?"
    return site.db.all(query, limit, offset)


def renew(site: Site, by: Actor, id: str) -> None:
    with site.db.write():
        site.db.update(
            "kept_out", site.row("kept_out", id)["id"], review=site.clock.stamp() + REVIEW_AFTER
        )
        site.record_sentence(by, "chose to go on keeping a face out")


def release(site: Site, by: Actor, id: str) -> None:
    with site.db.write():
        site.db.run("DELETE FROM kept_out WHERE id = ?", site.row("kept_out", id)["id"])
        site.record_sentence(by, "erased a face that was kept out", retrain=True)
    site.forget_deleted()
