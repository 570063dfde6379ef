from dataclasses import replace as changed

import cv2
import numpy as np
import pytest
from msgspec.structs import replace

from benchmarks.covers import covered
from facevote import Recognizer
from facevote_trainer import evaluate, train
from facevote_trainer.learning.sightings import Learnt
from facevote_trainer.method.gallery import Gallery
from facevote_trainer.photos.orl import write_orl
from facevote_trainer.photos.selection import descriptors
from facevote_trainer.reporting.report import write_report
from support import portrait, run

NOTHING = np.empty((0, 49, 128))


@pytest.fixture(scope="module")
def trained(tmp_path_factory, networks):
    """More people than the shortlist holds. s05 has two photos, and the others one."""
    folder = write_orl(tmp_path_factory.mktemp("learning"), range(1, 14), [1])
    return train(write_orl(folder, [5], [2]), models=networks, cache=False)


def door(model, folder, learnt, people=None):
    ids = {name: f"id of {name}" for name in people or model.metadata.people}
    (path := folder / "door.onnx").write_bytes(model.export_for("site", ids, learnt))
    return Recognizer.load(path)


@pytest.fixture(scope="module")
def plain(trained, tmp_path_factory):
    return door(trained, tmp_path_factory.mktemp("plain"), {})


def seen(recognizer, person, photo=6):
    return recognizer.identify(portrait(person, photo))[0]


def test_a_face_has_the_backbones_own_codes(trained, plain, recognizer):
    face = seen(plain, 5)
    assert face.cells == pytest.approx(trained.gallery.space.backbone.cells(face.aligned), abs=1e-4)
    assert seen(recognizer, 5).cells is None


def test_a_learnt_template_is_the_mean_of_photos_and_sightings(trained, plain):
    cells = np.array([seen(plain, 5, photo).cells for photo in (6, 7, 8)])
    before, at = trained.gallery, trained.metadata.people.index("s05")
    after = trained.with_learnt({"s05": Learnt(cells, [])}).gallery
    both = np.concatenate([descriptors(trained.people["s05"]), cells])
    mean = Gallery.build(before.space, before.weights, "soft", both, np.zeros(5, int))
    assert after.templates[:, at] == pytest.approx(mean.templates[:, 0], abs=1)
    assert after.lengths[:, at] == pytest.approx(mean.lengths[:, 0], abs=1e-4)
    assert np.flatnonzero((after.templates != before.templates).any((0, 2, 3))).tolist() == [at]


def test_the_shortlist_finds_people_by_what_was_learnt(trained, plain, tmp_path):
    face = seen(plain, 27)
    farthest = plain.identify(portrait(27), top=13)[0].candidates[-1]
    learnt = {farthest.person: Learnt(np.array([face.cells] * 5), [])}
    found = seen(door(trained, tmp_path, learnt), 27)
    assert (face.person, found.person) == (None, farthest.person)
    assert found.candidates[0].photo in [each.name for each in trained.people[found.person]]


def test_whoever_resembles_a_learnt_template_stays_in_the_model(trained, plain, tmp_path):
    assert len(door(trained, tmp_path, {}, ["s05"]).metadata.identities) == 1
    learnt = {"s05": Learnt(np.array([seen(plain, 6, photo).cells for photo in (7, 8)]), [])}
    face = seen(door(trained, tmp_path, learnt, ["s05"]), 6)
    assert face.score > plain.metadata.calibration.threshold
    assert (face.reason, face.is_near_miss) == ("known stranger", False)


def test_a_doors_scores_set_the_threshold(trained, tmp_path):
    scores = {"s01": [0.9] * 3, "s02": [0.99] * 3, "s03": [0.7] * 3, "s04": [0.9] * 2, "gone": []}
    learnt = {name: Learnt(NOTHING, own) for name, own in scores.items()}
    recognizer = door(trained, tmp_path, learnt)
    assert recognizer.metadata.own_thresholds == pytest.approx({"s01": 0.6, "s02": 0.65})
    assert recognizer.renamed({"id of s02": "Ann"}).threshold("Ann") == 0.65
    assert "s02 (1 photo, own threshold 0.650)" in run("inspect", recognizer.path).stdout


def test_an_own_threshold_can_only_refuse_more(trained, plain, tmp_path):
    own = {"s05": 0.99}
    identities = [
        replace(each, threshold=own.get(each.name, 0.01)) for each in trained.metadata.identities
    ]
    strict = changed(trained, metadata=replace(trained.metadata, identities=identities))
    recognizer = door(strict, tmp_path, {})
    assert (seen(plain, 5).person, seen(plain, 5).is_near_miss) == ("s05", False)
    member, stranger = seen(recognizer, 5), seen(recognizer, 27)
    assert (member.reason, member.nearest, member.is_near_miss) == ("below threshold", "s05", True)
    assert (stranger.reason, stranger.is_near_miss) == ("below threshold", False)
    assert not recognizer.verify(portrait(5), "s05")
    rates = evaluate(recognizer, write_orl(tmp_path / "new", (5, 6), [6]), jobs=1).rates
    assert [rates[name].value for name in ("fnir", "fnmr", "fmr")] == [0.5, 0.5, 0]
    assert strict.evaluation().rates["fnir"].value == 1
    write_report(strict.evaluation(), tmp_path / "report.html")
    assert "no plot shows: s05 (0.990)." in (tmp_path / "report.html").read_text()


def test_only_sunglasses_cover_the_eyes(plain):
    pixels, random = cv2.cvtColor(portrait(6), cv2.COLOR_GRAY2BGR), np.random.default_rng(0)
    landmarks = plain.finder.find(pixels)[0].landmarks  # s06 wears clear glasses
    pictures = [pixels, *(covered(pixels, landmarks, x, random) for x in ("mask", "sunglasses"))]
    assert [plain.identify(each)[0].has_covered_eyes for each in pictures] == [False, False, True]
