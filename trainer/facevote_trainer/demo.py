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
from facevote_trainer.photos.orl import read_orl, write_orl
from facevote_trainer.reporting.evaluation import evaluate
from facevote_trainer.reporting.report import write_report
from facevote_trainer.training import train

ENROLLED, STRANGERS = range(1, 21), range(21, 41)
GALLERY, HELD_OUT = range(1, 6), range(6, 11)
VISITORS = (12, 27, 5)  # the second is a stranger
FPS = 10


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
        _side_by_side(recognizer, VISITORS[:2]).save(file, "PNG")

    write_clip(folder / "replay.avi", visit_frames(VISITORS))
    yield "A replay of three visitors, the second a stranger (stills; no spoof check, no lock):"
    yield from (f"  {line}" for line in _replay(model, folder / "replay.avi"))
    yield f"Look at {folder / 'explained.png'} and {folder / 'report.html'}."
    yield f"Then try: facevote identify {model} {probes / 's01'}"


def _side_by_side(recognizer: Recognizer, people: Iterable[int]) -> Image.Image:
    faces = [recognizer.identify(read_orl(person, HELD_OUT[0]))[0] for person in people]
    return Image.fromarray(np.vstack([np.asarray(explain(recognizer, face)) for face in faces]))


def scene(faces: Iterable[tuple[Array, int]], random: np.random.Generator) -> Array:
    """A 320 x 240 frame with a sensor's noise, and each face at its distance from the left."""
    frame = np.full((240, 320), 60.0)
    for face, left in faces:
        x, y = left + random.integers(3), 60 + random.integers(3)
        frame[y : y + face.shape[0], x : x + face.shape[1]] = face
    noisy = (frame + random.normal(0, 3, frame.shape)).clip(0, 255).astype(np.uint8)
    return cv2.cvtColor(noisy, cv2.COLOR_GRAY2BGR)


def visit_frames(people: Iterable[int]) -> Iterator[Array]:
    """Each person stands there for two seconds, and then the doorstep is empty for six."""
    random = np.random.default_rng(0)
    for person in people:
        face = read_orl(person, HELD_OUT[0])
        yield from (scene([(face, 110)] * (n < 2 * FPS), random) for n in range(8 * FPS))


def write_clip(path: Path, frames: Iterable[Array]) -> Path:
    writer = None
    for frame in frames:
        codec = cv2.VideoWriter.fourcc(*"MJPG")
        writer = writer or cv2.VideoWriter(str(path), codec, FPS, (frame.shape[1], frame.shape[0]))
        writer.write(frame)
    if writer:
        writer.release()
    return path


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
