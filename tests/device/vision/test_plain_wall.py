"""A door that faces a plain wall, with simulated visitors who turn."""

from functools import cache

import cv2
import numpy as np
import pytest

from doors import NO_TURN, SteppedDoor
from facevote_device.vision.scene.wall import DISTRUST, LEFT_THERE, LONG_DISTRUST
from facevote_trainer.doorstep import HEIGHT, LEFT, TOP, WIDTH, draw_person, scene, turning
from facevote_trainer.doorstep import wall as bricks
from facevote_trainer.photos.orl import read_orl
from support import wait_until

WALL = np.full((HEIGHT, WIDTH, 3), (170, 180, 185), np.uint8)
LIKE_WALL, DARK_WALL = WALL + 9, np.full_like(WALL, (80, 45, 35))
RANDOM = np.random.default_rng(0)


@cache
def heads():
    return list(turning(read_orl(12, 6)))


def grainy(frames):
    return [np.uint8((x + RANDOM.normal(0, 1.5, (HEIGHT, WIDTH, 1))).clip(0, 255)) for x in frames]


def empty(count, wall=WALL):
    return grainy([wall] * count)


def standing(wall=WALL):
    return [scene([(view, LEFT)], RANDOM, wall) for view in heads()]


def walking_in(wall=WALL):
    """From the right, with only as much of them drawn as is in view."""
    wide = np.pad(wall, ((0, 0), (0, WIDTH), (0, 0)), "edge")
    frames = [wide.copy() for _ in range(10)]
    for frame, left in zip(frames, range(WIDTH + 30, LEFT, -24)):
        draw_person(frame, heads()[0], left, TOP)
    return grainy([frame[:, :WIDTH] for frame in frames]) + standing(wall)


def slid_over(picture, axis):
    """The frames in which a screen that shows this picture moves over the wall."""
    places = np.indices((HEIGHT, WIDTH))[axis][..., None]
    return grainy([np.where(places > n * places.max() / 5, picture, WALL) for n in (4, 3, 2, 1)])


@pytest.fixture
def door(model, config):
    with SteppedDoor(model, config) as door:
        door.show(empty(30))
        yield door


def outcome(door, frames, wall=WALL):
    count = len(door.events("granted", "denied"))
    door.show(frames + empty(20, wall))
    (event,) = wait_until(lambda: door.events("granted", "denied")[count:])
    return event.code


def test_a_member_who_walks_in_and_turns_is_let_in_each_time(door):
    assert [outcome(door, walking_in()) for _ in range(2)] == ["face", "face"]
    assert not door.events("fault")


def test_the_exposure_may_drop_as_they_come(door):
    frames = walking_in()
    frames[8:] = [cv2.convertScaleAbs(frame, alpha=0.8) for frame in frames[8:]]
    assert outcome(door, frames, np.uint8(0.8 * WALL)) == "face"


def test_a_parcel_that_is_left_there_keeps_nobody_out(door):
    with_parcel = cv2.circle(WALL.copy(), (160, 225), 40, (90, 120, 150), -1)
    door.show(empty(int(LEFT_THERE) + 6, with_parcel), interval=1)
    assert outcome(door, walking_in(with_parcel), with_parcel) == "face"


@pytest.mark.parametrize(
    ("placing", "cause"),
    [
        (lambda: slid_over(LIKE_WALL, axis=1), "a straight edge crossed the view"),
        (lambda: slid_over(LIKE_WALL, axis=0), "a straight edge crossed the view"),
        (lambda: empty(5, WALL // 30), "the view was covered"),
        (lambda: [], "the whole view changed at once"),
    ],
    ids=["slid in", "raised", "after covering the lens", "switched on"],
)
def test_a_screen_that_shows_a_like_wall_opens_nothing(door, placing, cause):
    film = placing() + empty(30, LIKE_WALL) + walking_in(LIKE_WALL)
    assert outcome(door, film, LIKE_WALL) == "no-arrival"
    assert door.wait_for("fault", cause).code == "scene-unknown"
    door.show(empty(int(2 * DISTRUST), LIKE_WALL), interval=1)
    assert outcome(door, walking_in(LIKE_WALL), LIKE_WALL) == "no-arrival"


def test_a_face_from_nowhere_is_refused_and_the_wall_is_trusted_again_after_a_minute(door):
    assert outcome(door, standing()) == "no-arrival"
    assert outcome(door, walking_in()) == "no-arrival"
    door.show(empty(int(DISTRUST) + 5), interval=1)
    assert door.wait_for("recovered", "scene is known").code == "scene-unknown"
    assert outcome(door, walking_in()) == "face"


def test_a_wall_in_new_light_is_trusted_in_the_end(door):
    door.show(empty(int(LONG_DISTRUST) + 9, LIKE_WALL), interval=1)
    assert outcome(door, walking_in(LIKE_WALL), LIKE_WALL) == "face"


def test_someone_who_waits_through_a_restart_has_only_to_walk_up_again(model, config):
    with SteppedDoor(model, config) as door:
        door.show(empty(30))
    with SteppedDoor(model, config) as door:
        assert outcome(door, standing()) == "no-arrival"
        assert outcome(door, walking_in()) == "face" and not door.events("fault")


def test_a_dark_wall_works_and_gives_way_to_no_screen(model, config):
    with SteppedDoor(model, config) as door:
        door.show(empty(30, DARK_WALL))
        assert outcome(door, walking_in(DARK_WALL), DARK_WALL) == "face"
        assert outcome(door, empty(60, bricks()) + walking_in(bricks()), bricks()) != "face"


def test_a_scene_that_was_too_dim_to_show_is_learnt_some_time_after_a_light_comes_on(model, config):
    with SteppedDoor(model, config) as door:
        door.show(empty(30, DARK_WALL))
        door.show(empty(int(LONG_DISTRUST) + 20, bricks()), interval=1)
        assert outcome(door, standing(bricks()), bricks()) == "face"


def test_a_wall_of_one_colour_is_not_taken_for_infrared(deep_model, config):
    with SteppedDoor(deep_model, config) as door:
        door.show(empty(400))
        assert not door.events("fault")


def test_with_no_turn_required_a_plain_wall_admits_nobody_and_says_so(model, config):
    config.write_text(NO_TURN)
    with SteppedDoor(model, config) as door:
        door.show(empty(30))
        assert outcome(door, walking_in()) == "scene-unknown"
        assert door.wait_for("fault", "without require_turn").code == "scene-unknown"
