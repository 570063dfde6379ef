"""What keeps a face from being named, in terms of what to change."""

import cv2
import numpy as np

from facevote.faces.alignment import Detection
from facevote.faces.quality import BLURRED_BELOW, is_facing, sharpness
from facevote.media.pictures import Array
from facevote_access.credentials import Face
from facevote_device.vision.light import DIM_FACE
from facevote_device.vision.prepared_frame import PreparedFrame

FRESH_ABOVE = 0.3  # mean change in grey levels; less is one picture, encoded twice
TURNED = 0.45  # of the eye distance that the nose lies off their middle

TOO_DARK = Face(None, "too-dark", "too dark: add light")
TOO_SMALL = Face(None, "too-small", "the face is too small: stand closer")
TURNED_AWAY = Face(None, "turned-away", "the face is turned away, or partly out of view")
COVERED = Face(None, "covered", "the face is covered")
BLURRED = Face(None, "unsteady", "the face is blurred")
FROZEN = Face(None, "unsteady", "the face does not move: the camera may be frozen")
NO_COLOUR = Face(None, "no-colour", "the light gives no colour, which the spoof check needs")


def is_dim(face: Detection, prepared: PreparedFrame) -> bool:
    return bool(prepared.crop(face)[::4, ::4].mean() < DIM_FACE)


def hindrance(
    face: Detection, aligned: Array, prepared: PreparedFrame, needed: float
) -> Face | None:
    """Why a look would be wasted on this frame, if it would."""
    if face.size < needed:
        return TOO_SMALL
    if not is_facing(face, prepared.pixels):
        return TURNED_AWAY
    if sharpness(aligned) < BLURRED_BELOW or not _is_fresh(face, prepared):
        return TOO_DARK if is_dim(face, prepared) else BLURRED
    return None


def _is_fresh(face: Detection, prepared: PreparedFrame) -> bool:
    """A camera may freeze and still draw its clock, so the face itself must have changed."""
    pixels, previous = prepared.pixels, prepared.previous
    if previous is None or previous.shape != pixels.shape:
        return True
    x, y, width, height = face.box.clip(0).astype(int)
    area = np.s_[y : y + height : 3, x : x + width : 3]
    return bool(abs(pixels[area].astype(np.int16) - previous[area]).mean() > FRESH_ABOVE)


def excuse(face: Detection, aligned: Array, prepared: PreparedFrame) -> Face | None:
    """Why a face that matched nobody may be a member's all the same. It only words a refusal."""
    if is_dim(face, prepared):
        return TOO_DARK
    left, right, *rest = face.landmarks
    off = (
        (rest[0] - (left + right) / 2) @ (right - left) / ((right - left) ** 2).sum() if rest else 0
    )
    if abs(off) > TURNED:
        return TURNED_AWAY
    return COVERED if aligned.ndim == 3 and _is_covered(aligned) else None


def _is_covered(aligned: Array) -> bool:
    """Eyes far darker than the cheeks, or a lower face of another colour than the upper."""
    colours = cv2.cvtColor(aligned, cv2.COLOR_BGR2YCrCb)

    def median(rows: slice, *columns: slice) -> Array:
        return np.median(np.hstack([colours[rows, each] for each in columns]), axis=(0, 1))

    eyes = median(np.s_[46:60], np.s_[28:48], np.s_[64:84])
    cheeks = median(np.s_[68:80], np.s_[30:46], np.s_[66:82])
    brow, jaw = median(np.s_[34:52], np.s_[50:62]), median(np.s_[76:102], np.s_[34:78])
    is_other_colour = np.linalg.norm(brow[1:] - jaw[1:]) > 20 or jaw[0] < 0.4 * brow[0]
    return bool(eyes[0] < 0.42 * cheeks[0] or is_other_colour)
