"""Watching a camera for a moment: its rate, the device's speed, and a picture to aim by."""

import time
import timeit
from typing import NamedTuple

import cv2
import numpy as np

from facevote.faces import haar
from facevote.faces.alignment import Detection, Finder
from facevote.media.pictures import Array, encode, read_picture
from facevote.recognizer import Recognizer
from facevote_device.camera.sources import Source
from facevote_device.vision.health import Health, in_words
from facevote_device.vision.sight import thumbnail
from facevote_models.errors import FacevoteError
from facevote_models.schema import Alignment

SECONDS, PATIENCE = 3.0, 15.0
NEAR, FAR, GUIDE = (80, 220, 60), (40, 60, 240), (255, 255, 255)


class Survey(NamedTuple):
    size: str
    fps: float
    fault: str | None
    face: float  # the largest face's size in pixels, or 0
    needed: float
    look_seconds: float | None
    picture: bytes


def eye_finder(recognizer: Recognizer | None) -> tuple[Finder, Alignment]:
    """The model's own; before there is a model, the classic one."""
    if recognizer:
        return recognizer.finder, recognizer.metadata.alignment
    return haar.HaarFinder(haar.EYE_REGRESSION.read_bytes()), haar.ALIGNMENT


def survey(source: Source, recognizer: Recognizer | None, near: float) -> Survey:
    times, deadline, health = [], time.monotonic() + PATIENCE, Health(0)
    for frame in source:
        if frame:
            pixels = frame.pixels
            times.append(frame.time)
            health.check(thumbnail(pixels), frame.time)
        if time.monotonic() > deadline or (times and times[-1] - times[0] >= SECONDS):
            break
    if not times:
        raise FacevoteError(source.problem or f"no frame came in {PATIENCE:.0f} s")
    size, pixels = "{1} x {0}".format(*pixels.shape), read_picture(pixels).pixels
    faces, needed = eye_finder(recognizer)[0].find(pixels), near * min(pixels.shape[:2])
    return Survey(
        size,
        (len(times) - 1) / max(times[-1] - times[0], 1e-3),
        health.fault and in_words(health.fault),
        faces[0].size if faces else 0,
        needed,
        _look_seconds(recognizer, pixels, needed) if recognizer else None,
        encode(_annotated(pixels, faces, needed)),
    )


def _look_seconds(recognizer: Recognizer, pixels: Array, near: float) -> float:
    return float(np.median(timeit.repeat(lambda: recognizer.trial_run(pixels, near), number=1)))


def _annotated(pixels: Array, faces: list[Detection], needed: float) -> Array:
    picture = pixels.copy()

    def box(x: int, y: int, width: int, height: int, label: str, colour: tuple[int, ...]) -> None:
        cv2.rectangle(picture, (x, y), (x + width, y + height), colour, 2)
        for shade, thickness in (((0, 0, 0), 4), (colour, 1)):
            font = cv2.FONT_HERSHEY_SIMPLEX
            cv2.putText(
                picture, label, (x, y + height + 18), font, 0.55, shade, thickness, cv2.LINE_AA
            )

    box(8, 8, int(needed), int(needed), f"near: {needed:.0f} px", GUIDE)
    for face in faces:
        colour = NEAR if face.size >= needed else FAR
        x, y, width, height = face.box.astype(int).tolist()
        box(x, y, width, height, f"{face.size:.0f} px", colour)
        for eye in face.landmarks[:2].round().astype(int).tolist():
            cv2.drawMarker(picture, eye, colour, cv2.MARKER_CROSS, 12, 2)
    return picture
