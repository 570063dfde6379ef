"""The doctor's checks of the camera, and of how fast its frames are judged."""

import timeit
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from facevote.media.pictures import Array, read_picture, shrink
from facevote.recognizer import Recognizer
from facevote.session import floats_are_quicker
from facevote_access.advice import MISSES_TURNS, QUICKEN, Check, advise
from facevote_access.view import FEWEST_FPS
from facevote_device.diagnostics.aiming import survey
from facevote_device.diagnostics.drawing import draw
from facevote_device.diagnostics.speed_comparison import race
from facevote_device.settings.schema import Settings
from facevote_device.state.folder import DoorState
from facevote_models.errors import FacevoteError
from facevote_models.networks import BACKBONE, at_hand

SLOWEST_FPS = 5
SLOWEST_LOOK = 0.6  # seconds


def check_camera(
    state: DoorState,
    settings: Settings,
    source: str | None,
    recognizer: Recognizer | None,
    picture: Path,
) -> Iterator[Check]:
    try:
        view, is_through_door = survey(state, settings, source, recognizer)
    except FacevoteError as error:
        yield Check("camera", "fail", str(error), "Check camera.source, the cable and the lens.")
        return
    draw(view, settings, picture)
    pixels = read_picture(view.picture).pixels
    fps, detail = view.fps, f"{pixels.shape[1]} x {pixels.shape[0]}"
    if fps is not None:
        detail += f" at {fps:.1f} fps"
    if is_through_door:
        detail += " through the running door"
    detail += f"; saved {picture}"
    if view.fault:
        yield Check("camera", "fail", f"{view.fault}; {detail}", "Uncover the lens, and add light.")
    elif fps is not None and settings.recognition.needs_turn and fps < FEWEST_FPS:
        yield Check("camera", "warn", f"{detail}; {MISSES_TURNS}", QUICKEN)
    elif fps is not None and fps < SLOWEST_FPS:
        yield Check("camera", "warn", detail, "Add light, or ask the camera for a smaller size.")
    else:
        yield Check("camera", "ok", detail)
    yield from advise(view, settings.checks)
    if recognizer:
        yield _speed(recognizer, shrink(pixels, min(1, 640 / max(pixels.shape))))


def _speed(recognizer: Recognizer, pixels: Array) -> Check:
    seconds = median(timeit.repeat(lambda: recognizer.trial_run(pixels, 80), number=1))
    detail = f"{1 / seconds:.1f} frames a second while deciding"
    fix = "Check the power supply and cooling, and stop other programs."
    if seconds > SLOWEST_LOOK:
        return Check("speed", "warn", detail, fix)
    return Check("speed", "ok", detail)


def compare_with_stock(recognizer: Recognizer, networks: Path | None) -> Iterator[Check]:
    backbone = at_hand(BACKBONE, networks)
    if backbone and BACKBONE.matches(backbone.read_bytes()):
        ours, stock = race(recognizer, backbone)
        times = (
            f"{1000 * ours:.1f} ms from a frame to a name; OpenCV's own takes {1000 * stock:.1f} ms"
        )
        form = "float" if floats_are_quicker() else "8-bit"
        yield Check(
            "stock", "ok", f"{times} ({stock / ours:.1f}x). Ours uses {form} arithmetic here"
        )
    elif backbone or networks:
        why = f"{backbone} is damaged" if backbone else f"{networks} has no {BACKBONE.file}"
        yield Check("stock", "warn", f"not compared: {why}", f"Get it from {BACKBONE.url}")
