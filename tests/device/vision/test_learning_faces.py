"""What a live door reports of real faces, with every proof switched on."""

from copy import copy
from functools import cache

import numpy as np
import pytest
from msgspec.structs import replace

from benchmarks import turn_scripts, turns
from doors import WIRING, frames_of
from facevote.media.pictures import encode, read_picture
from facevote.recognizer import Recognizer
from facevote_access.sightings import CELLS_BYTES
from facevote_trainer import train
from facevote_trainer.photos.orl import write_orl
from learning_doors import NEWCOMERS_PIN, PIN, LearningDoor, digest

pytestmark = [pytest.mark.slow, pytest.mark.needs("ffmpeg")]
LOCK = '[lock]\npin = 17\nunlocks_on = "high"\n[log]\npath = "log.sqlite"\n'
TURNS, NUMBER = "stops, then turns", 11


@pytest.fixture(scope="module")
def model(tmp_path_factory, data, networks):
    """It knows the one who comes to the door, and an ORL person."""
    photos, take = write_orl(tmp_path_factory.mktemp("photos"), (5,), (1, 2)), cast().member
    (photos / take.person).mkdir()
    for number, figure in enumerate(take.figures[:3]):
        (photos / take.person / f"{number}.jpg").write_bytes(encode(figure.pixels[..., :3].copy()))
    train(photos, models=networks, cache=False).save(photos / "model.onnx")
    return photos / "model.onnx"


def cast():
    return turns.draw_cast(NUMBER, is_tuning=True)


@cache
def film(kind):
    return list(turn_scripts.film(kind, cast()._replace(photo=cast().member.front)))


@pytest.fixture
def door(model, config, pins, monkeypatch):
    """It has learnt its scene. `searches` counts its searches of the model."""
    config.write_text(LOCK)
    with LearningDoor(model, config, cast().member.person) as door:
        match, door.searches = Recognizer.match, 0

        def counted(*arguments):
            door.searches += 1
            return match(*arguments)

        monkeypatch.setattr(Recognizer, "match", counted)
        yield door


def arrive(door, frames, pin=None):
    """Show the empty scene for long enough to be learnt, and then a visit."""
    door.show(frames[:3] * 8, interval=0.5)
    if pin:
        door.type(pin)
    door.show(frames)


def unsure(door, **rules):
    """Give the door a model that nobody's face is good enough for."""
    strict = copy(door.core.rules.setup.recognizer)
    calibration = replace(strict.metadata.calibration, threshold=0.999)
    strict.metadata = replace(strict.metadata, calibration=calibration)
    door.obey(recognizer=strict, **rules)


def nameless(recognizer):
    """Everyone in it is kept out, as in the model of a door that no member with a photo may use."""
    recognizer = copy(recognizer)
    recognizer.metadata = replace(recognizer.metadata, site="site")
    return recognizer.renamed({})


def outcomes(door):
    return [(each.code, each.person) for each in door.events("granted", "denied")]


def test_a_grant_is_reported_and_costs_no_more_searches(door):
    door.obey(learns=False, reads=())
    arrive(door, film(TURNS))
    assert door.kinds() == []
    searches, door.searches = door.searches, 0
    door.obey()
    arrive(door, film(TURNS))
    (sighting,) = door.sightings()
    assert outcomes(door) == [("face", door.member)] * 2 and door.searches == searches
    assert (sighting.kind, len(sighting.cells), sighting.picture) == ("grant", CELLS_BYTES, None)


def test_a_near_miss_is_refused_and_their_pin_vouches_for_it(door):
    unsure(door, keeps_snapshots=True)
    arrive(door, film(TURNS))
    assert outcomes(door) == [("unknown", None)] and door.signs[-1] == "key"
    assert not door.gate.is_unlocked()
    door.type(PIN)
    (sighting,) = door.sightings()
    assert (sighting.kind, sighting.key, len(sighting.cells)) == ("key", digest(PIN), CELLS_BYTES)
    assert read_picture(sighting.picture).pixels.shape == (112, 112, 3)


def test_a_door_that_needs_no_turn_asks_for_the_key_at_once(deep_model, config, pins):
    config.write_text(WIRING)
    with LearningDoor(deep_model, config, "s12") as door:
        unsure(door)
        door.gate.ask_for_turn = pytest.fail
        door.show(frames_of((3,), (25, 12)))
        door.type(PIN)
        assert door.signs == ["key", "granted"] and door.kinds() == ["key"]


def test_someone_who_looks_away_to_type_is_still_vouched_for(door):
    unsure(door)
    arrive(door, film(TURNS))
    door.show(film(TURNS)[:3] * 7)
    door.type(PIN)
    door.show(film(TURNS))
    assert [code for code, _ in outcomes(door)] == ["unknown", "pin", "unknown"]
    assert door.kinds() == ["key"]


@pytest.mark.parametrize("kind", ["flat", "screen with edges"])
def test_a_picture_and_a_borrowed_pin_teach_nothing(door, kind):
    unsure(door)
    arrive(door, film(kind))
    door.show([None] * 2, interval=2)
    assert ("key" in door.signs) == (kind == "flat")
    door.type(PIN)
    assert door.kinds() == []


def test_someone_standing_behind_spoils_it(door):
    def with_company(frame):
        return np.hstack([frame, frame[:, ::-1]])

    unsure(door)
    arrive(door, [with_company(frame) for frame in film(TURNS)])
    door.type(PIN)
    assert "key" in door.signs and door.kinds() == []


def test_a_newcomer_enrols_before_a_model_that_has_nobody(door, deep_model):
    door.obey(recognizer=nameless(Recognizer.load(deep_model)), learns=False)
    arrive(door, film(TURNS), NEWCOMERS_PIN)
    (sighting,) = door.sightings()
    assert (sighting.kind, sighting.person, sighting.cells) == ("enrolment", "n", b"")
    assert read_picture(sighting.picture).pixels.shape == (112, 112, 3)


@pytest.mark.parametrize("who", ["a member", "a kept-out face", "a print"])
def test_nobody_else_is_enrolled_as_the_newcomer(door, deep_model, who):
    known = door.core.rules.setup.recognizer
    models = {"a kept-out face": nameless(known), "a member": known}
    door.obey(recognizer=models.get(who) or nameless(Recognizer.load(deep_model)), learns=False)
    arrive(door, film("flat" if who == "a print" else TURNS), NEWCOMERS_PIN)
    assert door.searches and door.kinds() == []
