"""Decoding a picture, however it was saved, into upright BGR pixels."""

import io
import os
import warnings
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError

from facevote.limits import MAX_PICTURE_BYTES, MAX_PIXELS
from facevote.media.content import HEAD, unread_format
from facevote_models.errors import PictureError
from facevote_models.private import StrPath

Array = NDArray[Any]

# Pillow would also hand PostScript to an interpreter, so the formats are named.
FORMATS = ("JPEG", "PNG", "HEIF", "WEBP", "GIF", "BMP", "PPM", "TIFF", "AVIF", "JPEG2000")
# Large photos are halved while their long side stays above this; JPEG does it while decoding.
WORKING_SIDE = 1500
JPEG_START, JPEG_END = b"\xff\xd8", b"\xff\xd9"
LOST_GREY = 128  # what a JPEG's decoder fills in for data that is not there
DECODER_ERRORS = (OSError, ValueError, SyntaxError, EOFError, RuntimeError, TypeError)

# MAX_PIXELS takes the place of Pillow's warning.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


@dataclass(frozen=True)
class Picture:
    pixels: Array  # height x width x BGR, uint8
    scale: float = 1.0  # pixels of the upright original for each of ours


ImageLike = StrPath | bytes | Array | Image.Image | Picture


def read_picture(image: ImageLike, side: int = WORKING_SIDE, jpeg_side: int = 0) -> Picture:
    """Read a path, a file's bytes, a Pillow image, or a uint8 array (grey, BGR or BGRA).

    A JPEG alone is quicker to read small, so it may be given a side of its own.
    """
    if isinstance(image, Picture):
        return image
    if isinstance(image, np.ndarray):
        return _from_array(image, side)
    try:
        if isinstance(image, Image.Image):
            return _upright(image.copy(), _reduction(*image.size, side))
        if isinstance(image, bytes):
            return _decode(io.BytesIO(image), side, jpeg_side)
        if not isinstance(image, str | os.PathLike):
            raise PictureError(f"expected a path, bytes or an image, not {type(image).__name__}")
        if Path(image).exists() and not Path(image).is_file():
            raise PictureError("not a file")
        with Path(image).open("rb") as file:
            return _decode(file, side, jpeg_side)
    except UnidentifiedImageError:
        raise PictureError(
            "not a still picture in a known format, or its header is damaged"
        ) from None
    except Image.DecompressionBombError:
        raise _too_many_pixels() from None
    except DECODER_ERRORS as error:
        cause = getattr(error, "strerror", None) or f"damaged picture: {error}"
        raise PictureError(" ".join(cause.split())) from None


class PictureHeader(NamedTuple):
    pixels: int
    is_jpeg: bool  # only a JPEG can be decoded at less than its full size


def picture_header(path: StrPath) -> PictureHeader | None:
    """Return what a picture says of itself, without decoding it. `read_picture` says why not."""
    try:
        with Image.open(path, formats=_formats()) as image:
            return PictureHeader(image.width * image.height, image.format in ("JPEG", "MPO"))
    except (Image.DecompressionBombError, *DECODER_ERRORS):
        return None


@cache
def _formats() -> tuple[str, ...]:
    import pillow_heif  # several megabytes that a door never needs

    pillow_heif.register_heif_opener(thumbnails=False)
    return FORMATS


def _decode(file: BinaryIO, side: int, jpeg_side: int) -> Picture:
    size = file.seek(0, os.SEEK_END)
    if size == 0:
        raise PictureError("the file is empty")
    if size > MAX_PICTURE_BYTES:
        raise PictureError(f"the file is larger than the limit of {MAX_PICTURE_BYTES >> 20} MB")
    file.seek(0)
    if not (head := file.read(HEAD)).startswith(JPEG_START):
        try:
            return _decode_whole(file, side, _formats())
        except UnidentifiedImageError:
            if name := unread_format(head):
                raise PictureError(f"{name} files cannot be read: save it as JPEG or PNG") from None
            raise
    side = jpeg_side or side
    with suppress(OSError):
        picture = _decode_whole(file, side)
        if not (picture.pixels[[0, 0, -1, -1], [0, -1, 0, -1]] == LOST_GREY).all(1).any():
            return picture
    # The end marker may be missing, or come early. If no pixel is lost, what follows cannot matter.
    file.seek(0)
    data = file.read().removesuffix(JPEG_END)
    a, b = (_decode_whole(io.BytesIO(data + x * 64 + JPEG_END), side) for x in (b"\0", b"\xa9"))
    if not np.array_equal(a.pixels, b.pixels):
        raise PictureError("damaged picture: its end is missing")
    return a


