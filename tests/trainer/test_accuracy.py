"""The promised accuracy, on research data. benchmarks.accuracy has the full tables."""

import numpy as np
import pytest

from benchmarks import accuracy
from facevote_trainer import Recipe
from facevote_trainer.profiles.classic import Classic
from support import lines, run

pytestmark = pytest.mark.usefixtures("data", "networks")


def test_classic_eyes_on_imm():
    assert np.mean(np.array(list(accuracy.eye_errors(Classic(Recipe()).finder))) <= 0.1) >= 0.95


@pytest.mark.slow
@pytest.mark.parametrize("size", [1, 3, 7])
@pytest.mark.parametrize(
    ("profile", "admitted", "let_in"), [("deep", 0.97, 0), ("classic", 0.6, 0.04)]
)
def test_caltech_households(data, size, profile, admitted, let_in):
    people = sorted(path.name for path in (data / "caltech/enrol").iterdir())[:size]
    paths, truths = accuracy.probes("caltech", people)
    result = accuracy.summary(
        accuracy.ours(accuracy.trained(accuracy.household(people), profile), paths), truths
    )
    assert result["admitted"] >= admitted * result["enrolled"]
    assert result["let_in"] <= let_in * result["strangers"]
    assert result["rank1"] >= 0.95 and result["at_1%"] >= 0.85


@pytest.mark.parametrize(
    ("recipe", "admitted"),
    # One region cannot reach the default risk, so it must refuse nearly everyone.
    [(Recipe(grid=1), 0), (Recipe("fisherfaces"), 0.6), (Recipe("slpp"), 0.6)],
)
@pytest.mark.slow
def test_other_classic_recipes_are_calibrated_too(data, recipe, admitted):
    recognizer = accuracy.trained(data / "caltech/enrol", "classic", recipe=recipe)
    paths, truths = accuracy.probes("caltech", recognizer.people)
    result = accuracy.summary(accuracy.ours(recognizer, paths), truths)
    assert (
        result["let_in"] <= 0.04 * result["strangers"]
        and result["admitted"] >= admitted * result["enrolled"]
    )


@pytest.mark.slow
def test_lfw(data, networks, tmp_path):
    run("train", data / "lfw/enrol", "-o", model := tmp_path / "m.onnx", "--models", networks)
    (result,) = lines("evaluate", model, data / "lfw/probe", "--strangers", data / "lfw/strangers")
    assert result["fnir"]["value"] <= 0.04 and result["fpir"]["value"] <= 0.002


def test_no_frame_of_a_webcam_stranger_passes(data, webcam_model):
    faces = [
        face
        for line in lines("identify", webcam_model, data / "webcam/strangers")
        for face in line["faces"]
    ]
    assert len(faces) >= 150 and {face["person"] for face in faces} == {None}
