"""The installed runtime, from aarch64 wheels, on emulated Pi processors. No word on speed."""

import os
import subprocess
import sys
from itertools import islice
from pathlib import Path

import cv2
import pytest

from doors import NO_TURN, TURN, frames_of
from facevote.media.videos import read_frames
from facevote_trainer.doorstep import write_clip
from support import parsed

pytestmark = [pytest.mark.slow, pytest.mark.needs("qemu-aarch64-static")]

PI_4, PI_5 = "cortex-a72", "cortex-a76"

# The door's loop, and identify on each picture, in one process: starting Python takes long there.
SCRIPT = """
import json, platform, sys
import facevote.session
from pathlib import Path
from types import SimpleNamespace
from facevote import Recognizer
from facevote_device.app.door import open_door
form, model, config, clip, *pictures = sys.argv[1:]
facevote.session.floats_are_quicker()  # it runs there, though emulated times mean nothing
facevote.session.floats_are_quicker = lambda: form == "floats"
print(json.dumps([platform.machine(), 0]))
recognizer = Recognizer.load(model)
for picture in pictures:
    face = recognizer.identify(picture)[0]
    print(json.dumps([face.person, face.score]))
records = []
listener = SimpleNamespace(name="test", hear=records.append)
open_door(Path(model), Path(config), clip, [listener]).run()
for each in records:
    print(json.dumps([[each.event.kind, each.event.person, each.frame], each.event.score or 0]))
"""


@pytest.fixture
def there_and_here(tmp_path):
    """Run the script on both processors. Each gives its decisions, and then their scores."""
    if "FACEVOTE_ARM_ROOT" not in os.environ:
        pytest.skip("make an Arm root with .ci/arm-root, and name it in FACEVOTE_ARM_ROOT")
    root = Path(os.environ["FACEVOTE_ARM_ROOT"])

    def answers(python, arguments, **variables):
        done = subprocess.run(
            [*python, "-c", SCRIPT, *arguments],
            env=os.environ | variables,
            capture_output=True,
            text=True,
            cwd=tmp_path,
        )
        assert done.returncode == 0, done.stderr
        return list(zip(*parsed(done.stdout)))

    def there_and_here(cpu, *arguments):
        there = answers(
            ["qemu-aarch64-static", "-cpu", cpu, "-L", root, root / "usr/bin/python3.11"],
            arguments,
            PYTHONHOME=str(root / "usr"),
            PYTHONPATH=str(root / "site"),
            OPENBLAS_CORETYPE="ARMV8",
        )
        return there, answers([sys.executable], arguments)

    return there_and_here


@pytest.mark.parametrize(
    ("profile", "form", "cpu"),
    [
        ("classic", "floats", PI_4),
        ("deep", "floats", PI_4),
        ("deep", "bytes", PI_4),
        ("deep", "bytes", PI_5),
    ],
)
def test_the_same_decisions_as_here(
    there_and_here, model, webcam_model, data, config, tmp_path, profile, form, cpu
):
    config.write_text(NO_TURN)
    visit, stranger, member = list(frames_of((3, 12))), list(frames_of((1, 27))), "s12"
    if profile == "deep":
        clips = (
            sorted(data.glob(f"webcam/{folder}/*"))[-1]
            for folder in ("visits/p04", "strangers/p14")
        )
        visit, stranger = (
            [frame.pixels for frame in islice(read_frames(clip), 3)] for clip in clips
        )
        model, member = webcam_model, "p04"
    clip, pictures = (
        write_clip(tmp_path / "clip.avi", visit),
        [tmp_path / "a.png", tmp_path / "b.png"],
    )
    for path, frames in zip(pictures, (visit, stranger)):
        cv2.imwrite(str(path), frames[0])

    there, here = there_and_here(cpu, form, model, config, clip, *pictures)
    assert there[0] == ("aarch64", *here[0][1:])
    assert there[1][:3] == pytest.approx(here[1][:3], abs=0.01)  # of the lossless pictures
    assert there[1] == pytest.approx(here[1], abs=0.03)  # the clip's differs by 0.02, in floats too
    assert there[0][1:3] == (member, None) and ["granted", member, 2] in there[0]


def test_a_simulated_turn_is_enough_when_it_is_here(there_and_here, model, config, tmp_path):
    config.write_text("version = 1")
    clip = write_clip(tmp_path / "clip.avi", frames_of((TURN, 12), turns=True))
    (there,), (here,) = (
        [frame for kind, _, frame in decisions[1:] if kind == "granted"]
        for decisions, _ in there_and_here(PI_4, "floats", model, config, clip)
    )
    assert here > 10 and abs(there - here) <= 1  # rounding may decide between two frames
