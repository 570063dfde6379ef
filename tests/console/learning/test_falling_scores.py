"""The warning that someone has outgrown their photos."""

import numpy as np
import pytest

from consoles import ADA, photo, words_on
from facevote_console.learning import scores
from facevote_console.learning.falling import keeps_falling
from facevote_console.learning.limits import DAY
from in_process_door import InProcessDoor

WARNING = "less and less like their photos"


def daily(values):
    return [(day * DAY, score) for day, score in enumerate(values)]


@pytest.mark.parametrize(
    ("visits", "is_falling"),
    [
        (daily(np.linspace(0.85, 0.65, 12)), True),
        (daily([0.85] * 30), False),
        (daily(np.linspace(0.65, 0.85, 30)), False),
        (daily(np.linspace(0.85, 0.80, 30)), False),
        (daily(np.linspace(0.85, 0.60, 11)), False),
        (daily([*np.linspace(0.86, 0.84, 11), 0.4]), False),
        (daily(np.linspace(0.86, 0.84, 20)) + [(20 * DAY + x, 0.4) for x in range(50)], False),
        ([], False),
    ],
    ids=["falls", "level", "rises", "slight", "few days", "a bad day", "a busy bad day", "none"],
)
def test_only_a_lasting_fall_counts(visits, is_falling):
    assert keeps_falling(visits) == is_falling


def test_noise_neither_sets_it_off_nor_hides_a_fall():
    noise = np.random.default_rng(0).normal(0, 0.05, (300, 30))
    assert sum(keeps_falling(daily(0.8 + each)) for each in noise) == 0
    assert sum(keeps_falling(daily(np.linspace(0.85, 0.6, 30) + each)) for each in noise) > 270


@pytest.fixture
def visit(local, tmp_path):
    door = InProcessDoor(local, tmp_path / "front")

    def visited(person, anchor_score, **later):
        local.time.advance(**later)
        stamp = local.clock.stamp()
        judged = {"id": f"{person}{stamp}", "person": person, "door": door.id, "key": None}
        judged |= {"stamp": stamp, "score": 0.85, "anchor_score": anchor_score}
        with local.site.db.write():
            scores.note(local.site, judged, is_learnable=True)

    return visited


def test_a_slow_fall_shows_through_many_visits_until_there_is_a_new_photo(local, visit):
    ada = local.add("Ada", ADA, photos=[1])
    for score in np.linspace(0.85, 0.62, 150):
        visit(ada, float(score), days=2)
    owner = local.owner()
    assert f"Ada looks {WARNING}. Add new photos" in words_on(owner.page("/"))
    assert WARNING in owner.page(f"/people/{ada}")
    assert local.get(f"people/{ada}/recognition")[0]["is_falling"]

    local.time.advance(seconds=1)
    local.upload(ada, photo(ADA, 2))
    assert WARNING not in owner.page("/")
    visit(ada, 0.62, days=1)
    assert WARNING not in owner.page(f"/people/{ada}")


def test_many_people_share_one_warning_that_leads_to_them_all(local, visit):
    children = [local.add(f"Child {number}") for number in range(6)]
    local.add("Teacher")
    for score in np.linspace(0.85, 0.62, 12):
        local.time.advance(days=1)
        for child in children:
            visit(child, float(score))
    owner = local.owner()
    assert f"Child 4 and 1 more look {WARNING}" in owner.page("/")
    listed = owner.page("/people?only=falling")
    assert "Child 5" in listed and "Teacher" not in listed
