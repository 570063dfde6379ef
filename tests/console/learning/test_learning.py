"""What the console makes of a door's sightings, and what then reaches the door."""

import pickle
import random
from datetime import timedelta
from io import BytesIO

import numpy as np
import pytest

from consoles import ADA, BEN, CARL, photo
from facevote_access.sightings import CELLS_BYTES
from facevote_console.errors import Conflict, NotFound
from facevote_console.faces.tasks import Training
from facevote_console.faces.worker import Worker
from facevote_console.jobs import Jobs
from facevote_console.learning import approving, judging
from facevote_console.people import kept_out, keys, learnt
from facevote_console.people.uploads import Upload
from facevote_console.site import preferences
from facevote_console.site.core import TERMINAL
from facevote_console.training import training
from facevote_console.training.inputs import read_inputs
from in_process import InlineWorker
from in_process_door import InProcessDoor
from learnt_rows import key_of
from sightings import cells_of, deliver, send, sighting, start_learning

slow = pytest.mark.slow


@pytest.fixture
def ada(local, networks):
    start_learning(local, networks)
    return local.add("Ada", ADA, photos=[1])


@pytest.fixture
def front(local, ada, tmp_path):
    return sync(InProcessDoor(local, tmp_path / "front"))


@pytest.fixture
def pin(local, ada):
    return new_pin(local, ada)


def new_pin(console, person, **more):
    return console.call("POST", f"people/{person}/pin", more)["pin"]


def sync(door):
    """Return the door, once it has its newest model and nobody is withheld."""
    door.sync()
    Jobs(door.console.site).lift_bars()
    return door


def states(console):
    return dict(console.sql("SELECT id, state FROM sightings"))


def model(door):
    return sync(door).setup.recognizer.checksum


def score(door, number=7):
    return door.setup.recognizer.identify(photo(ADA, number))[0].score


def near_miss(door, person, pin=None, face=None, **more):
    cells = cells_of(door.console, ADA, 7) if face is None else face
    return sighting(door, person, cells, "key" if pin else "offer", 0.5, pin=pin, **more)


def look_alike(console):
    """Return codes that score 0.47 against Ada's photo, and are mostly Carl's face."""
    return 0.3 * cells_of(console, ADA, 1) + 0.7 * cells_of(console, CARL)


def test_an_approval_reaches_only_its_own_door(local, ada, front, tmp_path):
    side, back = (sync(InProcessDoor(local, tmp_path / x, x)) for x in ("side", "back"))
    group = local.call(
        "POST", "groups", {"name": "All", "hours": ["always"], "doors": [side.id, back.id]}
    )
    local.change(ada, groups=[1, group["id"]])
    preferences.change(local.site, TERMINAL, snapshots=True)
    before, offer = score(sync(front)), near_miss(front, ada)
    deliver(front, offer)
    assert local.sql("SELECT state, length(picture) > 0 FROM sightings") == [("pending", 1)]
    assert score(sync(front)) == before

    approving.approve(local.site, TERMINAL, offer.id)
    assert score(sync(front)) > before + 0.03
    assert model(side) == model(back) != model(front) and score(side) == before
    assert local.sql("SELECT is_trained, picture FROM sightings") == [(1, None)]
    assert local.get("changes")[0]["what"] == "let a door learn a visit of Ada"
    with pytest.raises(Conflict):
        approving.approve(local.site, TERMINAL, offer.id)


