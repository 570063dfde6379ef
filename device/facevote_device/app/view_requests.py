"""Asking a running door for its view, through two files in its state. It opens no port for this."""

import shlex
import time
from contextlib import suppress

import msgspec

from facevote_access.view import View
from facevote_device.state.folder import DoorState
from facevote_device.vision.view import describe
from facevote_device.vision.view_monitor import ViewMonitor
from facevote_models.errors import FacevoteError

QUESTION, ANSWER = "question", "answer"
LOOK, ADOPT = b"look", b"adopt"
CHECK_EVERY = 0.3  # seconds
PICKED_UP_WITHIN, ADOPTING, STALE = 1.5, 15.0, 5.0  # seconds


def ask(state: DoorState, adopt: bool) -> View | None:
    """None if no door is running."""
    question, answer = state.folder / QUESTION, state.folder / ANSWER
    if not state.last_good():
        return None
    began = time.monotonic()
    try:
        answer.unlink(missing_ok=True)
        state.write(QUESTION, ADOPT if adopt else LOOK)
        while (data := state.read(ANSWER)) is None:
            waited = time.monotonic() - began
            if waited > PICKED_UP_WITHIN and question.exists():
                return None
            if waited > ADOPTING + STALE:
                raise FacevoteError("the running door does not answer")
            time.sleep(0.05)
    finally:
        question.unlink(missing_ok=True)
        answer.unlink(missing_ok=True)
    if isinstance(said := msgspec.msgpack.decode(data, type=View | str | None), View):
        return said
    # An older door gives no cause, and nor does one that is still waiting for its camera.
    config = f" --config {shlex.quote(str(state.config))}" if state.config else ""
    cause = said or f"see facevote log --event fault{config}"
    raise FacevoteError(f"the running door has no picture: {cause}")


class Answerer:
    def __init__(self, state: DoorState, monitor: ViewMonitor) -> None:
        self._state, self._monitor = state, monitor
        self._checked_at = float("-inf")
        self._answered_at: float | None = float("-inf")  # one may be left from the last run
        self._adopting_since: float | None = None

    def step(self, now: float) -> bool:
        """Whether the owner has just adopted a scene."""
        if now - self._checked_at < CHECK_EVERY:
            return False
        self._checked_at, scene = now, self._monitor.scene
        with suppress(OSError, FacevoteError):  # whoever asked is told that no answer came
            if self._answered_at is not None and now - self._answered_at > STALE:
                self._answered_at = None
                (self._state.folder / ANSWER).unlink(missing_ok=True)  # it may show a face
            if (question := self._take_question()) == ADOPT:
                scene.adopt()
                self._adopting_since = now
            elif question == LOOK:
                self._answer(now, False)
            since = self._adopting_since
            if since is not None and (not scene.is_adopting or now - since > ADOPTING):
                is_adopted, scene.is_adopting, self._adopting_since = (
                    not scene.is_adopting,
                    False,
                    None,
                )
                self._answer(now, is_adopted)
                return is_adopted
        return False

    def _take_question(self) -> bytes | None:
        """One that its asker left behind must not adopt whatever the camera sees much later."""
        if (question := self._state.read(QUESTION)) is None:
            return None
        path = self._state.folder / QUESTION
        age = time.time() - path.stat().st_mtime
        path.unlink()
        return question if abs(age) < STALE else None

    def _answer(self, now: float, is_adopted: bool) -> None:
        """The answer is the view, or else the words of the camera's fault if there is one."""
        code = self._monitor.health.fault
        fault = self._monitor.faults.get(code) if code else None
        if view := describe(self._monitor):
            view.is_adopted, view.fault = is_adopted, fault or view.fault
        self._state.write(ANSWER, msgspec.msgpack.encode(view or fault))
        self._answered_at = now
