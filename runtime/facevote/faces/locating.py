"""Finding the faces in a picture as people really take it. Only a hard one costs more."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from facevote.faces.alignment import Detection, Finder, check_count, distinct
from facevote.media.pictures import WORKING_SIDE, Array, ImageLike, Picture, read_picture

GLANCE_SIDE = 1000  # a phone's JPEG is first read at a quarter of its size
# For a face of fewer pixels, a large picture is read again with this side.
SHARPER = ((80, WORKING_SIDE), (48, 2 * WORKING_SIDE))
ON_ITS_SIDE = 45  # degrees; a face that is found so has poor landmarks
CLEAR = 0.85  # the confidence of a face that is no mistake
TILE, STRIDE = 1280, 1080


def locate(
    finder: Finder, image: ImageLike, is_frame: bool = False, careful: bool = False
) -> tuple[Picture, list[Detection]]:
    """The picture, and its faces, largest first. A video's frame often has none, and is let be."""
    picture = read_picture(image, jpeg_side=GLANCE_SIDE)
    faces = finder.find(picture.pixels, careful=careful, scale=picture.scale)
    if not is_frame and (not faces or max(abs(face.lean) for face in faces) > ON_ITS_SIDE):
        turns = faces, *_on_each_side(finder, picture, careful)
        faces = max(turns, key=_merit)
    if faces and (side := _sharper_side(picture, faces[-1])):
        sharper = read_picture(image, side)
        enlarged = (_scaled(face, picture.scale / sharper.scale) for face in faces)
        return sharper, distinct(finder.follow(sharper.pixels, face) or face for face in enlarged)
    if faces or is_frame or max(picture.pixels.shape) * picture.scale <= TILE:
        return picture, faces
    sharper = read_picture(image, 2 * WORKING_SIDE) if picture.scale > 1 else picture
    return sharper, _in_tiles(finder, sharper.pixels, careful)


def subject(faces: list[Detection], picture: Picture) -> Detection:
    """The face that a picture is of: the largest, discounted by its distance from the centre."""
    middle = np.array(picture.pixels.shape[1::-1]) / 2
    return max(faces, key=lambda face: face.size - float(np.linalg.norm(face.centre - middle)) / 2)


def _sharper_side(picture: Picture, smallest: Detection) -> int | None:
    """The side with which to read it again, if that would show a small face better."""
    longest, size, scale = max(picture.pixels.shape), smallest.size, picture.scale
    wanted = None
    for least, side in SHARPER:
        if scale > 1 and size < least and longest < side:
            wanted, longest, size, scale = side, 2 * longest, 2 * size, scale / 2
    return wanted


def _merit(faces: list[Detection]) -> tuple[int, float]:
    """One face of a group may be found on its side, where the others are not."""
    return sum(face.confidence >= CLEAR for face in faces), faces[0].confidence if faces else 0


def _on_each_side(finder: Finder, picture: Picture, careful: bool) -> Iterator[list[Detection]]:
    """A scan, or a copy that lost its EXIF. The faces are given in the picture as it lies."""
    for quarters in (1, 3, 2):
        turned = np.ascontiguousarray(np.rot90(picture.pixels, quarters))
        faces, extent = finder.find(turned, careful=careful, scale=picture.scale), turned.shape[:2]
        for _ in range(quarters):
            faces, extent = [_turned_back(face, extent[0]) for face in faces], extent[::-1]
        yield faces


def _turned_back(face: Detection, height: int) -> Detection:
    """A quarter turn clockwise."""
    x, y, across, down = face.box
    landmarks = face.landmarks[:, ::-1] * (-1, 1) + (height - 1, 0)
    return Detection(np.array([height - y - down, x, down, across]), landmarks, face.confidence)


def _scaled(face: Detection, zoom: float) -> Detection:
    return Detection(face.box * zoom, (face.landmarks + 0.5) * zoom - 0.5, face.confidence)


def _in_tiles(finder: Finder, pixels: Array, careful: bool) -> list[Detection]:
    tops, lefts = (
        np.linspace(0, spare := max(0, side - TILE), 1 - (-spare // STRIDE)).astype(int)
        for side in pixels.shape[:2]
    )
    faces = distinct(
        face.shifted(np.array([left, top]))
        for top, left in product(tops, lefts)
        for face in finder.find(pixels[top : top + TILE, left : left + TILE], careful=careful)
    )
    check_count(len(faces))
    return faces
