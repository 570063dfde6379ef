"""The parts that are fitted at a door, as its settings describe them."""

from facevote_access.events import Report
from facevote_device.hardware.indicators import Indicator, Lamp
from facevote_device.hardware.inputs import Button, Contact, ExitButton, FireInput
from facevote_device.hardware.locks.kinds import make_lock
from facevote_device.hardware.locks.lock import NoLock
from facevote_device.hardware.locks.timed_lock import TimedLock
from facevote_device.hardware.pins import Pins
from facevote_device.settings.schema import Settings
from facevote_models.errors import FacevoteError


class Fittings:
    """It starts with no parts. Its caller keeps threads apart."""

    def __init__(self, pins: Pins | None, report: Report) -> None:
        self._pins, self._report = pins, report
        self._settings = Settings()
        self.timed_lock = TimedLock(NoLock(), None, report)
        self.button: ExitButton | None = None
        self.contact: Contact | None = None
        self.fire: FireInput | None = None
        self.bell: Button | None = None
        self.indicator: Indicator | None = None
        self.lamp: Lamp | None = None

    def change(self, settings: Settings) -> None:
        """Replace only the parts whose settings differ.

        If a pin cannot be claimed, the old parts come back, and FacevoteError is raised.
        """
        old = self._settings
        try:
            self._replace(old, settings)
        except FacevoteError:
            try:
                self._replace(settings, old)
            except FacevoteError as error:
                raise OSError(f"cannot go back to the old pins: {error}") from None
            raise
        self._settings = settings

    def switch_lights_off(self) -> None:
        for light in (self.indicator, self.lamp):
            if light:
                light.close()

    def _replace(self, old: Settings, new: Settings) -> None:
        # Two parts may swap pins, so each old one lets go before any new one is made.
        self._remove(old, new)
        if new.lock != old.lock:
            self.timed_lock = TimedLock(make_lock(new.lock, self._pins), new.lock, self._report)
        if self._pins is None:
            return
        if new.exit_button and not self.button:
            self.button = ExitButton(self._pins, new.exit_button)
        if new.contact and not self.contact:
            self.contact = Contact(self._pins, new.contact)
        if new.fire and not self.fire:
            self.fire = FireInput(self._pins, new.fire)
        if new.doorbell and not self.bell:
            self.bell = Button(self._pins, new.doorbell)
        if new.indicator and not self.indicator:
            self.indicator = Indicator(self._pins, new.indicator)
        if new.lamp and not self.lamp:
            self.lamp = Lamp(self._pins, new.lamp)

    def _remove(self, old: Settings, new: Settings) -> None:
        if new.lock != old.lock:
            self.timed_lock.end("stopping")
            self.timed_lock = TimedLock(NoLock(), None, self._report)
        if new.exit_button != old.exit_button:
            self.button = None
        if new.contact != old.contact:
            self.contact = None
        if new.fire != old.fire:
            self.fire = None
        if new.doorbell != old.doorbell:
            self.bell = None
        if self.indicator and new.indicator != old.indicator:
            self.indicator.close()
            self.indicator = None
        if self.lamp and new.lamp != old.lamp:
            self.lamp.close()
            self.lamp = None
