"""What a reader says of itself: whether it has been opened, and whether its power failed."""

from collections.abc import Mapping

from facevote_access.events import Event, Report

ITSELF = 0  # the readers that are attached to a converter count from 1


class Condition:
    """It outlasts a session, so an opened reader does not end its alarm by falling silent."""

    def __init__(self, name: str, report: Report) -> None:
        self._title, self._report = f'the reader "{name}"', report
        self._is_open: dict[int, bool] = {}
        self._lacks_power = False
        self.tamper: str | None = None  # the alarm's reason, while it stands

    def note_cases(self, is_open: Mapping[int, bool]) -> None:
        """Take in the tamper switches of some parts. The others stay as they last were."""
        self._is_open.update(is_open)
        if any(self._is_open.values()) and not self.tamper:
            self.tamper = f"{self._title} has been opened, or taken off its wall"
            self._report(Event("alarm", "tamper", self.tamper))
        elif self.tamper and not any(self._is_open.values()):
            self.tamper = None
            self._report(Event("recovered", "tamper", f"{self._title} is closed again"))

    def note_power(self, has_failed: bool) -> None:
        """It is logged and does not stand, since many readers say this each time they start."""
        if has_failed and not self._lacks_power:
            self._report(Event("fault", "reader-power", f"{self._title} reports a power failure"))
        elif self._lacks_power and not has_failed:
            self._report(Event("recovered", "reader-power", f"{self._title} has its power"))
        self._lacks_power = has_failed
