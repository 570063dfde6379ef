"""Blurred, drawn, covered and mixed-up faces, and files as people bring them."""

import shutil

import cv2
import numpy as np
import pytest

from benchmarks import ruins
from benchmarks.covers import covered
from facevote import Recognizer, explain
from facevote.faces.locating import locate
from facevote.media.pictures import encode
from facevote.media.videos import read_frames
from facevote_trainer import train
from facevote_trainer.doorstep import write_clip
from support import group, lines, portrait, refusal, run


@pytest.fixture(scope="module")
def cases(data):
    return data.parent / "cases"


@pytest.fixture(scope="module")
def deep(photos, networks, tmp_path_factory):
    path = tmp_path_factory.mktemp("deep") / "model.onnx"
    train(photos, models=networks, cache=False).save(path)
    return Recognizer.load(path)


def test_blurred_photos_enrol_nobody_and_blurred_strangers_are_told_why(cases, networks, tmp_path):
    model = tmp_path / "model.onnx"
    (report,) = lines("train", cases / "blurred/photos", "-o", model, "--models", networks)
    assert report["people"] == ["Ada", "Bo"]
    assert [each["reason"][:14] for each in report["left_out"]] == ["unrecognisable"] * 5
    faces = [
        x for line in lines("identify", model, cases / "blurred/strangers") for x in line["faces"]
    ]
    assert len(faces) >= 60 and {face["reason"] for face in faces} == {"unrecognisable"}


def test_a_slightly_soft_face_enrols_and_is_named(cases, networks, tmp_path):
    (own := tmp_path / "photos/Ada").mkdir(parents=True)
    clip = shutil.copyfile(cases / "files/soft-face.mkv", own / "clip.mkv")
    train(own.parent, models=networks, cache=False).save(model := tmp_path / "model.onnx")
    names = [line["faces"][0]["person"] for line in lines("identify", model, clip)]
    assert names.count("Ada") >= 0.9 * len(names) > 0


def test_real_masks_are_unrecognisable_no_more_often_than_in_the_first_console(data, deep):
    tuning_people = sorted(data.glob("masks/probe/*"))[::2]
    reasons = [deep.identify(x)[0].reason for person in tuning_people for x in person.iterdir()]
    assert len(reasons) == 54 and reasons.count("unrecognisable") <= 1


def test_drawings_are_unrecognisable(deep):
    random = np.random.default_rng(1)
    drawings = (
        np.pad(ruins.drawn(None, random), ((40, 40), (40, 40), (0, 0)), "edge") for _ in range(40)
    )
    reasons = [face.reason for each in drawings for face in deep.identify(each)]
    assert len(reasons) > 10 and reasons.count("unrecognisable") >= 0.9 * len(reasons)


@pytest.mark.parametrize("profile", ["deep", "classic"])
def test_a_folder_with_two_peoples_clips_enrols_neither(cases, networks, profile):
    model = train(cases / "two-in-one", profile, models=networks, cache=False)
    assert model.metadata.people == ["Bo"]
    (finding,) = model.findings
    assert "[Ada/a.mp4" in finding.message and "[Ada/b.mp4" in finding.message


@pytest.mark.parametrize("has_model", [False, True])
@pytest.mark.parametrize("turns", ["ab", "aba", "a", "b"])
def test_enrol_saves_nothing_of_two_people_in_turn(cases, deep, tmp_path, turns, has_model):
    clips = (read_frames(cases / f"two-in-one/Ada/{each}.mp4") for each in turns)
    clip = write_clip(tmp_path / "clip.avi", [frame.pixels for each in clips for frame in each])
    model = ("--model", deep.path) if has_model else ()
    command = "enrol", "Ada", "--into", tmp_path / "photos", "--source", clip, *model
    if len(turns) == 1:
        run(*command)
        assert len(list(tmp_path.glob("photos/Ada/*.jpg"))) >= 3
    else:
        assert "more than one person" in refusal(*command)
        assert list(tmp_path.iterdir()) == [clip]


def test_one_person_on_several_days_is_one_person(data, networks):
    model = train(data / "webcam/visits", models=networks, cache=False)
    assert model.metadata.people == ["p01", "p04", "p06"] and not model.findings