@slow
def test_sightings_that_are_malformed_or_groundless_are_passed_over(local, ada, front, pin):
    ben, no_photo = local.add("Ben", BEN, photos=[1]), local.add("Dora")
    outsider = local.add("Carl", CARL, photos=[1], groups=[])
    duress, bens = new_pin(local, ada, duress=True), new_pin(local, ben)
    learnt.set_learns(local.site, TERMINAL, ben, False)
    cells, now = cells_of(local, ADA), front.clock.calendar()
    send(
        front,
        sighting(front, ada, cells[1:]),
        sighting(front, ada, cells * np.nan),
        sighting(front, ada, cells * 0),
        sighting(front, ada, cells, score=float("nan")),
        *(sighting(front, ada, cells, kind) for kind in ("enrolment", "guess", "key")),
        *(sighting(front, ada, cells, time=now + timedelta(days)) for days in (-8, 1)),
        *(near_miss(front, ada, key) for key in (duress, bens)),
        *(sighting(front, id, cells) for id in (ben, no_photo, outsider, "nobody")),
        good := near_miss(front, ada, pin),
    )
    assert local.sql("SELECT id, picture FROM sightings") == [(good.id, None)]


@slow
@pytest.mark.parametrize("setting", [{"learns": False}, {"profile": "classic"}])
def test_a_site_that_does_not_learn_takes_nothing(local, ada, front, setting):
    preferences.change(local.site, TERMINAL, **setting)
    send(front, near_miss(front, ada))
    assert states(local) == {}


@slow
def test_a_sighting_does_not_return_or_arrive_after_it_would_have_been_dropped(local, ada, front):
    offer = near_miss(front, ada)
    deliver(front, offer, offer)
    approving.reject(local.site, TERMINAL, offer.id)
    deliver(front, offer)
    assert states(local) == {}
    with pytest.raises(NotFound):
        approving.approve(local.site, TERMINAL, offer.id)

    for change in (
        lambda: learnt.forget(local.site, TERMINAL, ada),
        lambda: [learnt.set_learns(local.site, TERMINAL, ada, x) for x in (False, True)],
        lambda: [preferences.change(local.site, TERMINAL, learns=x) for x in (False, True)],
    ):
        late = near_miss(front, ada)
        local.time.advance(seconds=5)
        change()
        deliver(sync(front), late)
        assert states(local) == {}
    deliver(front, fresh := near_miss(front, ada))
    assert states(local) == {fresh.id: "pending"}


@slow
def test_another_face_is_refused(local, ada, front):
    local.add("Ben", BEN, photos=[1])
    between = (cells_of(local, ADA, 1) + cells_of(local, BEN, 1)) / 2
    deliver(
        sync(front),
        sighting(front, ada, look_alike(local)),
        sighting(front, ada, between),
        near_miss(front, ada, face=between),
        near_miss(front, ada, face=cells_of(local, CARL)),
    )
    assert states(local) == {}
    assert local.sql("SELECT is_learnable FROM visit_scores") == [(0,)]


@slow
def test_only_one_face_on_three_known_days_is_learnt(local, ada, front, pin):
    before, real = score(front), []
    for is_known in (True, True, False, True):
        assert "learnt" not in states(local).values()
        local.time.advance(days=1)
        local.clock.known = is_known
        real.append(near_miss(front, ada, pin))
        deliver(front, real[-1])
        if len(real) == 2:
            for _ in range(5):
                deliver(front, *(near_miss(front, ada, pin, look_alike(local)) for _ in range(20)))
            assert len(states(local)) == 4
    found = {id for id, state in states(local).items() if state == "learnt"}
    assert found == {real[at].id for at in (0, 1, 3)}
    assert score(sync(front)) > before + 0.03

    local.time.advance(days=15)
    Jobs(local.site).prune()
    assert states(local).keys() == found
    assert local.sql("SELECT count(*) FROM taken_sightings") == [(0,)]


@slow
def test_a_rejection_starts_the_three_days_again(local, ada, front, pin):
    for day in range(3):
        local.time.advance(days=1)
        deliver(front, first := near_miss(front, ada, pin), near_miss(front, ada, pin))
        if day == 1:
            approving.reject(local.site, TERMINAL, first.id)
    assert set(states(local).values()) == {"pending"}


