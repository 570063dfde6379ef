"""The alarm of the fire input."""

from facevote_access.events import Code, Event, Report
from facevote_device.hardware.fittings import Fittings
from facevote_device.hardware.inputs import FireInput
from facevote_device.system.clock import Clock

SETTLES = 2.0  # seconds after its pin is claimed, in which an input may wrongly read as inactive


class FireAlarm:
    """It stands while the input is active. Any thread may look at it, but only one may `read`."""

    def __init__(self, parts: Fittings, clock: Clock, report: Report) -> None:
        self._parts, self._clock, self._report = parts, clock, report
        self.since: float | None = None
        self.count = 0  # of alarms, so that nobody misses a short one
        self.is_unknown = True  # there may be a fire that the input has yet to show
        self.is_seen_inactive = False  # which a door with no input never is
        self._input: FireInput | None = None
        self._settles_at = float("-inf")

    @property
    def standing(self) -> frozenset[Code]:
        return frozenset() if self.since is None else frozenset({"fire"})

    def read(self) -> None:
        fitted, now = self._parts.fire, self._clock.seconds()
        if fitted is not self._input:
            self._input, self._settles_at = fitted, now + SETTLES
        is_active = bool(fitted and fitted.is_active())
        if fitted and not is_active and now < self._settles_at:
            self.is_unknown, self.is_seen_inactive = True, False
            return
        self.is_seen_inactive = bool(fitted) and not is_active
        self._follow(is_active, now)
        self.is_unknown = False  # last, so that no thread sees it before the alarm

    def _follow(self, is_active: bool, now: float) -> None:
        if is_active and self.since is None:
            self.since = now
            self.count += 1
            self._report(Event("alarm", "fire", "the fire input is active"))
        elif not is_active and self.since is not None:
            self.since = None
            self._report(Event("recovered", "fire", "the fire input is no longer active"))
