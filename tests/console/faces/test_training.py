"""No face gains access, or keeps it, because of when a training ended or how."""

from datetime import datetime, timedelta

import pytest

from consoles import ADA, BEN, CARL, photo, words_on
from facevote_console.errors import Unavailable
from facevote_console.faces.worker import Stopped
from facevote_console.jobs import Jobs, schedule
from facevote_console.people import photos, review_answers
from facevote_console.site.core import TERMINAL
from facevote_console.training import training
from facevote_trainer import training as trainer
from in_process_door import InProcessDoor
from visitors import cards, let_in_as, visit


class Trainer:
    """Does `meanwhile` just before each training ends. While it has a `failure`, they fail."""

    progress = failure = meanwhile = None
    runs = 0

    def do(self, task):
        self.runs += 1
        if self.failure:
            raise self.failure
        result = task.run(lambda progress: None)
        if self.meanwhile:
            self.meanwhile()
        return result

    def stop(self):
        pass


@pytest.fixture
def worker(local, front):
    local.site.trainer = Trainer()
    return local.site.trainer


def remove_photos(console, person):
    for row in photos.of(console.site, person):
        photos.remove(console.site, TERMINAL, row["id"])


def train_and_then_fail(console, worker, meanwhile):
    """Let one training end after `meanwhile`, and none after that."""
    worker.meanwhile = meanwhile
    training.train(console.site)
    worker.failure = Unavailable("It broke.")


TAKINGS = {
    "revoked": lambda console, id: console.change(id, revoked=True),
    "erased": lambda console, id: console.call("DELETE", f"people/{id}"),
    "out of his groups": lambda console, id: console.change(id, groups=[]),
    "without his photos": remove_photos,
}


@pytest.mark.parametrize("taking", TAKINGS)
def test_a_training_that_ends_late_lets_nobody_back_in(local, front, worker, taking):
    carl = local.add("Carl", CARL)
    train_and_then_fail(local, worker, lambda: TAKINGS[taking](local, carl))
    assert (let_in_as(front.sync(), CARL), let_in_as(front, ADA)) == (None, "Ada")
    if taking != "revoked":  # a door has the faces of the revoked, so that it can name them
        assert not front.setup.recognizer.enrolled("Carl")
        assert not any(b"Carl" in path.read_bytes() for path in (local.root / "models").iterdir())


def test_a_training_that_ends_after_an_undo_is_thrown_away(local, front, worker, owner):
    local.add("Carl")
    visit(front, CARL, 1)
    cards(local, owner)[0].form.save(answer="is", person="Carl")
    train_and_then_fail(local, worker, lambda: review_answers.undo(local.site, TERMINAL, 1))
    assert not front.sync().setup.recognizer.enrolled("Carl")


def test_a_training_that_only_lacks_something_new_is_used(local, front, worker):
    carl = local.add("Carl", CARL, [1, 2, 3])
    train_and_then_fail(local, worker, lambda: local.upload(carl, photo(CARL, 4)))
    assert let_in_as(front.sync(), CARL) == "Carl"
    assert not local.site.is_trained


@pytest.mark.parametrize("how", ["deleted", "undone", "disowned"])
def test_a_wrong_face_is_refused_though_the_training_fails(local, front, worker, owner, how):
    dora = local.add("Dora")
    visit(front, CARL, 1)
    cards(local, owner)[0].form.save(answer="is", person="Dora")
    assert let_in_as(front.sync(), CARL) == "Dora"

    worker.failure = Unavailable("It broke.")
    if how == "deleted":
        remove_photos(local, dora)
    elif how == "undone":
        review_answers.undo(local.site, TERMINAL, 1)
    else:
        visit(front, CARL, 1, "granted", "face", person_id=dora, score=0.5)
        cards(local, owner)[0].form.save(answer="is not")
    assert (let_in_as(front.sync(), CARL), let_in_as(front, BEN)) == (None, "Ben")
    assert "a face that you took away from Dora" in words_on(owner.page("/"))

    worker.failure = None
    local.upload(local.add("Eve"), photo(20))
    assert let_in_as(front.sync(), CARL) is None
    assert local.sql("SELECT * FROM disowned_faces") == []


