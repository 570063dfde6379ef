import re
import shutil

import cv2
import numpy as np
import pytest
from scipy.stats import binomtest, norm

from facevote_trainer.method.calibration import EXTRA_PEOPLE, Population, threshold_for
from facevote_trainer.method.metrics import Rate, admitted_at, equal_error_rate
from facevote_trainer.photos.orl import write_orl
from support import is_private, lines, portrait, refusal, run


@pytest.mark.parametrize(("count", "trials"), [(0, 30), (3, 10), (7, 7)])
def test_intervals_are_clopper_pearson(count, trials):
    rate, reference = Rate.of(count, trials), binomtest(count, trials).proportion_ci()
    assert (rate.low, rate.high) == pytest.approx((reference.low, reference.high))


def test_rates_on_scores_with_known_answers():
    impostors = norm.ppf(np.linspace(0.0005, 0.9995, 1000))
    assert equal_error_rate(impostors + 2, impostors).value == pytest.approx(
        norm.cdf(-1), abs=0.002
    )
    assert equal_error_rate(impostors + 9, impostors).value == 0
    assert admitted_at(np.array([97.5, 98, 98.5, 200]), np.arange(100), 0.01) == 0.5
    assert Rate.of(0, 0) is None


def test_the_threshold_gives_the_stated_risk_on_its_own_curve():
    scores = np.tanh(np.random.default_rng(0).normal(0.1, 0.09, (20_000, 50 + EXTRA_PEOPLE)))
    passed = scores.max(1) > threshold_for(Population("", 0.1, 0.09), 50, 0.02)
    assert passed.mean() == pytest.approx(0.02, abs=0.003)


def test_evaluate_counts_a_missing_face_as_a_miss(model, tmp_path):
    probes = write_orl(tmp_path / "probes", [12, 27], [6])
    cv2.imwrite(str(probes / "s12/blank.png"), portrait(12) * 0)
    (result,) = lines(
        "evaluate", model, probes, "--strangers", write_orl(tmp_path / "out", [28, 29], [1])
    )
    counts = {
        name: (result[name]["count"], result[name]["trials"])
        for name in ("rank1", "fnir", "fpir", "fnmr", "fmr")
    }
    assert counts == {
        "rank1": (1, 2),
        "fnir": (1, 2),
        "fpir": (0, 3),
        "fnmr": (1, 2),
        "fmr": (0, 15),
    }
    assert result["training_photos"] == 0 and any("s27" in note for note in result["notes"])


def test_evaluate_knows_training_photos_under_any_name_and_invents_no_rate(model, photos, tmp_path):
    (tmp_path / "S05").mkdir()
    shutil.copy(photos / "s05/1.png", tmp_path / "S05/renamed.png")
    text = run("evaluate", model, tmp_path).stdout
    assert "1 picture used in training" in text and "FPIR (strangers let in): not measured" in text


@pytest.mark.parametrize("people", [{12: 1}, {12: 3, 5: 3}], ids=str)
def test_reports_are_self_contained_and_keep_names_as_text(tmp_path, people):
    for person, count in people.items():
        write_orl(tmp_path / "photos", [person], range(1, count + 1))
    (tmp_path / "photos/s12").rename(tmp_path / "photos/<script>$^$")
    model, page = tmp_path / "m.onnx", tmp_path / "report.html"
    strangers = "--strangers", write_orl(tmp_path / "out", [28], [1])
    training = "train", tmp_path / "photos", "-o", model, "--profile", "classic"
    for command in (
        training,
        (*training, *strangers),
        ("evaluate", model, tmp_path / "photos", *strangers),
    ):
        run(*command, "--report", page)
        html = page.read_text()
        assert "<script>" not in html and is_private(page)
        assert set(re.findall(r'(?:src|href)="(.{5})', html)) == {"data:"}
    assert "&lt;script&gt;" in html and html.count("image/png") == 3 and "(stranger)" in html


def test_rates_by_group_from_a_sheet_as_people_save_it(model, tmp_path):
    folder = write_orl(tmp_path / "photos", (5, 12, 27), (6, 7))
    (folder / "s05/7.png").write_bytes((folder / "s27/6.png").read_bytes())
    sheet = "Our site\n\nPerson;Team;\nS05;<Night>\ns12;day\n;;\ns27;Day\nabsent;day\n"
    (groups := tmp_path / "groups.csv").write_text(sheet, "utf-8-sig")
    report = tmp_path / "report.html"
    (result,) = lines("evaluate", model, folder, "--groups", groups, "--report", report)
    night, day = result["groups"]
    assert (night["group"], night["fnir"]["count"], night["fpir"]) == ("<night>", 1, None)
    assert (day["people"], day["fnir"]["count"], day["fpir"]["trials"]) == (2, 0, 2)
    assert day["fpir"]["high"] > 0.9 and "&lt;night&gt;" in report.read_text()
    for text, words in (
        ("person,a\ns05,x\ns05,y", "twice"),
        ("person,a\nBob,x", "nobody"),
        ("a,b", "header"),
    ):
        groups.write_text(text)
        assert words in refusal("evaluate", model, folder, "--groups", groups)
