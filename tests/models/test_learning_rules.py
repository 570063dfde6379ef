"""The rules by which a door learns hold for any scores."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from facevote_models.learning import own_threshold, standing, usual_score

scores = st.floats(-1, 1)
histories = st.lists(scores, max_size=15)
kinds = st.sampled_from(["grant", "key", "offer"])
site_thresholds = st.floats(0.3, 0.9)


@given(kinds, scores, scores, histories)
def test_only_a_grant_that_is_sure_of_the_anchor_is_learnt_at_once(kind, score, anchor, earlier):
    is_learnt = standing(kind, score, anchor, earlier) == "learnt"
    assert is_learnt == (kind == "grant" and anchor >= 0.60)


@given(kinds, scores, st.floats(-1, 0.40, exclude_max=True) | st.just(math.nan), histories)
def test_a_face_unlike_the_photos_is_refused_whatever_was_learnt(kind, score, anchor, earlier):
    assert standing(kind, score, anchor, earlier) == "refused"


@given(kinds, scores, scores, histories, st.floats(0, 1))
def test_lower_scores_never_undo_a_refusal(kind, score, anchor, earlier, less):
    judged = [standing(kind, score - by, anchor - by, earlier) for by in (0, less)]
    assert judged[1] in (judged[0], "refused")


@pytest.mark.parametrize("kind", ["key", "offer"])
@pytest.mark.parametrize(
    ("score", "earlier", "expected"),
    [
        (0.54, [0.85] * 3, "refused"),
        (0.56, [0.85] * 3, "pending"),
        (0.41, [0.85] * 2, "pending"),
        (math.nan, [0.85] * 3, "refused"),
    ],
)
def test_a_near_miss_far_below_someones_usual_is_refused(kind, score, earlier, expected):
    assert standing(kind, score, 0.5, earlier) == expected


@given(histories, site_thresholds)
def test_an_own_threshold_only_raises_the_sites_and_admits_the_usual_visit(earlier, site):
    own = own_threshold(earlier, site)
    assert own is None or (len(earlier) >= 3 and site < own <= 0.65 and own < usual_score(earlier))


@given(histories, st.lists(scores, min_size=10, max_size=10), site_thresholds)
def test_only_the_last_ten_scores_count(older, latest, site):
    assert own_threshold(older + latest, site) == own_threshold(latest, site)


@given(scores, st.integers(0, 2))
def test_one_odd_visit_does_not_move_a_threshold(odd, place):
    earlier = [0.9, 0.9]
    earlier.insert(place, odd)
    assert own_threshold(earlier, 0.55) == pytest.approx(0.60)
