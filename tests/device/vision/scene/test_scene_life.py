"""A scene's life, with drawn views: learnt, restarted, drifting, nudged, hidden and replaced."""

from functools import cache

import cv2
import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from facevote_device.vision.scene.memory import Empty, Scene
from facevote_device.vision.scene.texture import likeness, reduced
from facevote_device.vision.scene.versions import pack, unpack
from facevote_models.errors import FacevoteError
from facevote_trainer.doorstep import wall

PLACES = range(3)


@cache
def place(number):
    return reduced(wall((70 + number, 95, 160)))


def shifted(view, pixels):
    matrix = np.float32([[1, 0, pixels], [0, 1, 0]])
    return cv2.warpAffine(view, matrix, view.shape[::-1], borderMode=cv2.BORDER_REPLICATE)


class Camera:
    def __init__(self):
        self.now, self.file, self.events = 0.0, None, []
        self.random = np.random.default_rng(0)
        self.scene = Scene({}, self.keep)

    def keep(self, versions):
        self.file = pack(versions)

    def restart(self):
        self.scene = Scene(unpack(self.file) if self.file else {}, self.keep)

    def show(self, view, seconds, light="day", gain=1.0, step=0.5):
        for _ in range(round(seconds / step)):
            self.now += step
            seen = (view * gain + self.random.normal(0, 2, view.shape)).clip(0, 255)
            self.events += self.scene.observe(Empty(seen.astype(np.uint8), light, self.now))

    def knows(self, view):
        return any(likeness(each, view) > 0.5 for each in self.scene.pictures("day"))


class SceneLife(RuleBasedStateMachine):
    """`home` is the view that was there first, or that the owner adopted last."""

    def __init__(self):
        super().__init__()
        self.camera, self.home = Camera(), None

    @rule(number=st.sampled_from(PLACES), gain=st.sampled_from([0.6, 1, 1.3]))
    def a_view_stays(self, number, gain):
        self.camera.show(place(number), 4, gain=gain)
        self.home = number if self.home is None else self.home
        assert self.camera.scene.is_lost == (number != self.home)

    @rule(number=st.sampled_from(PLACES))
    def a_view_passes(self, number):
        self.camera.scene.interrupt()
        self.camera.show(place(number), 1)
        self.camera.scene.interrupt()

    @precondition(lambda self: self.home is not None)
    @rule(grey=st.sampled_from([60, 215]))
    def a_page_is_held_over_the_lens(self, grey):
        self.camera.show(np.full_like(place(0), grey), 600, step=100)
        assert self.camera.scene.is_lost

    @precondition(lambda self: self.home is not None)
    @rule(left=st.sampled_from([0, 120, 240]))
    def a_part_changes_for_good(self, left):
        view = place(self.home).copy()
        view[:, left : left + 80] = place(9)[:, :80]
        self.camera.show(view, 75, step=25)
        latest = self.camera.scene.pictures("day")[0]
        assert not self.camera.scene.is_lost and likeness(latest, view) > 0.9

    @rule(number=st.sampled_from(PLACES))
    def the_owner_adopts(self, number):
        self.camera.scene.adopt()
        self.camera.show(place(number), 3)
        self.home = number
        assert not (self.camera.scene.is_adopting or self.camera.scene.is_lost)

    @rule(is_clean=st.booleans())
    def the_door_restarts(self, is_clean):
        if is_clean:
            self.camera.scene.close()
        self.camera.restart()

    @invariant()
    def it_knows_its_home_and_no_other_place(self):
        known = [number for number in PLACES if self.camera.knows(place(number))]
        assert known == [self.home] * (self.home is not None)


TestSceneLife = SceneLife.TestCase
TestSceneLife.settings = settings(max_examples=25, stateful_step_count=12)


@pytest.fixture
def camera():
    camera = Camera()
    camera.show(place(0), 3)
    return camera


def test_another_view_cannot_creep_in_piece_by_piece(camera):
    view = place(0).copy()
    for right in range(40, 321, 40):
        view[:, :right] = place(1)[:, :right]
        camera.show(view, 100, step=25)
    assert likeness(camera.scene.pictures("day")[0], place(1)) < 0.9


def test_what_was_there_for_a_moment_is_not_learnt(camera):
    view = place(0).copy()
    view[:, :160] = place(1)[:, :160]
    for _ in range(3):
        camera.show(place(0), 50, step=5)
        camera.show(view, 15, step=5)
        assert likeness(camera.scene.pictures("day")[0], place(0)) > 0.9


@pytest.mark.parametrize("was_covered", [False, True])
def test_a_nudge_is_followed_unless_the_lens_was_covered_first(camera, was_covered):
    if was_covered:
        camera.show(np.full_like(place(0), 215), 1)
    camera.show(nudged := shifted(place(0), 9), 4)
    camera.restart()
    assert camera.knows(nudged) != was_covered


def test_a_lost_scene_is_reported_once_and_so_is_its_return(camera):
    camera.show(place(1), 10)
    camera.show(place(0), 2)
    assert [(each.kind, each.code) for each in camera.events] == [
        ("fault", "scene-unknown"),
        ("recovered", "scene-unknown"),
    ]


def test_each_light_has_its_own_version_of_the_one_place(camera):
    camera.show(place(1), 4, "lamp")
    assert list(camera.scene.versions) == ["day"]
    for light in ("infrared", "lamp"):
        camera.show(place(0), 4, light, gain=0.6)
    camera.restart()
    assert list(camera.scene.versions) == ["day", "infrared", "lamp"]


def test_a_damaged_file_is_refused(camera):
    for data in (b"", camera.file[:-99], camera.file.replace(b"PNG", b"XXX")):
        with pytest.raises(FacevoteError, match="damaged"):
            unpack(data)


def test_an_adopted_pattern_ends_a_plain_wall_that_passed_for_infrared():
    camera = Camera()
    camera.show(np.full_like(place(0), 120), 3, light="infrared")
    camera.scene.adopt()
    camera.show(place(0), 3)
    camera.restart()
    assert list(camera.scene.versions) == ["day"] and not camera.scene.is_mostly_plain
