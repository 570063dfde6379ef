"""A worker's side of stripping a picture of all but its pixels, and so of where it was taken.

A location can hide in EXIF, XMP, a maker's note, a comment, or a clip after the picture's end. So
nothing is searched for: a picture that holds anything unknown is written anew.
"""

from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image
from PIL.JpegImagePlugin import JpegImageFile
from PIL.PngImagePlugin import PngImageFile

from facevote.media.pictures import DECODER_ERRORS, JPEG_END, encode, picture_header, read_picture
from facevote_console.faces import jpeg_parts
from facevote_console.faces.clip_frames import WHOLE
from facevote_console.faces.decoding import MAX_ORDINARY_PIXELS
from facevote_console.faces.values import Source
from facevote_models.errors import PictureError
from facevote_models.private import write_private

# What Pillow calls the parts that only say how to show the pixels.
PLAIN_PNG_PARTS = {"aspect", "chromaticity", "dpi", "gamma", "interlace", "srgb", "transparency"}
PLAIN_JPEG_PARTS = {("APP0", b"JFIF"), ("APP14", b"Adob")}
PNG_END = b"IEND\xaeB`\x82"
LOSSLESS_UP_TO = 1_000_000  # pixels; a larger PNG takes too long, and too much room


def strip(source: Source, side: int, is_large: bool) -> Path | None:
    """Return the picture's path if it is plain, an upright copy's if not, or None if unreadable.

    A large picture is halved, as it is for recognition, while its long side stays above `side`.
    With `WHOLE` as the side, no pixel changes.
    """
    header = picture_header(source.path)
    if header and not header.is_jpeg and header.pixels > MAX_ORDINARY_PIXELS and not is_large:
        raise MemoryError
    if _is_plain(source.path):
        return source.path
    try:
        if side == WHOLE:
            return _exact_copy(source, is_jpeg=bool(header and header.is_jpeg))
        pixels = read_picture(source.path, side).pixels
    except PictureError:
        return None
    ending = ".png" if pixels.shape[0] * pixels.shape[1] <= LOSSLESS_UP_TO else ".jpg"
    write_private(source.stripped(ending), encode(pixels, ending))
    return source.stripped(ending)


def _exact_copy(source: Source, is_jpeg: bool) -> Path | None:
    """The copy is read back, because it is to take the place of the only original."""
    original = read_picture(source.path).pixels
    if is_jpeg:
        with Image.open(source.path) as image:
            orientation = image.getexif().get(ExifTags.Base.Orientation)
        data = jpeg_parts.only_pixels(source.path.read_bytes(), orientation)
    else:
        data = encode(read_picture(source.path, WHOLE).pixels, ".png")
    copy = source.stripped(".jpg" if is_jpeg else ".png")
    write_private(copy, data)
    return copy if np.array_equal(read_picture(copy).pixels, original) else None


def _is_plain(path: Path) -> bool:
    with suppress(*DECODER_ERRORS), Image.open(path, formats=("JPEG", "PNG")) as image:
        if isinstance(image, JpegImageFile):
            parts = {(marker, data[:4]) for marker, data in image.applist}
            return parts <= PLAIN_JPEG_PARTS and _ends_at_first(path, JPEG_END)
        if isinstance(image, PngImageFile):
            image.load()  # text may follow the pixels
            is_plain = image.info.keys() <= PLAIN_PNG_PARTS and not image.private_chunks
            return is_plain and _ends_at_first(path, PNG_END)
    return False


def _ends_at_first(path: Path, end: bytes) -> bool:
    data = path.read_bytes()
    return data.find(end) == len(data) - len(end)
