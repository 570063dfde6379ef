"""Keeping the doors' models level with the site's photos."""

from collections import defaultdict
from typing import NamedTuple

from facevote_console.errors import Unavailable
from facevote_console.faces.tasks import Enrolled, Progress, Source, Trained, Training
from facevote_console.people import photos
from facevote_console.privacy import erasing
from facevote_console.site.core import Site
from facevote_console.site.snapshot import SiteSnapshot
from facevote_models.seal import checksum_of

NOBODY: frozenset[str] = frozenset()


def train(site: Site) -> None:
    """Once. If it fails, every door keeps the model that it has, and the cause is noted."""
    db = site.db
    with db.read():
        wanted, erased = db.fact("faces"), db.value("SELECT count(*) FROM erased")
        order, audiences = _order(site)
    try:
        site.folder.check_room()
        trained = site.trainer.do(order)
    except Unavailable as error:
        with db.write():
            if db.fact("faces") == wanted:  # or a photo may just have been deleted under it
                db.set_fact("failure", str(error))
    else:
        with db.write():
            is_stale = (
                db.value("SELECT count(*) FROM erased") != erased or order.tools != site.tools
            )
            if not is_stale:
                _publish(site, trained, audiences, wanted)
    erasing.discard_models(site)
    site.is_untidy = True  # it may have cached a photo that was deleted meanwhile


def _order(site: Site) -> tuple[Training, dict[str, frozenset[str]]]:
    db, snapshot = site.db, SiteSnapshot(site.db, site.clock)
    own: defaultdict[str, list[Source]] = defaultdict(list)
    for row in db.run("SELECT * FROM photos WHERE NOT is_pending ORDER BY rowid"):
        own[row["person"] or row["kept_out"]].append(photos.source(site, row))
    names = db.all("SELECT id, name FROM people ORDER BY key")
    people = [Enrolled(id, name, own.pop(id)) for id, name in names if id in own]
    with_faces = {person.id for person in people}
    audiences = {id: snapshot.audience(id) & with_faces for id in db.column("SELECT id FROM doors")}
    needed = set(audiences.values()) - ({NOBODY} if db.fact("empty model") else set())
    risk = site.preferences.risk
    return Training(
        site.tools, site.id, risk, people, [*own.values()], needed, site.folder.models
    ), audiences


def _publish(
    site: Site, trained: Trained, audiences: dict[str, frozenset[str]], number: int
) -> None:
    db = site.db
    models = {NOBODY: db.fact("empty model"), **trained.models}
    for door, audience in audiences.items():
        db.update("doors", door, model=models[audience])
    db.run("DELETE FROM findings")
    db.sqlite.executemany("INSERT INTO findings VALUES (?, ?, ?)", set(trained.findings))
    facts = {"empty model": models[NOBODY], "threshold": trained.threshold, "trained": number}
    for name, value in (facts | {"failure": None}).items():
        db.set_fact(name, value)
    site.advance()


class State(NamedTuple):
    progress: Progress | None  # None if there is nothing to do
    failure: str | None


def state(site: Site) -> State:
    failure = site.db.fact("failure")
    is_due = not (site.is_trained or failure)
    return State((site.trainer.progress or Progress("Starting")) if is_due else None, failure)


def try_again(site: Site) -> None:
    with site.db.write():
        site.advance(retrain=True)


def check_models(site: Site) -> None:
    """At the start: any that are missing or damaged are made again."""
    named = {*site.db.column("SELECT model FROM doors"), site.db.fact("empty model")} - {None}
    if lost := [x for x in named if checksum_of(site.folder.model(x)) != x]:
        with site.db.write():
            for checksum in lost:
                site.db.run("UPDATE doors SET model = NULL WHERE model = ?", checksum)
                site.db.run("DELETE FROM facts WHERE name = 'empty model' AND value = ?", checksum)
            site.advance(retrain=True)
    erasing.discard_models(site)
