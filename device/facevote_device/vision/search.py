"""Searching a frame for faces, at a cost that does not grow with the camera's size.

The whole frame is searched coarsely. A large one also has tiles for its small faces, and each part
is searched only when it has changed.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np

from facevote.faces.alignment import Detection, Finder, distinct
from facevote.media.pictures import Array
from facevote_device.vision.prepared_frame import PreparedFrame

FACES_ACROSS = 9.6  # a search of one size sees this many of its smallest faces side by side
FINEST = 60  # pixels; a search for these still finds most faces of two thirds the size
OVERLAP = 0.28  # of a tile; a face too large for it is found in the whole frame
PARTS_A_FRAME = 4
FOLLOWING, RESTLESS = 0.5, 0.15  # seconds between searches: beside known faces; in steady movement
HEARTBEAT = 2.0  # and in a still view; four times as long for a tile
MOVED_LEVELS, MOVED_SHARE = (8, 18), 0.004  # this share of a thumbnail changed, by night and by day


@dataclass
class Part:
    start: Array  # x, y
    end: Array
    smallest: float
    is_tile: bool
    searched_at: float = float("-inf")
    searched: Array | None = None  # its thumbnail then
    change: float = 0.0  # that led to the last search
    _area: tuple[slice, slice] | None = None  # in a thumbnail

    def patch(self, prepared: PreparedFrame) -> Array:
        if self._area is None:
            scale = np.divide(prepared.small.shape, prepared.pixels.shape[:2])[::-1]
            (left, top), (right, bottom) = np.multiply([self.start, self.end], scale).astype(int)
            self._area = np.s_[top : bottom + 1, left : right + 1]
        return prepared.small[self._area]

    def depth(self, face: Detection) -> float:
        """How far inside this part the face lies."""
        return float(min(*(face.box[:2] - self.start), *(self.end - face.box[:2] - face.box[2:])))


class Search:
    def __init__(self, shape: tuple[int, ...], needed: float) -> None:
        """For frames of this shape, and faces of `needed` pixels."""
        self.plan = shape, needed
        extent = np.array(shape[1::-1])
        whole = Part(np.zeros(2, int), extent, max(needed, extent.max() / FACES_ACROSS), False)
        self._parts, smallest = [whole], max(needed, FINEST)
        if whole.smallest > 1.25 * smallest:
            side = np.minimum(int(smallest * FACES_ACROSS), extent)
            counts = np.ceil((extent - side) / ((1 - OVERLAP) * side)).astype(int) + 1
            places = (np.linspace(0, *pair).astype(int) for pair in zip(extent - side, counts))
            self._parts += [
                Part(at := np.array(xy), at + side, smallest, True) for xy in product(*places)
            ]

    def run(
        self,
        prepared: PreparedFrame,
        finder: Finder,
        watched: list[Detection],
        followed: list[Detection],
        is_following: bool,
    ) -> list[Detection]:
        """The faces in the parts that are due or hold a `watched` one, but for the `followed`."""
        levels = float(np.clip(prepared.small.mean() / 5, *MOVED_LEVELS))
        held = [self._holding(face) for face in watched]
        due = []
        for part in self._parts:
            if part.searched is None or any(part is each for each in held):
                held.append(part)
                continue
            waited, change = prepared.time - part.searched_at, _change(part, prepared, levels)
            is_sudden = change > 3 * part.change and not is_following
            rest = (FOLLOWING if is_following else RESTLESS) * (1 + part.is_tile)
            is_stirring = change > MOVED_SHARE and (is_sudden or waited >= rest)
            if is_stirring or waited >= HEARTBEAT * (4 if part.is_tile else 1):
                due.append((change * (1 + waited), change, part))
        due.sort(key=lambda each: -each[0])
        for _, change, part in due[:PARTS_A_FRAME]:
            part.change = change
            held.append(part)
        parts = {id(part): part for part in held}.values()
        return distinct(x for part in parts for x in self._search(part, prepared, finder, followed))

    def _holding(self, face: Detection) -> Part:
        whole, tile = (
            self._parts[0],
            max(self._parts[1:], key=lambda x: x.depth(face), default=None),
        )
        return tile if tile and face.size < whole.smallest else whole

    def _search(
        self, part: Part, prepared: PreparedFrame, finder: Finder, followed: list[Detection]
    ) -> list[Detection]:
        part.searched_at, part.searched = prepared.time, part.patch(prepared)
        (left, top), (right, bottom) = part.start, part.end
        known = [face.shifted(-part.start) for face in followed]
        faces = finder.find(prepared.pixels[top:bottom, left:right], part.smallest, known=known)
        found = [face.shifted(part.start) for face in faces]
        # A face that a tile's edge cuts is whole in another part.
        return [face for face in found if part.depth(face) >= min(4, self._parts[0].depth(face))]


def _change(part: Part, prepared: PreparedFrame, levels: float) -> float:
    moved = abs(part.patch(prepared) - part.searched) > levels
    return np.count_nonzero(moved) / moved.size
