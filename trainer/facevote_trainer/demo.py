"""The demo: the whole path on the ORL faces, with the classic profile, which needs no download."""

import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from facevote import Recognizer, explain
from facevote.media.pictures import Array
from facevote_models.errors import FacevoteError
from facevote_models.private import private_folder, replacing
from facevote_trainer import doorstep
from facevote_trainer.photos.orl import read_orl, write_orl
from facevote_trainer.reporting.evaluation import evaluate
from facevote_trainer.reporting.report import write_report
from facevote_trainer.training import train

ENROLLED, STRANGERS = range(1, 21), range(21, 41)
GALLERY, HELD_OUT = range(1, 6), range(6, 11)
MEMBER, STRANGER = 12, 27


def run_demo(output: Path) -> Iterator[str]:
    """Yields what to tell the user, step by step."""
    folder = private_folder(output)
    model = folder / "demo.onnx"
    yield "Faces: ORL, from AT&T Laboratories Cambridge."
    yield f"Training the classic profile on {len(ENROLLED)} people x {len(GALLERY)} photos..."
    train(write_orl(folder / "photos", ENROLLED, GALLERY), "classic", cache=False).save(model)
    recognizer = Recognizer.load(model)

    yield "Held-out photos and strangers, through the eye detector and the exported graph:"
    probes = write_orl(folder / "probes", ENROLLED, HELD_OUT)
    result = evaluate(recognizer, probes, write_orl(folder / "strangers", STRANGERS, HELD_OUT))
    yield from (f"  {line}" for line in result.lines()[:4])
    yield "  (ORL also shaped the default threshold; docs/measurements.md tests other people.)"
    write_report(result, folder / "report.html")
    with replacing(folder / "explained.png") as file:
        _side_by_side(recognizer, (MEMBER, STRANGER)).save(file, "PNG")

    doorstep.write_clip(folder / "replay.avi", map(_captioned, visit_frames()))
    yield "A replay at a drawn doorstep, with no lock. Each turn is simulated from a still photo."
    yield "In order: a member who turns, a stranger, the member's picture, a cut-out of the member."
    yield from (f"  {line}" for line in _replay(model, folder / "replay.avi"))
    yield f"Look at explained.png, report.html and replay.avi in {folder}."
    yield f"Then try: facevote identify {model} {probes / 's01'}"


def _side_by_side(recognizer: Recognizer, people: Iterable[int]) -> Image.Image:
    faces = [recognizer.identify(read_orl(person, HELD_OUT[0]))[0] for person in people]
    return Image.fromarray(np.vstack([np.asarray(explain(recognizer, face)) for face in faces]))


def visit_frames() -> Iterator[Array]:
    """The empty doorstep, then each visitor, with six seconds between them."""
    random = np.random.default_rng(0)
    member, stranger = (read_orl(person, HELD_OUT[0]) for person in (MEMBER, STRANGER))
    visits = [
        doorstep.turning_visitor(member, random),
        doorstep.still_visitor(stranger, random),
        doorstep.held_up_picture(member, random),
        doorstep.cut_out(member, random),
    ]
    for wait, visit in zip((3, 6, 6, 6), visits):
        yield from (doorstep.scene([], random) for _ in range(wait * doorstep.FPS))
        yield from visit


def _captioned(frame: Array) -> Array:
    """The clip may be passed on without the demo's words, so it says what it is."""
    frame[:18] = 0
    font, white = cv2.FONT_HERSHEY_SIMPLEX, (255, 255, 255)
    return cv2.putText(frame, "Simulated from still photos", (4, 13), font, 0.45, white)


def _replay(model: Path, clip: Path) -> list[str]:
    """Through the command, as a user would: the trainer does not import the door."""
    with tempfile.TemporaryDirectory() as scratch:
        (config := Path(scratch, "door.toml")).write_text('[log]\npath = "door.sqlite"\n')
        arguments = ["door", str(model), "--source", str(clip), "--config", str(config)]
        done = subprocess.run(
            [sys.executable, "-m", "facevote", *arguments], capture_output=True, text=True
        )
    if done.returncode:
        raise FacevoteError(f"the replay failed: {done.stderr.strip()}")
    return done.stdout.splitlines()
