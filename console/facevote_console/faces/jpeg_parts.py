"""Copying a JPEG's compressed pixels without decoding them, so that none of them changes."""

import re
from collections.abc import Iterator

from PIL import ExifTags, Image

from facevote.media.pictures import JPEG_END, JPEG_START

MARKER = re.compile(rb"\xff[^\x00\xff\xd0-\xd8]")  # the others may stand among the pixels
SCAN, EXIF = b"\xff\xda", b"\xff\xe1"
TABLES_AND_FRAMES = {*range(0xC0, 0xD0), 0xDB, 0xDC, 0xDD}
COLOUR_PARTS = {(0xE0, b"JFIF"), (0xEE, b"Adob")}  # they say what the channels mean


def only_pixels(data: bytes, orientation: object) -> bytes:
    """Return the JPEG with nothing but its pixels and, if it is not upright, how to turn it."""
    parts = list(_pixel_parts(data))
    if isinstance(orientation, int) and 1 < orientation <= 8:
        exif = Image.Exif()
        exif[ExifTags.Base.Orientation] = orientation
        body = exif.tobytes()
        at = 1 if parts and parts[0][4:8] == b"JFIF" else 0  # that part must come first
        parts.insert(at, EXIF + (len(body) + 2).to_bytes(2, "big") + body)
    return b"".join([JPEG_START, *parts, JPEG_END])


def _pixel_parts(data: bytes) -> Iterator[bytes]:
    end = 0
    while (marker := MARKER.search(data, end)) and marker[0] != JPEG_END:
        start, body, kind = marker.start(), marker.end() + 2, marker[0][1]
        end = marker.end() + int.from_bytes(data[marker.end() : body], "big")
        if marker[0] == SCAN:  # its pixels run up to the next marker
            following = MARKER.search(data, end)
            end = following.start() if following else len(data)
            yield data[start:end]
        elif kind in TABLES_AND_FRAMES or (kind, data[body : body + 4]) in COLOUR_PARTS:
            yield data[start:end]