@pytest.mark.parametrize(("cover", "hidden", "shown"), [("mask", 5, 2), ("sunglasses", 3, 6)])
def test_covered_regions_are_set_aside(deep, cover, hidden, shown):
    pixels = cv2.cvtColor(portrait(12), cv2.COLOR_GRAY2BGR)
    landmarks = deep.finder.find(pixels)[0].landmarks
    bare, face = (
        deep.identify(x)[0]
        for x in (pixels, covered(pixels, landmarks, cover, np.random.default_rng(0)))
    )
    assert bare.region_weights == pytest.approx(deep.metadata.weights, rel=0.25)
    kept = np.divide(face.region_weights, bare.region_weights)[:49].reshape(7, 7)[:, 2:5].mean(1)
    assert kept[hidden] < 0.5 and kept[shown] > 1 and face.nearest == "s12"
    crosses = [(np.asarray(explain(deep, x)) == (231, 76, 60)).all(2).any() for x in (bare, face)]
    assert crosses == [False, True]


@pytest.mark.parametrize("profile", ["deep", "classic"])
@pytest.mark.parametrize("name", ["no-end-marker.jpg", "on-its-side.jpg", "small-in-4k.jpg"])
def test_an_ordinary_photo_enrols_and_is_named(data, cases, networks, tmp_path, profile, name):
    (own := tmp_path / "photos/s01").mkdir(parents=True)
    for path in (*(data / "caltech/enrol/s01").iterdir(), photo := cases / "files" / name):
        shutil.copyfile(path, own / path.name)
    assert not [
        x for x in train(own.parent, profile, models=networks).left_out if "dupl" not in x.reason
    ]
    (own / name).unlink()
    train(own.parent, profile, models=networks).save(model := tmp_path / "model.onnx")
    recognizer = Recognizer.load(model)
    assert recognizer.identify(photo)[0].person == "s01" and recognizer.verify(photo, "s01")


@pytest.mark.parametrize(("name", "count"), [("trimmed.mp4", 45), ("longer-sound.webm", 20)])
def test_an_ordinary_video_is_whole_until_it_loses_bytes(cases, model, tmp_path, name, count):
    results = lines("identify", model, cases / "files" / name)
    assert [each["frame"] for each in results] == list(range(count))
    data = (cases / "files" / name).read_bytes()
    for spoilt in (data[: len(data) // 8], data[: len(data) // 8].ljust(len(data), b"\0")):
        (clip := tmp_path / name).write_bytes(spoilt)
        assert "video" in lines("identify", model, clip, status=1)[-1]["error"]


def test_a_strobing_camera_enrols(cases, tmp_path):
    source = "--source", cases / "files/strobe.mp4"
    run("enrol", "Ada", "--into", tmp_path / "photos", *source)
    assert len(list(tmp_path.glob("photos/Ada/*.jpg"))) >= 3


def test_a_face_that_is_half_found_on_its_side_is_turned(data, networks, tmp_path):
    train(data / "caltech/enrol", models=networks).save(model := tmp_path / "model.onnx")
    recognizer, photos = Recognizer.load(model), data.glob("caltech/enrol/s06/*")
    turned = [np.rot90(cv2.imread(str(path)), quarters) for path in photos for quarters in (1, 3)]
    assert {recognizer.identify(pixels)[0].person for pixels in turned} == {"s06"}


@pytest.mark.parametrize(("zoom", "scale"), [(6, 4), (1.3, 2), (0.6, 1)])
def test_a_phone_photo_is_read_as_finely_as_its_smallest_face_needs(deep, zoom, scale):
    face = cv2.resize(portrait(12), None, fx=zoom, fy=zoom)
    canvas = np.zeros((3024, 4032), np.uint8)
    canvas[: len(face), : face.shape[1]] = face
    assert locate(deep.finder, encode(canvas))[0].scale == scale
    assert deep.identify(encode(canvas))[0].person == "s12"


@pytest.mark.parametrize("quarters", [1, 2, 3])
def test_a_group_on_its_side_keeps_everyone(deep, quarters):
    upright = np.vstack([group((5, 6), (6, 6), (27, 6)), group((12, 6), (13, 6), (30, 6))])
    turned = np.rot90(cv2.resize(upright, None, fx=3, fy=3), quarters)
    names = [face.person or "" for face in deep.identify(turned)]
    assert sorted(names) == ["", "", "s05", "s06", "s12", "s13"]
