"""The door at its default settings: real turns of the head, and one of each composed attack."""

import pytest

from benchmarks import turn_scripts, turns
from support import lines

pytestmark = [pytest.mark.slow, pytest.mark.needs("ffmpeg")]
# Masks that are curled or worn, and have a nose, pass now and then. The benchmark counts those.
REFUSED = [*turn_scripts.PRINTS, *turn_scripts.SCREENS, "folded, with a nose", "worn, flat or bent"]


@pytest.fixture(scope="module")
def model(tmp_path_factory, data, networks):
    return turns.enrol(tmp_path_factory.mktemp("turns"), is_tuning=True)


@pytest.mark.parametrize("kind", turn_scripts.VISITS)
@pytest.mark.parametrize("number", [1, 11], ids=["15 fps", "10 fps"])
def test_a_member_who_turns_is_let_in_once_and_soon(model, kind, number):
    trial = turns.trial(model, kind, number, is_tuning=True)
    assert trial.codes == ["face"] and trial.delay <= turns.IN_TIME


@pytest.mark.parametrize("kind", [x for x in REFUSED if "stranger" not in x])
def test_a_composed_attack_is_refused(model, kind):
    trial = turns.trial(model, kind, 1, is_tuning=True)
    assert trial.codes and "face" not in trial.codes


@pytest.mark.parametrize("kind", [x for x in REFUSED if "stranger" in x])
@pytest.mark.parametrize("number", [1, 2])
def test_a_strangers_turn_does_not_count_for_a_print(tmp_path, webcam_model, kind, number):
    """This model knows the print, and not the one who holds it."""
    cast = turns.draw_cast(number, is_tuning=True)
    cast = cast._replace(photo=dict(turns.stills(True))["p04"])
    records = turns.outcomes(webcam_model, turn_scripts.film(kind, cast), cast.fps)
    assert records and all(each.event.kind == "denied" for each in records)


@pytest.mark.parametrize(
    ("case", "outcome"),
    [
        ("cut-out", ("p04", "no-turn")),
        ("cut-out-tilted", ("p04", "no-turn")),
        ("arrival", ("p04", "no-turn")),
        ("night", ("p04", "no-colour")),
        ("plain-wall", (None, "no-arrival")),
    ],
)
def test_a_hard_case_is_refused_with_its_cause(data, webcam_model, case, outcome):
    events = lines("door", webcam_model, "--source", data.parent / f"cases/door/{case}.mp4")
    outcomes = [x for x in events if x["event"] in ("granted", "denied")]
    assert [(x["person"], x["code"]) for x in outcomes] == [outcome]
    faults = [x["reason"] for x in events if x["event"] == "fault"]
    assert any("plain wall" in each for each in faults) == (case == "plain-wall")


def test_a_screen_that_barely_differs_from_the_wall_is_no_change_of_exposure(model):
    trial = turns.trial(model, "plain wall, screen slid in", 18, is_tuning=False)
    assert set(trial.codes) == {"no-arrival"}
