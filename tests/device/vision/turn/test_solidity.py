"""The turn alone, on ORL faces that are given the depth of a head or of paper."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import paper
from facevote.faces.alignment import Detection
from facevote.faces.haar import EYE_REGRESSION, HaarFinder
from facevote_device.vision.turn.following import LONGEST_STEP, Turn
from facevote_device.vision.turn.parallax import Parallax
from facevote_device.vision.turn.solidity import best_swing
from facevote_trainer.photos.orl import read_orl
from facevote_trainer.relief import Relief, head

SWINGS = 25 * np.sin(np.linspace(0, 2 * np.pi, 30))
A_HEADS_STEP = Parallax(1, 0.7, 0, 0.5, 0.2, 0.2, 0.4, 0, 0.4, 0.3)


def views(person, shape, yaws=SWINGS):
    """Each frame, with its face. A finder's eyes jitter, so these do too."""
    picture, random = np.pad(read_orl(person, 6), 30, "edge"), np.random.default_rng(person)
    (face,) = HaarFinder(EYE_REGRESSION.read_bytes()).find(picture)
    relief = Relief(picture, face.landmarks, shape)
    for yaw in yaws:
        grey = (relief.turned(yaw) + random.normal(0, 2, picture.shape)).clip(0, 255)
        eyes = face.landmarks + random.normal(0, 0.5, (2, 2))
        yield cv2.cvtColor(np.uint8(grey), cv2.COLOR_GRAY2BGR), Detection(face.box, eyes, 1)


def followed(frames, interval=0.1):
    turn = Turn()
    for number, (pixels, face) in enumerate(frames):
        turn.see(pixels, face, number * interval)
    return turn


@pytest.mark.parametrize("person", [5, 8, 12, 27])
def test_a_head_that_turns_is_solid(person):
    assert followed(views(person, head)).proof


@pytest.mark.parametrize("person", [5, 12])
def test_a_head_that_only_sways_is_not(person):
    assert not followed(views(person, head, SWINGS / 10)).proof


SHEETS = [paper.flat, paper.curled, paper.folded, paper.aslant, paper.cone, paper.pleated]


@pytest.mark.parametrize("sheet", [*SHEETS, paper.with_nose(paper.folded)])
@pytest.mark.parametrize("person", [5, 8, 12, 27])
def test_paper_is_not_solid(person, sheet):
    assert not followed(views(person, sheet(np.random.default_rng(person)))).proof


def test_two_photos_of_a_solid_head_are_not_a_turn():
    assert not followed(views(12, head, [0, 0, 0, 20, 20, 20] * 5)).proof


def test_another_face_begins_again():
    turn = followed([*views(12, head), *views(27, head, [0, 0])])
    assert not turn.proof and turn.followed_since == pytest.approx(3.0)


def test_a_proof_ends_when_the_face_is_no_longer_followed():
    turn = followed(views(12, head))
    assert turn.is_shown(3.0) and not turn.is_shown(3.0 + LONGEST_STEP)


@given(st.floats(0.2, 2), st.integers(1, 30))
def test_either_way_round_counts_alike_and_more_never_counts_less(speed, count):
    steps = np.tile(np.multiply(A_HEADS_STEP, speed), (count, 1))
    assert best_swing(steps) == best_swing(-steps)
    assert min(1, best_swing(steps[:1]).share) <= min(1, best_swing(steps).share)
    assert (best_swing(steps).share >= 1) == ((count - 1) * speed >= 2 - 1e-9)


@given(st.lists(st.floats(-30, 30), min_size=10, max_size=10), st.integers(0, 9))
def test_one_step_is_never_enough(step, place):
    steps = np.zeros((10, len(Parallax._fields)))
    steps[place] = step
    assert best_swing(steps).share == 0
