import json

import cv2
import numpy as np
import pytest
import scipy.io
from scipy.linalg import eigh, subspace_angles
from scipy.stats import ttest_1samp
from sklearn.decomposition import PCA
from sklearn.metrics.pairwise import additive_chi2_kernel
from sklearn.model_selection import LeaveOneOut, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from facevote_trainer.photos.orl import write_orl
from facevote_trainer.study import baselines
from facevote_trainer.study.command import EXPERIMENTS
from facevote_trainer.study.datasets import load_faces
from facevote_trainer.study.finder import WINDOW, EigenfaceFinder, _marked
from facevote_trainer.study.protocol import paired
from support import lines, portrait, refusal, run


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_orl(tmp_path_factory.mktemp("study") / "orl", range(1, 7), range(1, 7))


@pytest.fixture(scope="module")
def faces(folder):
    return load_faces(folder, 32)


def test_a_mat_file_in_either_orientation_equals_the_folder(folder, faces, tmp_path):
    columns = faces.pixels.mT.reshape(len(faces.labels), -1)
    options = "--train", 2, "--grid", 4, "--splits", 3, "--size", 32
    (expected,) = lines("study", folder, *options)
    assert expected["accuracy"] > 0.7 and (expected["method"], expected["weights"]) == (
        "srda",
        "exponential",
    )
    for features in (columns, columns.T):
        scipy.io.savemat(
            path := tmp_path / "orl.mat", {"fea": features, "gnd": 10 + faces.labels[:, None]}
        )
        assert (load_faces(path, 32).pixels == faces.pixels).all()
        assert lines("study", path, *options, "--jobs", 1) == [expected]


def test_bad_data_is_named(folder, tmp_path):
    path = tmp_path / "bad.mat"
    for arrays, words in (
        ({"x": 1}, "fea and gnd"),
        ({"fea": np.ones((4, 6)), "gnd": [1, 2, 3, 4]}, "not square"),
    ):
        scipy.io.savemat(path, arrays)
        assert words in refusal("study", path)
    path.write_text("hello")
    assert "not a readable .mat" in refusal("study", path)
    assert '"s01" in orl has only 6 pictures; --train must be less' in refusal(
        "study", folder, "--train", 6
    )


def test_splits_are_seeded_and_balanced(faces):
    assert (faces.split(2, 0, 0) == faces.split(2, 0, 0)).all()
    assert (faces.split(2, 0, 0) != faces.split(2, 0, 1)).any()
    assert set(np.bincount(faces.labels[faces.split(2, 0, 0)])) == {2}


@pytest.mark.parametrize("experiment", EXPERIMENTS)
def test_each_experiment_writes_a_table_json_and_plots(folder, tmp_path, experiment):
    cv2.imwrite(str(tmp_path / "a.png"), portrait(5))
    (tmp_path / "eyes.csv").write_text(
        "image,left_x,left_y,right_x,right_y\na.png,116,134,186,134\n"
    )
    options = "--train", 3, "--splits", 2, "--grid", 3, "--size", 24, "--photos", tmp_path
    table = run(
        "study", folder, "--experiment", experiment, *options, "-o", tmp_path / "out"
    ).stdout
    rows = [
        json.loads(line) for line in (tmp_path / f"out/{experiment}.jsonl").read_text().splitlines()
    ]
    assert len(table.splitlines()) == len(rows) + 1
    assert experiment == "finder" or list((tmp_path / "out").glob("*.png"))
    assert experiment in ("maps", "pictures") or max(row["accuracy"] for row in rows) > 0.7


def test_leave_one_out_against_scikit_learn(folder, faces):
    rows = lines("study", folder, "--experiment", "leave-one-out", "--size", 32)
    for row in rows[1:4]:
        reference = make_pipeline(
            PCA(row["dimensions"], svd_solver="full"), KNeighborsClassifier(1)
        )
        scores = cross_val_score(
            reference, faces.pixels.reshape(36, -1), faces.labels, cv=LeaveOneOut()
        )
        assert row["accuracy"] == pytest.approx(scores.mean(), abs=1e-4)


