"""Which sightings are confirmed and used, for any order of days and faces."""

from datetime import date

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from facevote_trainer import Recipe
from facevote_trainer.learning.sightings import Seen, confirmed, to_use
from facevote_trainer.profiles import statistics
from facevote_trainer.profiles.deep import Deep

days = st.integers(1, 8)


@pytest.fixture(scope="module")
def profile(networks):
    return Deep(Recipe(), networks)


def seen(number, day, face=0):
    """Made-up faces are unlike one another, and each is a little different at every visit."""
    mean = statistics.aggregate("cell_means")
    own, noise = (np.random.default_rng(x).normal(size=mean.shape) for x in (face, 100 + number))
    return Seen(str(number), date(2027, 1, day), mean + own + 0.1 * noise)


@given(st.lists(days, max_size=20).map(sorted))
def test_five_sightings_are_used_from_as_many_recent_days_as_there_are(visited):
    learnt = [Seen(str(n), date(2027, 1, day), np.empty(0)) for n, day in enumerate(visited)]
    used = to_use(learnt)
    assert len({each.id for each in used}) == len(used) == min(5, len(learnt))
    assert {each.day.day for each in used} == set(sorted(set(visited))[-5:])
    assert not learnt or used[-1] is learnt[-1]


@settings(max_examples=25)
@given(st.lists(st.tuples(days, st.integers(0, 1)), max_size=9))
def test_a_face_is_confirmed_by_three_days_of_its_own(profile, visits):
    vouched = [seen(number, day, face) for number, (day, face) in enumerate(visits)]
    days_of = [{day for day, face in visits if face == each} for each in (0, 1)]
    expected = [str(n) for n, (_, face) in enumerate(visits) if len(days_of[face]) >= 3]
    assert [each.id for each in confirmed(profile, vouched)] == expected
