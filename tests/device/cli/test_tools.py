"""doctor and enrol."""

import re
from unittest.mock import ANY

import cv2
import numpy as np
import pytest

from doors import frames_of
from facevote import Recognizer
from facevote_models.networks import BACKBONE
from facevote_trainer.doorstep import scene, write_clip
from facevote_trainer.photos.orl import read_orl
from support import free_port, is_private, lines, portrait, refusal, run


def test_doctor_passes_a_good_set_up_and_draws_the_eyes(model, tmp_path):
    clip, aim = write_clip(tmp_path / "clip.avi", frames_of((35, 12))), tmp_path / "aim.jpg"
    checks = {
        each["name"]: each for each in lines("doctor", model, "--source", clip, "--frame", aim)
    }
    assert " ".join(checks) == "model settings camera aim light scene speed gpio clock disk broker"
    assert "320 x 240 at 10.0 fps" in checks["camera"]["detail"] and checks["aim"]["status"] == "ok"
    drawn = cv2.imread(str(aim)).astype(int)
    assert (drawn[90:130, 125:190, 1] - drawn[90:130, 125:190, 2] > 60).sum() > 40 and is_private(
        aim
    )


def test_doctor_takes_its_model_as_an_option_too(model, recognizer, tmp_path):
    clip = write_clip(tmp_path / "clip.avi", frames_of((35, 12)))
    options = "--model", model, "--source", clip, "--frame", tmp_path / "aim.jpg"
    checks = {each["name"]: each for each in lines("doctor", *options)}
    assert checks["model"]["detail"] == f"{recognizer.id}, 4 enrolled"
    assert "name the model once" in refusal("doctor", model, *options)


def test_doctor_says_how_to_mend_each_failure(tmp_path):
    (config := tmp_path / "door.toml").write_text(
        f'[mqtt]\nhost = "127.0.0.1"\nport = {free_port()}\ndoor = "a"'
    )
    clip = write_clip(tmp_path / "clip.avi", (frame * 0 for frame in frames_of((35,))))
    checks = lines(
        "doctor",
        tmp_path / "none.onnx",
        "--config",
        config,
        "--source",
        clip,
        "--frame",
        tmp_path / "a.jpg",
        status=1,
    )
    assert [each["name"] for each in checks if each["status"] == "fail"] == [
        "model",
        "camera",
        "broker",
    ]
    assert all(each["fix"] for each in checks if each["status"] != "ok")


def test_enrol_takes_photos_that_train(tmp_path):
    random = np.random.default_rng(0)
    frames = [
        *frames_of((4,), (4, 12, 27)),
        *(scene([(read_orl(12, 1 + n // 8), 110)], random) for n in range(40)),
    ]
    clip, photos = write_clip(tmp_path / "clip.avi", frames), tmp_path / "photos"
    guidance = run("enrol", "Ada", "--into", photos, "--source", clip).stderr
    assert all(
        words in guidance for words in ("Face the camera", "One person at a time", "Turn your head")
    )
    first = set((photos / "Ada").iterdir())
    assert 5 <= len(first) <= 8 and all(map(is_private, [photos, *first]))
    run("enrol", "ada", "--into", photos, "--source", clip, "--count", 3)
    assert len(set((photos / "Ada").iterdir()) - first) == 3
    run("train", photos, "-o", tmp_path / "m.onnx", "--profile", "classic")
    assert Recognizer.load(tmp_path / "m.onnx").identify(portrait(12))[0].person == "Ada"


@pytest.mark.parametrize(
    ("name", "words"),
    [("../Ada", "cannot be a folder"), (".Ada", "cannot be a folder"), ("Ada", "none were saved")],
)
def test_enrol_refuses_and_leaves_nothing(tmp_path, name, words):
    clip = write_clip(tmp_path / "clip.avi", frames_of((10,)))
    assert words in refusal("enrol", name, "--into", tmp_path / "photos", "--source", clip)
    assert list(tmp_path.iterdir()) == [clip]


@pytest.mark.slow
def test_doctor_times_stock_where_its_network_is_at_hand(webcam_model, networks, data, tmp_path):
    def stock(folder):
        clip = sorted(data.glob("webcam/visits/p04/*"))[0]
        options = "--source", clip, "--frame", tmp_path / "a.jpg", "--models", folder
        checks = lines("doctor", webcam_model, *options, status=ANY)
        return next(each for each in checks if each["name"] == "stock")

    times = r"[\d.]+ ms from a frame to a name; OpenCV's own takes [\d.]+ ms \([\d.]+x\)"
    assert re.match(times, stock(networks)["detail"])
    assert "has no face_recognition" in stock(tmp_path)["detail"]
    (tmp_path / BACKBONE.file).write_bytes(b"half")
    assert "is damaged" in stock(tmp_path)["detail"]
