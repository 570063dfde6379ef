"""One look at one face in one frame: is it worth judging, is it live, and who is it?"""

import numpy as np

from facevote.faces.alignment import Detection
from facevote.faces.quality import BLURRED_BELOW, is_facing, sharpness
from facevote.media.pictures import Array, Picture, encode
from facevote_device.access.credentials import Face
from facevote_device.config.rulebook import Setup

LIVE_ABOVE = 0.5  # the network's own decision
FRESH_ABOVE = 0.3  # mean change in grey levels; less is one picture, encoded twice


def is_usable(face: Detection, aligned: Array, pixels: Array, previous: Array | None) -> bool:
    """Sharp, facing the camera, and a new picture."""
    is_clear = is_facing(face, pixels) and sharpness(aligned) >= BLURRED_BELOW
    return is_clear and _is_fresh(face, pixels, previous)


def _is_fresh(face: Detection, pixels: Array, previous: Array | None) -> bool:
    """A camera may freeze and still draw its clock, so the face itself must have changed."""
    if previous is None or previous.shape != pixels.shape:
        return True
    x, y, width, height = face.box.clip(0).astype(int)
    area = np.s_[y : y + height : 3, x : x + width : 3]
    return bool(abs(pixels[area].astype(np.int16) - previous[area]).mean() > FRESH_ABOVE)


def look(
    setup: Setup, pixels: Array, face: Detection, aligned: Array, others: list[Detection]
) -> Face:
    """It names a person only if that very face was live, where that is checked, and matched."""
    recognizer, settings = setup.recognizer, setup.settings
    check = recognizer.spoof_check if settings.recognition.require_spoof_check else None
    snapshot = encode(aligned) if settings.log.snapshots else None
    if check and not check.liveness(pixels, face, others) >= LIVE_ABOVE:
        return Face(None, "spoof", "spoof suspected", None, snapshot)
    match = recognizer.match(Picture(pixels), face)
    if match.person is None:
        return Face(None, "unknown", f"stranger: {match.reason}", match.score, snapshot)
    reason = "live match" if check else "match, with no spoof check"
    return Face(match.person, "face", reason, match.score, snapshot, is_live=check is not None)
