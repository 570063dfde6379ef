"""Keeping through a restore what was decided about people's faces after the backup was made."""

from collections.abc import Mapping

from sqlalchemy import insert, select

from facevote_access.protocol import ErasedFace
from facevote_console.backup import holding
from facevote_console.backup.items import Item
from facevote_console.changes.privacy import FACE_ERASED_AGAIN
from facevote_console.db.bulk import among
from facevote_console.db.tables.people import PEOPLE
from facevote_console.db.tables.privacy import CONSENTS, ERASED_FACES, RECEIPT_DOORS, RECEIPTS
from facevote_console.people import consent_text
from facevote_console.privacy import door_notice, faces, withdrawing
from facevote_console.site.core import Site
from facevote_console.site.erased_faces import read_erased_faces

NEVER = ErasedFace(0, was_withdrawn=False)


def carry_over(site: Site, later: Site) -> None:
    """Take the erased faces, the receipts and the owner's texts from the site that is replaced."""
    erase_faces_again(site, read_erased_faces(later.db))
    _date_withdrawals(site, later)
    _copy_receipts(site, later)
    for fact in (consent_text.FACT, door_notice.FACT):
        if text := later.db.fact(fact):
            site.db.set_fact(fact, text)


def erase_faces_again(site: Site, erased: Mapping[str, ErasedFace]) -> None:
    """Erase, inside a write, each face that has been erased more often than this site knows."""
    known = read_erased_faces(site.db)
    news = {id: face for id, face in erased.items() if face.times > known.get(id, NEVER).times}
    if not news:
        return
    present = site.db.scalars(select(PEOPLE.c.id).where(PEOPLE.c.id.in_(among(news))))
    withdrawn = [id for id in present if news[id].was_withdrawn]
    others = [id for id in present if not news[id].was_withdrawn]
    withdrawing.withdraw_all(site, holding.RESTORE, withdrawn)
    faces.erase_faces(site, holding.RESTORE, others)
    for id in others:
        site.record(holding.RESTORE, FACE_ERASED_AGAIN, person=id)
    for id in present:
        kind = "face-withdrawn" if news[id].was_withdrawn else "face-erased"
        holding.note(site, Item(kind, person=id), backup=False, kept=True)
    rows = [
        {
            "person": id,
            "times": face.times,
            "was_withdrawn": face.was_withdrawn or known.get(id, NEVER).was_withdrawn,
        }
        for id, face in news.items()
    ]
    site.db.execute(insert(ERASED_FACES).prefix_with("OR REPLACE"), rows)


def _date_withdrawals(site: Site, later: Site) -> None:
    """Give each consent that is withdrawn here the time at which that was really done."""
    is_withdrawn = CONSENTS.c.withdrawn.is_not(None)
    query = select(*CONSENTS.c["id", "person", "stamp", "withdrawn"]).where(is_withdrawn)
    times = {(x["id"], x["person"], x["stamp"]): x["withdrawn"] for x in later.db.rows(query)}
    for ours in site.db.rows(query):
        time = times.get((ours["id"], ours["person"], ours["stamp"]))
        if time is not None and time < ours["withdrawn"]:
            site.db.update(CONSENTS, ours["id"], withdrawn=time)


def _copy_receipts(site: Site, later: Site) -> None:
    people = set(site.db.scalars(select(PEOPLE.c.id)))
    for receipt in later.db.rows(select(RECEIPTS)):
        person = receipt["person"] if receipt["person"] in people else None
        site.db.execute(insert(RECEIPTS).prefix_with("OR IGNORE"), {**receipt, "person": person})
    if rows := later.db.rows(select(RECEIPT_DOORS)):
        site.db.execute(insert(RECEIPT_DOORS).prefix_with("OR REPLACE"), [dict(x) for x in rows])
