"""Near misses, with looks that are made up."""

from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest

from facevote_access.credentials import Face
from facevote_access.sightings import CELLS_SHAPE, CELLS_TYPE
from facevote_device.vision.evidence import ProvedLook
from facevote_device.vision.follow_ups import FollowUps
from facevote_device.vision.looks import NOT_THE_SAME
from facevote_device.vision.picture_checks import SPOOF

UNKNOWN = Face(None, "unknown", "why", 0.45, nearest="a")


class MadeUpLook:
    """a and b are nearly those members, and x a stranger. g is a in grey, and p a picture of a."""

    def __init__(self, letter, time=0.0, face=0, doubt=None):
        self.letter, self.time, self.turns_judged, self.doubt = letter, time, 0, doubt
        cells = np.zeros(CELLS_SHAPE)
        cells[:, face] = 1 + time
        self.result = SimpleNamespace(
            person=None,
            nearest="b" if letter == "b" else "a",
            is_near_miss=letter != "x",
            score=0.5 - time / 100,
            cells=cells,
            aligned=np.zeros((112, 112, 3), np.uint8),
        )

    def add_to(self, evidence):
        evidence.is_suspect |= self.letter == "p"
        evidence.looks.append(ProvedLook(self.time, self.result, self.letter != "g"))

    def doubt_of_turn(self, _):
        self.turns_judged += 1
        return self.doubt


def refused(letters, follow_ups=None, face=0, looks_left=2):
    follow_ups = follow_ups or FollowUps(Mock(is_on=True))
    for time, letter in enumerate(letters):
        follow_ups.looked(1, MadeUpLook(letter, time, face), UNKNOWN, is_first=time == 0)
    follow_ups.concluded(1, UNKNOWN, looks_left, 6.0)
    return follow_ups


def turn(follow_ups, doubt=None, followed_since=0.0):
    """Go on turning, and return how often that was judged and what the door was told."""
    turned = SimpleNamespace(is_shown=lambda _: True, followed_since=followed_since)
    look = MadeUpLook("a", doubt=doubt)
    for _ in range(20):
        follow_ups.follow(SimpleNamespace(id=1, seen=7.0, turn=turned), look, needs_turn=True)
    calls = follow_ups._learning.saw_near_miss.call_args_list
    return look.turns_judged, [call.args[1] for call in calls]


@pytest.mark.parametrize(
    ("letters", "is_seen"),
    [("aaaaaa", [True]), ("xaxaxa", [True]), ("gggggg", [False])]
    + [(letters, []) for letters in ("xxxxxx", "aaxxxx", "aaabbb", "aaaaap")],
)
def test_it_takes_three_proved_looks_of_one_person(letters, is_seen):
    assert [seen is not None for seen in turn(refused(letters))[1]] == is_seen


def test_what_was_seen_is_the_mean_code_and_the_lowest_score():
    _, (seen,) = turn(refused("aaaxxx"))
    assert seen.score == 0.48 and set(np.frombuffer(seen.cells, CELLS_TYPE)) == {0, 2}


@pytest.mark.parametrize(
    ("doubt", "looks_left", "judged"), [(NOT_THE_SAME, 2, 2), (SPOOF, 2, 1), (None, 0, 0)]
)
def test_a_turn_is_judged_only_with_the_looks_that_the_visit_has_left(doubt, looks_left, judged):
    assert turn(refused("aaaaaa", looks_left=looks_left), doubt) == (judged, [None])


def test_a_face_that_was_lost_before_its_turn_is_not_reported():
    assert turn(refused("aaaaaa"), followed_since=4.0) == (1, [None])


def test_with_no_turn_the_key_is_still_asked_for():
    follow_ups = refused("aaaaaa")
    follow_ups.update([1], 13.9)
    assert follow_ups.is_asking_for_turn
    follow_ups.update([1], 14.0)
    assert not follow_ups.is_asking_for_turn and turn(follow_ups) == (0, [None])


@pytest.mark.parametrize(("second_face", "doubts"), [(0, 0), (1, 1)])
def test_two_faces_that_are_both_nearly_one_member_cast_doubt(second_face, doubts):
    follow_ups = refused("aaaaaa", refused("aaaaaa"), second_face)
    assert follow_ups._learning.saw_visit.call_count == doubts
