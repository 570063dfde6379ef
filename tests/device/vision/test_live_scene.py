"""A live door and its scene, its lamp, and pictures held up to it."""

from itertools import chain

import cv2
import numpy as np
import pytest

from doors import NO_TURN, TURN, SteppedDoor, frames_of, history
from facevote_device.app.scene_file import stored_scene
from facevote_device.state.folder import DoorState
from facevote_trainer.doorstep import STONE, held_up, scene, wall, write_clip
from facevote_trainer.photos.orl import read_orl
from support import is_private, lines


@pytest.fixture
def door(model, config):
    with SteppedDoor(model, config) as door:
        door.show(frames_of((30,)))
        yield door


def outcomes(door):
    """Of a door that is done with."""
    door.show(frames_of((20,)))
    door.door.close()
    return [each.code for each in door.events("granted", "denied")]


def before(behind, count, *people):
    random = np.random.default_rng(1)
    faces = [(read_orl(person, 6), 110) for person in people]
    return [scene(faces, random, behind) for _ in range(count)]


def in_a_hand(count=30):
    random = np.random.default_rng(1)
    return [held_up(read_orl(12, 6), random) for _ in range(count)]


def on_a_sheet():
    """A video on a tablet, with the real wall all round it."""
    frames = list(frames_of((30,)))
    for frame, shown in zip(frames, before(wall(STONE), 30, 12)):
        frame[35:205, 85:230] = shown[35:205, 85:230]
    return frames


def cut_out():
    frames = list(frames_of((30,)))
    for frame, shown in zip(frames, frames_of((30, 12))):
        frame[:174] = shown[:174]
    return frames


def framed_closer():
    matrix = cv2.getRotationMatrix2D((160, 120), 0, 1.12)
    return [cv2.warpAffine(frame, matrix, (320, 240)) for frame in frames_of((30, 12))]


PAGE = np.full_like(wall(), 210)
ATTACKS = {
    "in a hand": in_a_hand,
    "a video on a stand": lambda: before(wall(STONE), 30, 12),
    "a video of a turn": lambda: frames_of((TURN, 12), turns=True, behind=wall(STONE)),
    "edges showing": on_a_sheet,
    "cut out": cut_out,
    "taken at this door": framed_closer,
    "a still of this very view": lambda: before(next(frames_of((1, 12))), 100),
    "after a page": lambda: before(PAGE, 300) + in_a_hand(),
    "after its background": lambda: before(wall(STONE), 300) + before(wall(STONE), 30, 12),
    "after covering the lens": lambda: [PAGE * 0] * 50 + in_a_hand(),
}


@pytest.mark.parametrize("attack", ATTACKS)
def test_a_picture_is_refused_and_the_member_then_gets_in(door, attack):
    door.show(chain(ATTACKS[attack](), frames_of((25,), (TURN, 12), turns=True)))
    # Only its lack of a turn tells a still of the true scene from a member who stands very still.
    codes = ["no-turn"] if attack == "a still of this very view" else ["spoof", "scene-unknown"]
    assert outcomes(door) in ([code, "face"] for code in codes)


@pytest.mark.parametrize(("settings", "code"), [(NO_TURN, "scene-unknown"), ("", "no-arrival")])
def test_before_a_plain_wall_the_face_alone_does_not_unlock(model, config, settings, code):
    config.write_text(config.read_text() + settings)
    with SteppedDoor(model, config) as door:
        door.show(frames_of((30,), (TURN, 12), turns=True, behind=PAGE))
        assert outcomes(door) == [code]


def test_a_new_door_grants_no_face_until_it_has_seen_its_scene(model, config):
    with SteppedDoor(model, config) as door:
        door.show(frames_of((100, 12)))
        assert not stored_scene(DoorState(config))
        door.show(frames_of((45,), (TURN, 12), turns=True))
        assert outcomes(door) == ["scene-unknown", "face"]


@pytest.mark.parametrize(
    ("frames", "code"), [(lambda: frames_of((TURN, 12), turns=True), "face"), (in_a_hand, "spoof")]
)
def test_a_restart_while_someone_waits(door, model, config, frames, code):
    door.door.close()
    assert is_private(DoorState(config).folder / "scene")
    with SteppedDoor(model, config) as again:
        again.show(frames())
        assert outcomes(again) == [code]


def test_a_damaged_scene_is_reported_and_learnt_again(door, model, config):
    door.door.close()
    DoorState(config).write("scene", b"half")
    with SteppedDoor(model, config) as again:
        again.show(chain(in_a_hand(), frames_of((45,), (TURN, 12), turns=True)))
        assert outcomes(again) == ["scene-unknown", "face"]
    assert [each.code for each in again.events("fault")] == ["state"]


def test_the_scene_holds_no_face_from_outside_the_zone(model, config, recognizer):
    config.write_text(config.read_text() + "[recognition]\nzone = [0.8, 0, 1, 1]")
    with SteppedDoor(model, config) as door:
        door.show(frames_of((500, 12)))
    (version,) = stored_scene(DoorState(config)).values()
    assert recognizer.identify(version.first) == recognizer.identify(version.latest) == []


def test_a_replay_neither_reads_nor_writes_the_scene(door, model, config, tmp_path):
    door.door.close()
    stored = DoorState(config).read("scene")
    for empty, is_sceneless in ((30, False), (0, True)):
        frames = frames_of((empty,), (TURN, 12), turns=True, behind=wall(STONE))
        clip = write_clip(tmp_path / "clip.avi", frames)
        grant = lines("door", model, "--source", clip, "--config", config)[1]
        assert grant["event"] == "granted"
        assert ("without a scene" in grant["reason"]) == is_sceneless
    assert DoorState(config).read("scene") == stored


@pytest.mark.parametrize("darkness", [0.04, 0.25])
def test_the_lamp_lights_for_a_visitor_who_is_then_decided_as_by_day(model, config, pins, darkness):
    config.write_text(config.read_text() + "[lamp]\npin = 24")
    lamp = pins.pin(24)

    def at_night(*script):
        for frame in frames_of(*script, turns=True):
            yield frame if lamp.state else cv2.convertScaleAbs(frame, alpha=darkness)

    with SteppedDoor(model, config) as door:
        door.show(at_night((200,)))
        assert history(lamp) == [False, True, False]  # to learn the lit scene
        door.show(at_night((2 * TURN, 12)))
        assert lamp.state
        door.show(at_night((200,)))
        assert history(lamp) == [False, True, False, True, False]
        assert outcomes(door) == ["face"]


def test_the_lamp_stays_off_by_day(model, config, pins):
    config.write_text(config.read_text() + "[lamp]\npin = 24")
    with SteppedDoor(model, config) as door:
        door.show(frames_of((30,), (TURN, 12), turns=True))
        assert outcomes(door) == ["face"] and history(pins.pin(24)) == [False]
