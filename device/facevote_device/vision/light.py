"""Judging the light, and when to add to it."""

from collections.abc import Callable

import cv2
import numpy as np

from facevote.media.pictures import Array
from facevote_access.view import Light

DIM_VIEW, DIM_FACE = 50, 65  # mean grey levels. Below the second, the network often doubts a face
BLIND = 25  # and below this, no face may be found at all
# Colour that brightness does not explain, over the mean brightness.
COLOURLESS = 0.004
WARMING = 2.0  # seconds that a camera may take to adjust to the lamp
LONGEST = 120.0  # seconds that one face, which may be a poster's, keeps the lamp lit


def has_colour(pixels: Array) -> bool:
    """An infrared picture may be tinted, but all of it alike."""
    small = cv2.resize(cv2.resize(pixels, (96, 96)), (12, 12), interpolation=cv2.INTER_AREA)
    values = cv2.cvtColor(small.astype(np.float32) / 255, cv2.COLOR_BGR2YCrCb).reshape(-1, 3)
    luma, chroma = values[:, :1] - values[:, 0].mean(), values[:, 1:] - values[:, 1:].mean(0)
    rest = chroma - luma * (luma.T @ chroma) / (luma.T @ luma + 1e-6)
    return bool(rest.std() > max(0.4 / 255, COLOURLESS * values[:, 0].mean()))


def light_of(pixels: Array, small: Array) -> Light:
    return "dusk" if small.mean() < DIM_VIEW else "day" if has_colour(pixels) else "infrared"


def light_before_a_wall(light: Light, is_face_grey: bool) -> Light:
    """Return the true light of a plain wall that seems to be in this one.

    A wall of one colour looks just like a tinted infrared picture, so only a face can tell.
    """
    return "day" if light == "infrared" and not is_face_grey else light


class Lamp:
    """Lit for someone who comes in the dark. It stays on after them, so the lit scene is learnt."""

    def __init__(self, switch: Callable[[bool], None]) -> None:
        self.seconds: float | None = None  # None if the door has no lamp
        self.is_lit, self._switch = False, switch
        self._switched_at = self._wanted_at = float("-inf")
        self._was_wanted = False
        self._before: Array | None = None

    def stay_lit_for(self, seconds: float | None) -> None:
        self.seconds = seconds

    def is_warming(self, now: float) -> bool:
        return self.is_lit and now - self._switched_at < WARMING

    def update(self, small: Array | None, now: float, is_awaited: bool, is_dark: bool) -> None:
        """`is_awaited`: someone is at the door, or the scene is yet to be learnt."""
        is_stirring = self.seconds is not None and small is not None and self._stirs(small, now)
        if self.is_lit:
            if is_awaited and now - self._switched_at < LONGEST:
                self._wanted_at = now
            is_wanted = self.seconds is not None and now - self._wanted_at < self.seconds
        else:
            has_just_come = is_awaited and is_dark and not self._was_wanted
            is_wanted, self._wanted_at = (
                self.seconds is not None and (has_just_come or is_stirring),
                now,
            )
        self._was_wanted = is_awaited and (self.is_lit or self._was_wanted)
        if is_wanted != self.is_lit:
            self.is_lit, self._switched_at = is_wanted, now
        self._switch(self.is_lit)

    def _stirs(self, small: Array, now: float) -> bool:
        """Movement, in a view that is too dark to show a face."""
        before, self._before = self._before, cv2.blur(small, (5, 5))
        if before is None or small.mean() >= BLIND or now - self._switched_at < WARMING:
            return False
        return bool((abs(self._before - before) >= 3).mean() > 0.01)
