"""Each nonlinear method, on data with a known answer."""

import numpy as np
import pytest
import scipy.io
from scipy.spatial.distance import cdist
from scipy.stats import spearmanr
from sklearn.datasets import make_circles, make_swiss_roll
from sklearn.linear_model import LinearRegression

from facevote_trainer.method.regions import cut
from facevote_trainer.photos.orl import read_orl, write_orl
from facevote_trainer.study import nonlinear
from facevote_trainer.study.learners import MANIFOLDS, Fisher, choose_and_fit
from support import lines, refusal

METHODS = [
    "kernel-eigenfaces",
    "kernel-fisherfaces",
    "lle",
    "isomap",
    "charting",
    "svm",
    "neural-network",
]
pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_orl(tmp_path_factory.mktemp("study") / "orl", range(1, 7), range(1, 7))


@pytest.mark.parametrize("method", MANIFOLDS)
def test_a_swiss_roll_is_unrolled_also_for_new_points(method):
    points, along = make_swiss_roll(1300, random_state=0)
    flat = MANIFOLDS[method](2, 10).fit(points[:1000]).transform(points[1000:])
    assert abs(spearmanr(flat[:, 0], along[1000:]).statistic) > 0.98
    assert LinearRegression().fit(points, along).score(points, along) < 0.2  # no flat view does it


def test_charting_gives_a_plane_back_but_for_an_affine_map():
    random = np.random.default_rng(0)
    plane = random.random((400, 2))
    points = plane @ random.normal(size=(2, 9))
    flat = MANIFOLDS["charting"](2, 10).fit(points[:300]).transform(points[300:])
    assert LinearRegression().fit(flat, plane[300:]).score(flat, plane[300:]) > 0.995


@pytest.mark.parametrize("method", METHODS)
def test_each_tells_two_rings_apart(method):
    points, labels = make_circles(300, noise=0.04, factor=0.4, random_state=0)
    order = labels[:200].argsort()
    _, classifier = choose_and_fit(method, points[order], labels[order])
    assert classifier.score(points[200:], labels[200:]) > 0.9
    line = Fisher().fit(points[order], labels[order]).transform(points[200:])
    assert abs(np.corrcoef(line[:, 0], labels[200:])[0, 1]) < 0.3  # no line does it


def test_points_keep_their_distances_and_owe_nothing_to_other_probes():
    faces = np.array([read_orl(1 + n // 4, 1 + n % 4)[:92] for n in range(20)])
    points, probes = nonlinear.as_points(faces[:12], faces[12:])
    pixels = cut(faces, 1, "centred")[0]
    ratios = cdist(probes, points) / cdist(pixels[12:], pixels[:12])
    assert ratios == pytest.approx(ratios[0, 0], rel=1e-4)
    alone = nonlinear.as_points(faces[:12], faces[12:14])
    assert (alone[0] == points).all() and alone[1] == pytest.approx(probes[:2], abs=1e-5)


@pytest.mark.parametrize("train", [1, 2, 4])
def test_the_rows_stand_beside_the_others_on_the_same_splits(folder, train):
    options = "--train", train, "--splits", 2, "--size", 24, "--grid", 4
    *rows, regional = lines("study", folder, "--experiment", "nonlinear", *options)
    assert [row["method"] for row in rows] == [
        "eigenfaces",
        "fisherfaces",
        "srda",
        "slpp",
        *METHODS,
    ]
    assert all(0.1 * train < row["accuracy"] <= 1 for row in rows)
    assert [regional] == lines("study", folder, *options)


def test_what_it_cannot_do_is_said(folder, tmp_path, monkeypatch):
    few = write_orl(tmp_path, (1, 2), (1, 2, 3))
    assert "too few pictures" in refusal("study", few, "--experiment", "nonlinear", "--train", 2)
    monkeypatch.setattr(nonlinear, "find_spec", lambda _: None)
    assert "pip install '.[study]'" in refusal("study", folder, "--experiment", "nonlinear")


def test_blank_pictures_are_refused(tmp_path):
    arrays = {"fea": np.zeros((12, 256)), "gnd": np.arange(12) // 4}
    scipy.io.savemat(path := tmp_path / "blank.mat", arrays)
    options = "--experiment", "nonlinear", "--train", 3, "--splits", 1, "--size", 16
    assert "are they blank?" in refusal("study", path, *options)
