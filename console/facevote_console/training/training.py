"""Keeping the doors' models level with the site's photos."""

from typing import NamedTuple

from sqlalchemy import delete, insert, select, update

from facevote.summary import first_of
from facevote_console.db.tables.doors import DOORS
from facevote_console.db.tables.faces import FINDINGS, WITHHELD_EVERYWHERE
from facevote_console.db.tables.people import PEOPLE
from facevote_console.faces.tasks import Training
from facevote_console.faces.values import Progress, Trained
from facevote_console.faces.worker import Stopped
from facevote_console.privacy import faces
from facevote_console.site.core import Site
from facevote_console.training import bars, lessons, origins
from facevote_console.training.inputs import NOBODY, Inputs, is_safe_to_publish, read_inputs
from facevote_models.errors import FacevoteError
from facevote_models.seal import checksum_of


def train(site: Site) -> None:
    """Train once. If that fails, every door keeps the model that it has, and the cause is noted."""
    inputs = read_inputs(site)
    try:
        site.folder.check_room()
        trained = site.trainer.do(Training(inputs.plan))
    except Stopped:
        return
    except FacevoteError as error:
        _note_failure(site, inputs, str(error))
    else:
        with site.db.write():
            if is_safe_to_publish(site, inputs):
                _publish(site, inputs, trained)
    faces.discard_models(site)
    site.forget_deleted_soon()  # it may have cached a photo that was deleted meanwhile


def _note_failure(site: Site, inputs: Inputs, cause: str) -> None:
    with site.db.write():
        if site.db.fact("faces") != inputs.version:  # a photo may just have been deleted under it
            return
        site.db.set_fact("failure", cause)


def _publish(site: Site, inputs: Inputs, trained: Trained) -> None:
    db = site.db
    models = {NOBODY: db.fact("empty model"), **trained.models}
    for door, audience in inputs.audiences.items():
        own = trained.learnt_models.get(door)
        db.update(DOORS, door, model=own.checksum if own else models[audience])
    lessons.note_published(site, inputs.audiences, inputs.plan.lessons, trained.learnt_models)
    origins.note(site, inputs.plan, inputs.audiences, trained.learnt_models)
    bars.leave_to_each_door(site, inputs.version)
    db.execute(delete(FINDINGS))
    findings = [
        {"kind": kind, "person": person, "other": other}
        for kind, person, other in dict.fromkeys(trained.findings)
    ]
    if findings:
        db.execute(insert(FINDINGS), findings)
    db.set_fact("empty model", models[NOBODY])
    db.set_fact("threshold", trained.threshold)
    db.set_fact("trained", inputs.version)
    db.set_fact("failure", None)
    site.advance()


class State(NamedTuple):
    progress: Progress | None  # None if there is nothing to do
    failure: str | None


def state(site: Site) -> State:
    if failure := site.db.fact("failure"):
        return State(None, _with_the_barred(site, failure))
    if site.is_trained:
        return State(None, None)
    return State(site.trainer.progress or Progress("Starting"), None)


def _with_the_barred(site: Site, failure: str) -> str:
    names = site.db.scalars(select(PEOPLE.c.name).where(PEOPLE.c.id.in_(WITHHELD_EVERYWHERE)))
    if not names:
        return failure
    return (
        f"{failure.removesuffix('.')}. The doors still hold a face that you took away from "
        f"{first_of(names, 5)}, so they are told to take no face for them until a training "
        "succeeds."
    )


def try_again(site: Site) -> None:
    with site.db.write():
        site.advance(retrain=True)


def check_models(site: Site) -> None:
    """Have any model that is missing or damaged made again. A console does this as it starts."""
    db = site.db
    named = {*db.scalars(select(DOORS.c.model)), db.fact("empty model")} - {None}
    lost = [checksum for checksum in named if checksum_of(site.folder.model(checksum)) != checksum]
    lacks_empty_model = db.has(DOORS) and not db.fact("empty model")
    if lost or lacks_empty_model:
        with db.write():
            db.execute(update(DOORS).where(DOORS.c.model.in_(lost)).values(model=None))
            if db.fact("empty model") in lost:
                db.set_fact("empty model", None)
            site.advance(retrain=True)
    faces.discard_models(site)
