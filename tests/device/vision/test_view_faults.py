"""A live door that can admit no face says why, once, and says when that is over."""

from itertools import cycle, islice

import cv2
import numpy as np
import pytest

from doors import SteppedDoor, frames_of
from facevote.media.videos import read_frames
from facevote_access.events import Event
from facevote_device.app import loop
from facevote_device.vision.health import Feed, Health
from facevote_device.vision.prepared_frame import thumbnail
from facevote_device.vision.standing import Fault, StandingFaults
from facevote_trainer.doorstep import STONE, scene, wall

EMPTY, MEMBER = list(frames_of((4,))), list(frames_of((4, 12)))
GREY = [cv2.cvtColor(each[:, :, 1], cv2.COLOR_GRAY2BGR) for each in EMPTY]
DARK = [cv2.convertScaleAbs(each, alpha=22 / each[:, :, 1].mean()) for each in EMPTY]
ELSEWHERE = [scene([], np.random.default_rng(seed), wall(STONE)) for seed in range(4)]
UNCHECKED, LAMP = "[recognition]\nrequire_spoof_check = false", "[lamp]\npin = 24"


@pytest.fixture
def door_with(model, tmp_path, pins):
    def door_with(settings="", model=model):
        (config := tmp_path / "door.toml").write_text(f'{settings}\n[log]\npath = "log.sqlite"\n')
        return SteppedDoor(model, config)

    return door_with


def show(door, frames, seconds, fps=10):
    door.show(islice(cycle(frames), round(seconds * fps)), 1 / fps)


def standing(door):
    return door.core.monitor.faults


def news(door):
    return [(each.kind, each.code) for each in door.events("fault", "recovered")]


def came_and_went(code):
    return [("fault", code), ("recovered", code)]


def test_a_scene_that_is_lost(door_with):
    with door_with() as door:
        show(door, EMPTY, 3)
        show(door, ELSEWHERE, 5)
        assert "aim --adopt" in standing(door)["scene-unknown"]
        show(door, EMPTY, 1)
        assert not standing(door)
    assert news(door) == came_and_went("scene-unknown")


def test_a_scene_that_is_never_learnt(door_with):
    with door_with() as door:
        show(door, MEMBER, 58)
        assert not standing(door)
        show(door, MEMBER, 3)
        assert "a face is always in view" in standing(door)["scene-unknown"]
        show(door, EMPTY, 5)
    assert door.events("recovered") and not standing(door)


def test_a_view_that_is_too_dark_even_as_it_flickers(door_with):
    with door_with() as door:
        show(door, EMPTY, 3)
        show(door, DARK, 32)
        assert "add light" in standing(door)["too-dark"]
        for frames in (EMPTY, DARK, EMPTY, DARK):
            show(door, frames, 3)
        show(door, EMPTY, 12)
    assert news(door) == came_and_went("too-dark")


@pytest.mark.parametrize(
    ("settings", "frames"),
    [(UNCHECKED, DARK), (UNCHECKED, ELSEWHERE), (LAMP, DARK), ("", GREY)],
    ids=["dark, unchecked", "moved, unchecked", "dark, with a lamp", "infrared, with no network"],
)
def test_what_stops_no_face_is_no_fault(door_with, settings, frames):
    with door_with(settings) as door:
        show(door, EMPTY, 3)
        show(door, frames, 35)
    assert news(door) == []


@pytest.mark.parametrize("settings", ["", UNCHECKED, LAMP, "[modes]\ninfrared_face = true"])
def test_infrared_is_a_fault_only_where_no_face_can_count(door_with, webcam_model, settings):
    with door_with(settings, webcam_model) as door:
        show(door, EMPTY, 3)
        show(door, GREY, 32)
        show(door, EMPTY, 12)
    assert news(door) == ([] if settings else came_and_went("no-colour"))


def test_a_face_in_colour_shows_that_a_grey_view_is_no_infrared(door_with, webcam_model, data):
    clip = read_frames(min(data.glob("webcam/visits/*/*")))
    with door_with(model=webcam_model) as door:
        show(door, GREY, 32)
        assert "no-colour" in standing(door)
        show(door, [cv2.resize(each.pixels, (320, 240)) for each in islice(clip, 4)], 0.4)
        show(door, GREY, 12)
        assert not standing(door)


def test_a_slow_camera(door_with):
    with door_with() as door:
        show(door, EMPTY, 20, fps=5)
        assert "the camera sends under 10" in standing(door)["camera-slow"]
        assert door.core.monitor.fps == pytest.approx(5)
        show(door, EMPTY, 22)
    assert news(door) == came_and_went("camera-slow")


def test_a_slow_machine(door_with, monkeypatch):
    with door_with() as door:
        monkeypatch.setattr(loop, "feed_of", lambda _: Feed(received=15 * door.clock.now))
        show(door, EMPTY, 20, fps=5)
        assert "this machine" in standing(door)["camera-slow"]


def test_ten_frames_a_second_with_jitter_are_enough_and_fewer_where_no_turn_is_needed(door_with):
    with door_with() as door:
        for frame, pause in zip(cycle(EMPTY), np.random.default_rng(0).uniform(0.01, 0.19, 400)):
            door.show([frame], pause)
    with door_with("[recognition]\nrequire_turn = false") as other:
        show(other, EMPTY, 30, fps=5)
    assert news(door) == news(other) == []


def test_a_cause_that_is_known_late_is_reported_once(door_with):
    with door_with() as door:
        show(door, EMPTY, 1)
        for door.problem in (None, "refused", "no answer", "refused"):
            show(door, [None], 4)
        assert standing(door) == {"camera-lost": "camera lost: refused"}
        show(door, EMPTY, 1)
    reasons = [each.reason for each in door.events("fault", "recovered")]
    assert reasons[1:] == ["camera lost: refused", "camera lost: no answer", "camera lost"]


def test_a_frame_over_a_second_old_is_not_looked_at(door_with, monkeypatch):
    with door_with(UNCHECKED) as door:
        show(door, EMPTY, 1)
        with monkeypatch.context() as patch:
            patch.setattr(door.clock, "seconds", lambda: door.clock.now + 1.05)
            show(door, MEMBER, 5)
            assert not door.core.monitor.tracker.tracks
        show(door, EMPTY, 20)
    assert news(door) == came_and_went("camera-behind") and not door.events("granted", "denied")


def test_a_fault_that_keeps_returning_stands_until_a_long_calm():
    events: list[Event] = []
    faults, fault = StandingFaults(events.append), Fault("camera-lost", "back")
    for second in range(300):
        faults.note(fault, "gone" if second % 10 < 5 and second < 200 else None, second)
    assert [each.kind for each in events] == ["fault", "recovered"] * 3


@pytest.mark.parametrize(
    ("key_frames", "has_visitor", "frozen_at"),
    [(1, False, 120), (2, False, 125), (2, True, 2), (100, False, None)],
)
def test_a_stream_of_changes_is_frozen_when_nothing_new_comes(key_frames, has_visitor, frozen_at):
    """A key frame comes every five seconds, and is one of so many different ones."""
    health, first = Health(0), None
    health.has_visitor = has_visitor
    pictures = [thumbnail(each) for each in frames_of((key_frames,))]
    for second in range(200):
        health.check(pictures[second // 5 % key_frames], second, Feed(may_repeat=True))
        if first is None and health.fault == "camera-frozen":
            first = second
    assert first == frozen_at and bool(health.fault) == (frozen_at is not None)
