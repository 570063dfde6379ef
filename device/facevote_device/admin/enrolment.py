"""Taking someone's photos with the door's own camera."""

import time
from collections.abc import Callable
from datetime import datetime
from itertools import count
from pathlib import Path

from facevote.faces.alignment import Detection, Finder, align
from facevote.faces.clarity import UNFIT_TO_ENROL, unclearness
from facevote.faces.quality import BLURRED_BELOW, is_facing, pick_varied, sharpness
from facevote.media.pictures import Array, Picture, encode, read_picture
from facevote.media.videos import without_flicker
from facevote.recognizer import Recognizer
from facevote_device.admin.one_person import is_one_person
from facevote_device.hardware.cameras.sources import Source
from facevote_device.system.owner import hand_back
from facevote_models.errors import FacevoteError
from facevote_models.names import name_key, tidy
from facevote_models.private import private_folder, write_private
from facevote_models.schema import Alignment

POSES = (
    "Look straight at the camera.",
    "Turn your head a little to the left.",
    "Turn your head a little to the right.",
    "Lift your chin a little.",
    "Look straight again, and smile.",
)
POSE_SECONDS, SAMPLE_EVERY = 2.0, 0.2
TIMEOUT = 60.0
FEWEST_PHOTOS = 3


def person_folder(photos: Path, name: str) -> Path:
    """Return the folder that the person already has, however it is spelled, or a new one."""
    if not name.isprintable() or not tidy(name) or tidy(name)[0] == "." or set(name) & set("/\\"):
        raise FacevoteError(f'"{name}" cannot be a folder: use no slash, and no dot at the start')
    existing = (each for each in photos.glob("*/") if name_key(each.name) == name_key(name))
    return next(existing, photos / tidy(name))


def capture(
    source: Source,
    recognizer: Recognizer | None,
    finder: Finder,
    alignment: Alignment,
    near: float,
    photos: int,
    guide: Callable[[str], None],
) -> list[bytes]:
    """Guide one person through some poses, and return their sharpest, most varied frames."""
    kept: list[tuple[Array, bytes]] = []
    cells: list[Array] = []
    wanted, said, due = int(len(POSES) * POSE_SECONDS / SAMPLE_EVERY), "", float("-inf")
    began = time.monotonic()
    for frame in without_flicker(source):
        if len(kept) >= wanted or time.monotonic() - began > TIMEOUT:
            break
        if frame is None or frame.time < due:
            continue
        due, pixels = frame.time + 0.95 * SAMPLE_EVERY, read_picture(frame.pixels).pixels
        size = near * min(pixels.shape[:2])
        faces = finder.find(pixels, size)
        advice = _advice(faces, pixels, size, alignment)
        if not advice:
            advice = POSES[len(kept) * len(POSES) // wanted]
            kept.append((align(pixels, faces[0], alignment), encode(pixels)))
            if (
                recognizer
                and (own := recognizer.match(Picture(pixels), faces[0]).cells) is not None
            ):
                cells.append(own)
        if advice != said:
            said = advice
            guide(advice)
    aligned = [face for face, _ in kept]
    if not is_one_person(aligned, cells):
        raise FacevoteError(
            "the pictures seem to show more than one person, so none were saved. "
            "Try again, with one person before the camera from start to end."
        )
    chosen = pick_varied(aligned, photos) if kept else []
    if len(chosen) < min(FEWEST_PHOTOS, photos):
        if said in POSES:
            why = "Move your head more."
        else:
            why = said or source.problem or "No frame came."
        raise FacevoteError(
            f"got {len(chosen)} good, different pictures, so none were saved. {why}"
        )
    return [kept[at][1] for at in chosen]


def _advice(faces: list[Detection], pixels: Array, near: float, alignment: Alignment) -> str | None:
    if not faces:
        return "Face the camera, closer and in good light."
    if faces[0].size < near:
        return "Come closer."
    if len(faces) > 1 and faces[1].size > faces[0].size / 2:
        return "One person at a time, please."
    if not is_facing(faces[0], pixels):
        return "Turn back towards the camera."
    aligned = align(pixels, faces[0], alignment)
    if aligned.mean() < 30:
        return "It is too dark: add light."
    if sharpness(aligned) < BLURRED_BELOW:
        return "Hold still."
    is_unclear = unclearness(aligned, alignment) > UNFIT_TO_ENROL
    return "The picture is too blurred or noisy: focus, or add light." if is_unclear else None


def save(pictures: list[bytes], folder: Path) -> None:
    """Save the pictures beside any photos that are there already."""
    for level in (folder.parent, folder):
        if not level.exists():
            hand_back(private_folder(level))
    names = (folder / f"door-{datetime.now():%Y%m%d-%H%M%S}-{n}.jpg" for n in count(1))
    for picture, path in zip(pictures, (name for name in names if not name.exists())):
        write_private(path, picture)
        hand_back(path)
