"""Giving someone a few seconds to try the turn, and keeping the best of it."""

from collections.abc import Callable

from msgspec.structs import replace

from facevote_access.advice import shown_turn, turn_in_words
from facevote_access.signs import TURN_INSTRUCTION
from facevote_access.view import View

TO_COME, TO_TURN = 3.0, 8.0  # seconds; the second is as long as a door waits for a turn
STEP = 0.2  # of the needed turn, between reports of progress
INVITATION = "This door asks for no turn of the head. You can try one now, if you like."


class TurnTrial:
    def __init__(self, tell: Callable[[str], None], needs_turn: bool) -> None:
        self._tell, self._told = tell, 0.0
        self._needs_turn, self._has_asked = needs_turn, False
        self._best: View | None = None
        self._began: float | None = None
        self._measured_since: float | None = None

    @property
    def has_passed(self) -> bool:
        return self._best is not None and _share(self._best) >= 1

    def see(self, view: View, now: float) -> None:
        if self._began is None:
            self._began = now
        if not (self._has_asked or view.fault):  # a camera with a fault cannot see the turn
            self._has_asked = True
            self._tell(TURN_INSTRUCTION if self._needs_turn else INVITATION)
        if self._measured_since is None and shown_turn(view) is not None:
            self._measured_since = now
        if view.faces and (self._best is None or _share(view) >= _share(self._best)):
            self._best = view
        if self._told + STEP <= _share(view) < 1:
            self._told = _share(view)
            self._tell(f"Turned {turn_in_words(self._told, self._needs_turn)}...")

    def is_over(self, now: float) -> bool:
        """The time to turn begins once there is a face to measure."""
        if self._measured_since is not None:
            return self.has_passed or now - self._measured_since >= TO_TURN
        return self._began is None or now - self._began >= TO_COME

    def at_its_best(self, last: View) -> View:
        """Return the last view, with the picture and the faces of the best turn."""
        if not (best := self._best):
            return last
        return replace(last, picture=best.picture, faces=best.faces, light=best.light)


def _share(view: View) -> float:
    """A face that was not measured ranks below one that did not turn."""
    turn = shown_turn(view)
    return -1.0 if turn is None else turn
