"""Asking a running door for its view, from another process."""

import shlex
import time

import msgspec

from facevote_access.view import View
from facevote_device.app.live_view import NO_PICTURE
from facevote_device.app.view_socket import ANSWERS_WITHIN, request_view
from facevote_device.state.folder import DoorState
from facevote_models.errors import FacevoteError

QUESTION, ANSWER = "question", "answer"  # files in the state of a door that has no socket
PICKED_UP_WITHIN = 1.5  # seconds


def ask(state: DoorState, adopt: bool) -> View | None:
    """Return the running door's view, or None if no door is running."""
    view = request_view(state, adopt) or _ask_through_files(state, adopt)
    if view is None or view.picture:
        return view
    cause = view.fault
    if cause is None:  # the door is still waiting for its camera, or is too old to say
        cause = "see facevote log --event fault"
        if state.config:
            cause += f" --config {shlex.quote(str(state.config))}"
    raise FacevoteError(f"the running door has no picture: {cause}")


def _ask_through_files(state: DoorState, adopt: bool) -> View | None:
    """Ask a door that was started before an upgrade, and still holds the camera and the scene."""
    if not state.last_good():
        return None
    question, answer = state.folder / QUESTION, state.folder / ANSWER
    began = time.monotonic()
    try:
        answer.unlink(missing_ok=True)
        state.write(QUESTION, b"adopt" if adopt else b"look")
        while (data := state.read(ANSWER)) is None:
            waited = time.monotonic() - began
            if waited > PICKED_UP_WITHIN and question.exists():
                return None
            if waited > ANSWERS_WITHIN:
                raise FacevoteError("the running door does not answer")
            time.sleep(0.05)
    finally:
        question.unlink(missing_ok=True)
        answer.unlink(missing_ok=True)
    said = msgspec.msgpack.decode(data, type=View | str | None)
    return said if isinstance(said, View) else msgspec.structs.replace(NO_PICTURE, fault=said)