@pytest.fixture
def dora(local, front, worker):
    """Someone with Carl's face, which a failed training left at the doors. The next succeeds."""
    dora = local.add("Dora", CARL)
    assert let_in_as(front.sync(), CARL) == "Dora"
    worker.failure = Unavailable("It broke.")
    remove_photos(local, dora)
    assert let_in_as(front.sync(), CARL) is None
    worker.failure = None
    local.upload(dora, photo(20))
    return dora


def test_each_door_refuses_a_wrong_face_until_it_has_a_model_without_it(
    local, front, dora, tmp_path, monkeypatch
):
    back = InProcessDoor(local, tmp_path / "back", "Back door")
    local.call(
        "PUT", "groups/1", {"name": "All", "doors": [front.id, back.id], "hours": ["always"]}
    )
    for restarts in (False, True):
        if restarts:
            local.restart()
        with monkeypatch.context() as full_disk:
            full_disk.setattr(front.syncer, "fetch_model", lambda: None)
            front.sync(), back.sync()
            Jobs(local.site).lift_bars()
            assert (let_in_as(front.sync(), CARL), let_in_as(front, BEN)) == (None, "Ben")
            assert let_in_as(back.sync(), 20) == "Dora"

    front.sync()
    Jobs(local.site).lift_bars()
    assert (let_in_as(front.sync(), CARL), let_in_as(front, 20)) == (None, "Dora")
    assert front.state["in_sync"] and local.sql("SELECT * FROM barred_at_doors") == []


def test_a_model_that_is_only_on_a_doors_disk_lifts_no_bar(local, front, dora):
    front.sync(mode="not running")
    Jobs(local.site).lift_bars()
    assert not front.sync(mode="not running").admits(dora)


def test_a_replaced_device_drops_its_faces(local, front, tmp_path):
    assert b'"Ada"' in (front.folder / "model.onnx").read_bytes()
    InProcessDoor(local, tmp_path / "new", id=front.id)
    front.syncer.poll(front._status({}), hold=False)
    front.syncer.fetch_model()
    assert b'"Ada"' not in (front.folder / "model.onnx").read_bytes()


def test_a_site_that_lacks_the_empty_model_makes_it_at_its_start(local, front):
    local.sql("DELETE FROM facts WHERE name = 'empty model'")
    training.check_models(local.site)
    local.train()
    assert local.site.folder.model(local.site.db.fact("empty model")).is_file()


def test_a_failed_training_bars_nobody_whose_photos_were_only_added_to(local, front, worker, ada):
    worker.failure = Unavailable("It broke.")
    local.upload(ada, photo(ADA, 7))
    assert let_in_as(front.sync(), ADA) == "Ada"
    assert training.state(local.site).failure == "It broke."


def test_a_face_that_is_revoked_under_one_name_is_refused_under_another(local, front, ada):
    twin = local.add("Twin", ADA, range(6, 11))
    assert front.sync().admits(twin)
    local.change(ada, revoked=True)
    assert not front.sync().admits(twin)


def test_a_console_that_stops_notes_no_failure(local, worker, ada):
    worker.failure = Stopped()
    remove_photos(local, ada)
    training.train(local.site)
    assert training.state(local.site).failure is None


def test_a_training_under_a_fast_clock_refuses_nobody_later(local, front, ada, monkeypatch):
    class Fast(datetime):
        @classmethod
        def now(cls, zone=None):
            return local.clock.now()

    monkeypatch.setattr(trainer, "datetime", Fast)
    local.change(ada, ends="2030-06-01")
    local.clock.error = timedelta(days=3650)
    local.upload(ada, photo(ADA, 7))
    local.train()
    local.clock.error = timedelta()
    assert front.sync().setup.recognizer.metadata.created.year == 2040
    assert let_in_as(front, ADA) == "Ada"


def test_a_failed_training_is_tried_again_by_the_steady_clock(local, worker, ada, monkeypatch):
    monkeypatch.setattr(schedule, "SETTLE", 0.001)
    jobs, worker.failure = Jobs(local.site), Unavailable("It broke.")
    local.upload(ada, photo(ADA, 7))
    jobs.train()
    worker.failure, local.clock.error = None, timedelta(days=1)
    jobs.train()
    assert (worker.runs, local.site.is_trained) == (1, False)
    local.time.advance(minutes=1)
    jobs.train()
    assert local.site.is_trained
