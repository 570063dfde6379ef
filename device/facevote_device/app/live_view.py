"""Handing the camera's view from the door's main thread to another, in memory."""

from concurrent.futures import CancelledError, Future
from queue import SimpleQueue
from typing import NamedTuple

from msgspec.structs import replace

from facevote_access.events import Event, Report
from facevote_access.view import View
from facevote_device.system.clock import Clock
from facevote_device.vision.health import LOST
from facevote_device.vision.view import describe
from facevote_device.vision.view_monitor import ViewMonitor

TAKEN_UP_WITHIN = 5.0  # seconds; an older request must not adopt whatever the camera sees by then
ADOPTING = 15.0  # seconds to wait for a steady, empty view
NO_PICTURE = View(b"", [], 0.0, None, "dusk", "not learnt", is_plain=False, size=(0, 0))


class Request(NamedTuple):
    adopts: bool
    answer: Future[View | None]


class LiveView:
    def __init__(self, monitor: ViewMonitor, clock: Clock, report: Report) -> None:
        self._monitor, self._clock, self._report = monitor, clock, report
        self._requests: SimpleQueue[Request] = SimpleQueue()
        self._adoptions: list[Request] = []  # those that wait for the scene to be adopted
        self._adopting_since = 0.0
        self._is_closed = False

    def ask(self, adopt: bool) -> View | None:
        """Wait for the view, on any thread but the main one. None if the door does not answer.

        With `adopt`, the view is first adopted as the scene, or else says why it was not.
        """
        answer: Future[View | None] = Future()
        self._requests.put(Request(adopt, answer))
        if self._is_closed:
            return None
        try:
            return _result(answer)
        except (TimeoutError, CancelledError):
            return None

    def answer(self) -> None:
        """Answer whoever has asked. The main thread calls this at every step."""
        for request in self._take_requests():
            if request.adopts:
                self._monitor.scene.adopt()
                self._adoptions.append(request)
                self._adopting_since = self._clock.seconds()
            else:
                request.answer.set_result(self._describe())
        if self._adoptions:
            self._follow_adoption()

    def close(self) -> None:
        self._is_closed = True
        for request in (*self._take_requests(), *self._adoptions):
            request.answer.set_result(None)
        self._adoptions = []

    def _take_requests(self) -> list[Request]:
        """Return the new requests, less those whose askers have given up."""
        requests = []
        while not self._requests.empty():
            request = self._requests.get()
            if request.answer.set_running_or_notify_cancel():
                requests.append(request)
        return requests

    def _follow_adoption(self) -> None:
        scene = self._monitor.scene
        is_overdue = self._clock.seconds() - self._adopting_since > ADOPTING
        if not scene.is_adopting:
            view = replace(self._describe(), is_adopted=True)
            reason = "the owner adopted the view as the scene"
            self._report(Event("reloaded", "scene-adopted", reason))
        elif is_overdue or self._monitor.health.fault == LOST:
            scene.stop_adopting()
            view = self._describe()
            view = replace(view, adoption_failure=why_not_adopted(view))
        else:
            return
        adoptions, self._adoptions = self._adoptions, []
        for request in adoptions:
            request.answer.set_result(view)

    def _describe(self) -> View:
        view = describe(self._monitor) or NO_PICTURE
        code = self._monitor.health.fault
        cause = self._monitor.faults.get(code) if code else None
        return replace(view, fault=cause or view.fault)


def _result(answer: Future[View | None]) -> View | None:
    try:
        return answer.result(TAKEN_UP_WITHIN)
    except TimeoutError:
        answer.cancel()  # this does nothing once the main thread has taken it up
        return answer.result(ADOPTING + TAKEN_UP_WITHIN)


def why_not_adopted(view: View) -> str:
    """Return the likeliest reason, from the view at the end of a failed adoption."""
    if view.fault:
        return view.fault
    if not view.picture:
        return "the camera has given no picture"
    if view.faces:
        return "someone is in view"
    return "the view must be lit, steady and free of faces"
