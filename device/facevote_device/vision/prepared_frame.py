"""One frame, as the stages of vision share it."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from facevote.faces.alignment import Detection
from facevote.media.pictures import Array
from facevote_access.view import Light
from facevote_device.vision.light import has_colour, light_of
from facevote_device.vision.scene.texture import reduced

COLOUR_SPAN = 1.5  # face sizes; the square in which a face's colour is judged


@dataclass(eq=False)
class PreparedFrame:
    pixels: Array  # height x width x BGR
    small: Array  # its thumbnail
    time: float
    previous: Array | None = None  # the pixels of the frame before

    @cached_property
    def grey(self) -> Array:
        """As scenes are kept."""
        return reduced(self.pixels)

    @property
    def scale(self) -> float:
        """From this frame's pixels to those of `grey`."""
        return self.grey.shape[1] / self.pixels.shape[1]

    @cached_property
    def light(self) -> Light:
        return light_of(self.pixels, self.small)

    def crop(self, face: Detection, sizes: float = 1.0) -> Array:
        """A square of so many face sizes, as far as it is in view."""
        last = np.array(self.pixels.shape[1::-1]) - 1
        reach = sizes * face.size / 2 * np.array([[-1], [1]])
        (left, top), (right, bottom) = (face.centre + reach).clip(0, last).astype(int)
        return self.pixels[top : bottom + 1, left : right + 1]

    def is_colourless(self, face: Detection) -> bool:
        """Whether this face and what lies close round it have no colour, as under infrared."""
        return not has_colour(self.crop(face, COLOUR_SPAN))


def thumbnail(pixels: Array) -> Array:
    """The green of a few thousand pixels: enough to see change, for next to no work."""
    return cv2.resize(pixels, (80, 60), interpolation=cv2.INTER_LINEAR)[:, :, 1].astype(np.int16)
