"""The alarm of the fire input."""

from facevote_access.events import Code, Event, Report
from facevote_device.hardware.fittings import Fittings
from facevote_device.system.clock import Clock


class FireAlarm:
    """It stands while the input is active. Any thread may look at it, but only one may `read`."""

    def __init__(self, parts: Fittings, clock: Clock, report: Report) -> None:
        self._parts, self._clock, self._report = parts, clock, report
        self.since: float | None = None
        self.count = 0  # of alarms, so that nobody misses a short one

    @property
    def standing(self) -> frozenset[Code]:
        return frozenset() if self.since is None else frozenset({"fire"})

    def read(self) -> None:
        is_active = bool(self._parts.fire and self._parts.fire.is_active())
        if is_active and self.since is None:
            self.since = self._clock.seconds()
            self.count += 1
            self._report(Event("alarm", "fire", "the fire input is active"))
        elif not is_active and self.since is not None:
            self.since = None
            self._report(Event("recovered", "fire", "the fire input is no longer active"))
