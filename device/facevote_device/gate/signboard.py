"""What the door is telling its visitor just now."""

import threading
from collections.abc import Callable

from facevote_access.signs import Shown, Sign, choose
from facevote_device.system.clock import Clock


class Signboard:
    """Lights read it, so a rewired one misses nothing. Any thread may call it."""

    def __init__(
        self, clock: Clock, prompt: Callable[[bool], None], ask_for_key: Callable[[], None]
    ) -> None:
        """`prompt` hears when the asking for a turn begins and ends. Neither callback may wait."""
        self._clock, self._prompt, self._ask_for_key = clock, prompt, ask_for_key
        self._answer: Shown | None = None
        self._turn: Shown | None = None
        self._ring: Shown | None = None
        self._is_camera_waiting = False
        self._guard = threading.RLock()

    @property
    def is_asking_for_turn(self) -> bool:
        return self._turn is not None

    def current(self) -> Shown | None:
        now = self._clock.seconds()
        return choose(self._ring, None, now) or choose(self._answer, self._turn, now)

    def show(self, sign: Sign) -> None:
        self._answer, self._ring = Shown(sign, self._clock.seconds()), None
        if sign == "key":
            self._ask_for_key()

    def show_ring(self) -> None:
        """Show for a moment that the bell rang. Whatever was being asked for then comes back."""
        self._ring = Shown("rang", self._clock.seconds())

    def ask_for_turn(self, is_wanted: bool) -> None:
        with self._guard:
            self._is_camera_waiting = is_wanted
            self._set_asking(is_wanted)

    def pause_asking(self) -> None:
        """Stop asking, though the camera goes on waiting."""
        with self._guard:
            self._set_asking(False)

    def resume_asking(self) -> None:
        with self._guard:
            self._set_asking(self._is_camera_waiting)

    def _set_asking(self, is_asking: bool) -> None:
        if is_asking != self.is_asking_for_turn:
            self._turn = Shown("turn", self._clock.seconds()) if is_asking else None
            self._prompt(is_asking)
