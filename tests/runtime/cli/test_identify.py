import os
import subprocess
import sys
import time

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from doors import frames_of
from facevote import Recognizer
from facevote.acceptance import judge
from facevote.faces.alignment import similarity, transform, warp
from facevote_trainer.doorstep import write_clip
from support import group, is_private, lines, portrait, run


@pytest.fixture
def picture(tmp_path):
    cv2.imwrite(str(path := tmp_path / "two.png"), group((12, 6), (27, 6)))
    return path


def test_a_member_is_named_and_a_stranger_is_null(model, picture):
    (line,) = lines("identify", model, picture, "--top", "3")
    member, stranger = sorted(line["faces"], key=lambda face: face["box"][0])
    assert (line["source"], line["error"]) == (str(picture), None)
    assert (member["person"], stranger["person"]) == ("s12", None)
    scores = [each["score"] for each in stranger["candidates"]]
    assert scores == sorted(scores, reverse=True) and len(scores) == 3
    assert (stranger["nearest"], stranger["score"]) == (
        stranger["candidates"][0]["person"],
        scores[0],
    )
    (left, right), (x, _, width, _) = member["eyes"], member["box"]
    assert x < left[0] < right[0] < x + width
    assert member["candidates"][0]["photo"].startswith("s12/")


def test_faces_come_largest_first(recognizer):
    small = np.pad(group((5, 6)), ((60, 72), (0, 0)), constant_values=70)
    assert [face.person for face in recognizer.identify(np.hstack([small, portrait(12)]))] == [
        "s12",
        "s05",
    ]


def test_explain_draws_each_face_and_overwrites_nothing(model, picture, tmp_path):
    run("identify", model, picture, picture, "--explain", tmp_path / "why")
    drawings = sorted((tmp_path / "why").iterdir())
    assert [path.name[-9:] for path in drawings] == [f"two-{n}.png" for n in (1, 2, 3, 4)]
    assert all(map(is_private, drawings))
    assert (np.asarray(Image.open(drawings[0])) == (46, 204, 113)).all(2).sum() > 1000


def test_a_video_gives_a_line_for_each_frame(model, tmp_path):
    clip = write_clip(tmp_path / "clip.avi", frames_of((2, 12), (1,))).rename(
        tmp_path / "no extension"
    )
    results = lines("identify", model, clip)
    seen = [
        (line["frame"], line["time"], [face["person"] for face in line["faces"]])
        for line in results
    ]
    assert seen == [(0, 0.0, ["s12"]), (1, 0.1, ["s12"]), (2, 0.2, [])]


@pytest.mark.parametrize("share", [0.001, 0.3])
def test_a_truncated_video_ends_in_an_error(model, tmp_path, share):
    clip = write_clip(tmp_path / "clip.avi", frames_of((40,)))
    os.truncate(clip, int(clip.stat().st_size * share))
    assert "video" in lines("identify", model, clip, status=1)[-1]["error"]


@pytest.mark.needs("ffmpeg")
def test_a_phone_video_is_turned_upright(model, tmp_path):
    clip = write_clip(tmp_path / "clip.avi", frames_of((3, 12)))
    sideways = [
        "ffmpeg",
        "-v",
        "error",
        "-i",
        clip,
        "-vf",
        "transpose=1",
        "-crf",
        "10",
        tmp_path / "a.mp4",
    ]
    tagged = [
        "ffmpeg",
        "-v",
        "error",
        "-i",
        tmp_path / "a.mp4",
        "-c",
        "copy",
        "-metadata:s:v",
        "rotate=90",
        tmp_path / "b.MOV",
    ]
    for command in (sideways, tagged):
        subprocess.run(command, check=True)
    assert [
        line["faces"][0]["person"] for line in lines("identify", model, tmp_path / "b.MOV")
    ] == ["s12"] * 3


def test_the_runtime_imports_no_extra_and_turns_telemetry_off(model, picture):
    script = """
import os, sys
class Spy:
    def find_spec(self, name, *_):
        assert name != "onnxruntime" or os.environ["ORT_DISABLE_TELEMETRY"] == "1"
        assert name not in ("scipy", "onnx", "matplotlib", "facevote_trainer", "facevote_device")
sys.meta_path.insert(0, Spy())
import facevote.__main__
"""
    environment = os.environ | {"ORT_DISABLE_TELEMETRY": "0"}
    command = [sys.executable, "-c", script, "identify", model, picture]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "") and "s12" in done.stdout


def test_idle_threads_do_not_spin(model):
    recognizer, resting = Recognizer.load(model, threads=2), 0
    for _ in range(10):
        recognizer.identify(portrait(12))
        began = time.process_time()
        time.sleep(0.05)
        resting += time.process_time() - began
    assert resting < 0.1


@pytest.mark.parametrize(
    ("scores", "row", "reason"),
    [
        ([0.95, 0.2], 0, "match"),
        ([0.95], 0, "match"),
        ([0.3, 0.2], 0, "below threshold"),
        ([0.95, 0.949], 0, "near tie"),
        ([0.9, 0.2, 0.95], 0, "near tie"),
        ([0.99, 0.9], 1, "known stranger"),
        ([np.nan, 0.2], 0, "below threshold"),
        ([0.95, np.nan], 0, "near tie"),
    ],
)
def test_decisions(recognizer, scores, row, reason):
    assert judge(scores, row, recognizer.metadata.calibration) == reason


@given(st.floats(0.15, 3), st.floats(-0.6, 0.6), st.floats(-20, 20))
def test_warp_puts_a_point_where_its_matrix_says(zoom, turn, shift):
    picture = np.zeros((500, 500), np.uint8)
    cv2.circle(picture, (250, 240), max(3, round(4 / zoom)), 255, cv2.FILLED)
    points, arm = (
        np.array([[250.0, 240], [350, 240]]),
        100 * zoom * np.array([np.cos(turn), np.sin(turn)]),
    )
    target = np.array([[40 + shift, 40], np.add((40 + shift, 40), arm)])
    matrix = similarity(points, target)
    moments = cv2.moments(warp(picture, matrix, 80))
    assert transform(points, matrix) == pytest.approx(target)
    assert [moments[m] / moments["m00"] for m in ("m10", "m01")] == pytest.approx(
        target[0], abs=0.3
    )