@slow
def test_everyday_grants_do_not_push_out_an_approval(local, ada, front):
    deliver(front, offer := near_miss(front, ada))
    for _ in range(7):
        local.time.advance(days=1)
        deliver(front, sighting(front, ada, cells_of(local, ADA, 2), score=0.7))
    approving.approve(local.site, TERMINAL, offer.id)
    sync(front)
    Jobs(local.site).prune()
    assert states(local)[offer.id] == "learnt"
    assert local.sql("SELECT state, is_trained FROM sightings") == [("learnt", 1)] * 5


@slow
@pytest.mark.parametrize("usual", [0.7, 0.9])
def test_a_busy_door_gets_at_most_a_model_an_hour_and_then_none(local, ada, front, usual):
    chance, jobs, counts = random.Random(1), Jobs(local.site), []
    for _ in range(5):
        trainings = set()
        before = local.site.db.fact("faces")
        for _ in range(20):
            local.time.advance(seconds=178)
            cells = cells_of(local, ADA, chance.randint(2, 10))
            send(front, sighting(front, ada, cells, score=chance.gauss(usual, 0.03)))
            jobs.learn()
            local.train()
            trainings.add(local.site.db.fact("faces"))
        counts.append(len(trainings - {before}))
    assert counts[0] == max(counts) == 1 and counts[2:] == [0, 0, 0]
    own = sync(front).setup.recognizer.metadata.own_thresholds
    assert own == ({"Ada": pytest.approx(0.6, abs=0.05)} if usual == 0.9 else {})
    jobs.prune()
    assert len(states(local)) <= 10
    assert local.sql("SELECT count(*) FROM visit_scores") == [(31,)]


def approved(door, person, pin=None, face=None):
    deliver(door, waiting := near_miss(door, person, pin, face))
    approving.approve(door.console.site, TERMINAL, waiting.id)


@slow
@pytest.mark.parametrize("loss", ["a new PIN", "a lost card", "a rejection", "a new member"])
def test_scores_go_with_the_sighting_that_they_were_measured_against(local, ada, front, pin, loss):
    local.call("POST", f"people/{ada}/cards", {"number": "12345678"})
    wrong, real = look_alike(local), cells_of(local, ADA)
    deliver(sync(front), sighting(front, ada, real, score=0.7))
    key = {"card": "12345678"} if loss == "a lost card" else {"pin": pin}
    deliver(front, taught := sighting(front, ada, wrong, "key", 0.5, **key))
    approving.approve(local.site, TERMINAL, taught.id)
    sync(front)
    local.time.advance(hours=-1 if loss == "a lost card" else 1)  # a clock may be put back
    deliver(front, *(sighting(front, ada, wrong, score=0.65) for _ in range(3)))
    deliver(front, *(sighting(front, ada, real, score=0.93) for _ in range(4)))
    deliver(front, sighting(front, ada, real, "offer", 0.64))
    assert local.sql("SELECT count(*) FROM visit_scores") == [(9,)]
    assert "pending" in states(local).values()
    if loss == "a new PIN":
        new_pin(local, ada)
    elif loss == "a lost card":
        keys.take_away(local.site, TERMINAL, key_of(local, ada, "card")["id"])
    elif loss == "a rejection":
        approving.reject(local.site, TERMINAL, taught.id)
    else:
        local.add("Carl", CARL, photos=[2])
    sync(sync(front))
    assert local.sql("SELECT score FROM visit_scores") == [(0.7,)]
    assert "pending" not in states(local).values()
    assert front.setup.recognizer.metadata.own_thresholds == {}
    (at,) = local.get(f"people/{ada}/recognition")
    assert (at["visits"], at["usual_score"]) == (1, None)


@slow
def test_a_model_is_not_published_if_its_sighting_went_meanwhile(local, ada, front, pin):
    before, worker, plain = score(front), local.site.trainer, model(front)
    approved(front, ada, pin)

    class Interrupted(InlineWorker):
        def do(self, task: Training):
            new_pin(local, ada)
            return worker.do(task)

    local.site.trainer = Interrupted()
    training.train(local.site)
    local.site.trainer = worker
    assert local.sql("SELECT model FROM doors") == [(plain,)]
    assert score(sync(front)) == before


