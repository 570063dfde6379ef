"""Drawing on a camera's view, for whoever aims it."""

from pathlib import Path

import cv2
import numpy as np

from facevote.media.pictures import Array, encode, read_picture
from facevote_access.view import View
from facevote_device.settings.schema import Settings
from facevote_device.system.owner import hand_back
from facevote_models.private import write_private

NEAR, FAR, GUIDE, ZONE = (80, 220, 60), (40, 60, 240), (255, 255, 255), (0, 210, 255)


def draw(view: View, settings: Settings, path: Path) -> None:
    """Saves the view, with the zone, the least size of a face, and the faces."""
    picture = read_picture(view.picture).pixels
    if zone := settings.recognition.zone:
        left, top, right, bottom = (
            (np.multiply(zone, picture.shape[1::-1] * 2)).astype(int).tolist()
        )
        inside = picture[top:bottom, left:right].copy()
        picture //= 2
        picture[top:bottom, left:right] = inside
        _box(picture, [left, top, right - left, bottom - top], "zone", ZONE)
    _box(picture, [8, 8, int(view.needed), int(view.needed)], f"least: {view.needed:.0f} px", GUIDE)
    for face in view.faces:
        colour = NEAR if face.is_at_door and face.size >= view.needed else FAR
        _box(picture, face.box, f"{face.size:.0f} px", colour)
        for eye in face.eyes:
            cv2.drawMarker(picture, eye, colour, cv2.MARKER_CROSS, 12, 2)
    write_private(path, encode(picture, ".png" if path.suffix.lower() == ".png" else ".jpg"))
    hand_back(path)


def _box(picture: Array, box: list[int], label: str, colour: tuple[int, ...]) -> None:
    x, y, width, height = box
    cv2.rectangle(picture, (x, y), (x + width, y + height), colour, 2)
    scale = max(0.55, picture.shape[1] / 1800)
    corner = x + 4, min(y + height + int(33 * scale), len(picture) - 8)
    for shade, thickness in (((0, 0, 0), 4), (colour, 1 + (scale > 0.9))):
        font = cv2.FONT_HERSHEY_SIMPLEX
        cv2.putText(picture, label, corner, font, scale, shade, thickness, cv2.LINE_AA)