def _decode_whole(file: BinaryIO, side: int, formats: tuple[str, ...] = ("JPEG",)) -> Picture:
    with Image.open(file, formats=formats) as image:
        width, height = image.size
        reduction = _reduction(width, height, side)
        if image.format == "HEIF" and image.mode == "RGB" and reduction > 1:
            return Picture(_reduced_heif(file, reduction), reduction)
        image.draft(None, (max(1, width // reduction), max(1, height // reduction)))
        drafted = round(width / image.width)
        return Picture(_upright(image, max(1, reduction // drafted)).pixels, reduction)


def _reduced_heif(file: BinaryIO, reduction: int) -> Array:
    """Reduce it strip by strip, as Pillow's copy of a whole phone photo would take 200 MB more."""
    import pillow_heif

    file.seek(0)
    heif = pillow_heif.open_heif(file, remove_stride=False)  # libheif turns it upright
    data = memoryview(heif.data)
    (width, height), stride, strip_height = heif.size, heif.stride, 64 * reduction
    strips = []
    for top in range(0, height, strip_height):
        size = width, min(strip_height, height - top)
        strip = Image.frombytes("RGB", size, data[top * stride :], "raw", "RGB", stride)
        strips.append(np.asarray(strip.reduce(reduction)))
    return cv2.cvtColor(np.concatenate(strips), cv2.COLOR_RGB2BGR)


def _reduction(width: int, height: int, side: int) -> int:
    if width * height > MAX_PIXELS:
        raise _too_many_pixels()
    return 1 << max(0, (max(width, height) // side).bit_length() - 1)


def _too_many_pixels() -> PictureError:
    return PictureError(f"the picture has more than the limit of {MAX_PIXELS // 10**6} megapixels")


def _upright(image: Image.Image, reduction: int) -> Picture:
    ImageOps.exif_transpose(image, in_place=True)
    if image.mode.startswith("I"):  # 16-bit grey, which Pillow's own conversion would clip
        image = Image.fromarray(cv2.convertScaleAbs(np.asarray(image, np.uint16), alpha=1 / 257))
    if image.mode == "F":  # floats run from 0 to 1, or to 255
        floats = np.asarray(image)
        image = Image.fromarray(cv2.convertScaleAbs(floats, alpha=255 if floats.max() < 2 else 1))
    if image.has_transparency_data:  # what nobody can see must not be recognised
        see_through = image if image.mode == "RGBA" else image.convert("RGBA")
        image = Image.new("RGB", image.size, "white")
        image.paste(see_through, mask=see_through)
    if image.mode not in ("RGB", "L"):
        image = image.convert("RGB")
    if reduction > 1:
        image = image.reduce(reduction)
    to_bgr = cv2.COLOR_GRAY2BGR if image.mode == "L" else cv2.COLOR_RGB2BGR
    return Picture(cv2.cvtColor(np.asarray(image), to_bgr), reduction)


def _from_array(pixels: Array, side: int) -> Picture:
    channels = pixels.shape[2:] or (1,)
    is_picture = pixels.ndim > 1 and pixels.size and channels in ((1,), (3,), (4,))
    if pixels.dtype != np.uint8 or not is_picture:
        raise PictureError(
            f"expected a uint8 array of grey, BGR or BGRA, not {pixels.dtype} {pixels.shape}"
        )
    reduction = _reduction(pixels.shape[1], pixels.shape[0], side)
    if channels != (3,):
        pixels = cv2.cvtColor(
            pixels, cv2.COLOR_GRAY2BGR if channels == (1,) else cv2.COLOR_BGRA2BGR
        )
    return Picture(shrink(np.ascontiguousarray(pixels), 1 / reduction), reduction)


def shrink(pixels: Array, factor: float) -> Array:
    """Scale by `factor` without aliasing. Halving first is far quicker than one area filter."""
    size = max(1, round(pixels.shape[1] * factor)), max(1, round(pixels.shape[0] * factor))
    while pixels.shape[1] >= 2 * size[0] and pixels.shape[0] >= 2 * size[1]:
        pixels = cv2.resize(pixels, (pixels.shape[1] // 2, pixels.shape[0] // 2))
    return pixels if pixels.shape[1::-1] == size else cv2.resize(pixels, size)


def to_grey(pixels: Array) -> Array:
    return pixels if pixels.ndim == 2 else cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY)


def encode(pixels: Array, extension: str = ".jpg") -> bytes:
    return cv2.imencode(extension, pixels)[1].tobytes()