@slow
def test_a_training_passes_over_a_door_where_nothing_changed(local, ada, front, tmp_path):
    back = InProcessDoor(local, tmp_path / "back", "Back door")
    everywhere = {"name": "All", "doors": [front.id, back.id], "hours": ["always"]}
    local.call("PUT", "groups/1", everywhere)
    sync(back)
    approved(front, ada)
    assert read_inputs(local.site).audiences.keys() == {front.id}
    learnt_at_front, plain = model(front), model(back)

    approved(back, ada)
    inputs = read_inputs(local.site)
    assert inputs.audiences.keys() == inputs.plan.lessons.keys() == {back.id}
    assert len(pickle.dumps(inputs.plan)) < CELLS_BYTES  # the worker reads the codes itself
    assert model(back) != plain and model(front) == learnt_at_front
    assert local.sql("SELECT sightings FROM taught") == [(1,), (1,)]

    learnt.forget(local.site, TERMINAL, ada, back.id)
    assert read_inputs(local.site).audiences.keys() == {back.id}
    assert score(sync(back)) < score(sync(front))
    assert local.sql("SELECT * FROM barred_at_doors") == []

    local.add("Ben", BEN, photos=[1])
    assert model(front) != learnt_at_front


@slow
def test_training_leaves_out_a_sighting_whose_key_has_gone_unnoticed(local, ada, front, pin):
    before = score(front)
    approved(front, ada, pin)
    local.sql("DELETE FROM keys")
    training.train(local.site)
    assert local.sql("SELECT * FROM taught") == []
    assert score(sync(front)) == before


@slow
def test_training_leaves_out_a_face_that_has_since_become_a_members(local, ada, front):
    approved(front, ada, face=look_alike(local))
    sync(front)
    assert local.sql("SELECT sightings FROM taught") == [(1,)]
    local.add("Carl", CARL, photos=[2])
    sync(front)
    Jobs(local.site).prune()
    assert (local.sql("SELECT sightings FROM taught"), states(local)) == ([(0,)], {})


@slow
def test_a_revocation_does_not_wait_for_judging(local, ada, front):
    send(front, sighting(front, ada, cells_of(local, ADA)))
    worker = local.site.inspector

    class Interrupted(InlineWorker):
        def do(self, task):
            local.change(ada, revoked=True)
            assert not sync(front).admits(ada)
            return worker.do(task)

    local.site.inspector = Interrupted()
    judging.judge(local.site)
    assert states(local) == {}


@slow
def test_an_older_device_gets_no_learnt_model(local, ada, front):
    before = score(front)
    approved(front, ada)
    taught, learnt_score = model(front), score(front)
    front.pair(id=front.id)
    assert local.site.revisions.current().issue(front.id).model != taught
    assert score(front.sync(learns=False)) == before
    assert score(sync(front)) == learnt_score
    assert score(front.sync(learns=False)) == before


@slow
def test_real_workers_learn_a_member_and_refuse_a_face_that_is_kept_out(local, ada, front):
    kept_out.keep_photos_out(local.site, TERMINAL, [Upload("carl.png", BytesIO(photo(CARL, 2)))])
    before = score(sync(front))
    local.site.inspector = local.site.trainer = Worker(niceness=0)
    deliver(front, near_miss(front, ada, face=look_alike(local)))
    assert states(local) == {}
    deliver(front, offer := near_miss(front, ada))
    deliver(front, *(sighting(front, ada, cells_of(local, ADA, 7), score=0.92) for _ in range(3)))
    approving.approve(local.site, TERMINAL, offer.id)
    assert score(sync(front)) > before + 0.03
    assert front.setup.recognizer.metadata.own_thresholds == {"Ada": pytest.approx(0.62)}