def test_lbp_against_a_loop_and_scikit_learn(faces):
    histograms, padded = (
        baselines.lbp_histograms(faces.pixels, 2),
        np.pad(faces.pixels[0], 1, "edge"),
    )
    ring = [(-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1)]
    patterns = []
    for y, x in np.ndindex(16, 16):
        bits = tuple(padded[1 + y + dy, 1 + x + dx] > padded[1 + y, 1 + x] for dy, dx in ring)
        patterns.append(bits if (np.roll(bits, 1) != bits).sum() <= 2 else None)
    first_region = histograms[0, :59]
    assert sorted(first_region[first_region > 0]) == sorted(map(patterns.count, set(patterns)))
    reference = -additive_chi2_kernel(histograms[:5].astype(float), histograms[5:].astype(float))
    assert baselines.chi_squared(histograms[:5], histograms[5:]) == pytest.approx(
        reference, abs=0.05
    )


def test_volterra_kernels_against_the_pairwise_eigenproblem(faces):
    terms = np.random.default_rng(0).random((1, 36, 20, 54))
    scatter = {True: 0, False: 0}
    for a, b in zip(*np.triu_indices(36, 1)):
        gap = terms[0, a] - terms[0, b]
        scatter[bool(faces.labels[a] == faces.labels[b])] += gap.T @ gap
    reference = eigh(scatter[False], scatter[True])[1][:, -baselines.KERNELS :]
    assert (
        subspace_angles(baselines.volterra_kernels(terms, faces.labels)[0], reference).max() < 1e-2
    )


def test_the_sliding_window_equals_a_reconstruction_error(faces):
    finder, picture = EigenfaceFinder(faces.pixels), portrait(5)[::4, ::4]
    window = picture[9 : 9 + WINDOW, 20 : 20 + WINDOW].ravel().astype(float)
    centred = (window - window.mean()) / np.linalg.norm(window - window.mean()) - finder.space.mean
    residual = centred - finder.space.axes @ (finder.space.axes.T @ centred)
    assert finder.distances(picture)[9, 20] == pytest.approx(residual @ residual, abs=1e-3)


def test_eyes_as_programs_and_spreadsheets_write_them(tmp_path):
    cv2.imwrite(str(tmp_path / "a.png"), portrait(5))
    text = "Eyes\nLeft_X;left_y;right_x;right_y;image\n1.165e+02;134,5;186;134;a.png\n"
    (tmp_path / "eyes.csv").write_text(text)
    ((_, eyes),) = _marked(tmp_path)
    assert eyes.tolist() == [[116.5, 134.5], [186, 134]]


def test_paired_intervals_against_scipy():
    differences = np.random.default_rng(0).normal(0.02, 0.05, 30)
    assert paired(differences)[1:] == pytest.approx(
        ttest_1samp(differences, 0).confidence_interval(), abs=1e-4
    )


@pytest.mark.parametrize(("name", "train", "least"), [("Yale", 2, 0.865), ("ORL", 2, 0.88)])
def test_srda_on_the_papers_data(data, name, train, least):
    (row,) = lines("study", data / f"study/{name}_64x64.mat", "--train", train, "--splits", 10)
    assert row["accuracy"] >= least


def test_weights_beat_equal_votes_in_side_light(data, tmp_path):
    faces = load_faces(data / "study/YaleB_32x32.mat", 32)
    kept = (faces.labels >= 19) & (np.arange(len(faces.labels)) % 3 == 0)
    arrays = {"fea": faces.pixels[kept].mT.reshape(-1, 1024), "gnd": faces.labels[kept]}
    scipy.io.savemat(path := tmp_path / "light.mat", arrays)
    options = "--experiment", "weightings", "--train", 2, "--grid", 8, "--size", 32, "--splits", 8
    rows = {(x["weights"], x["chosen_on"]): x for x in lines("study", path, *options)}
    assert rows["exponential", "folds"]["gain"][1] > 0.005
