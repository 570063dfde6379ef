"""Making the lock that the settings describe. A new kind of lock is a branch here."""

from facevote_device.hardware.locks.lock import Lock, NoLock
from facevote_device.hardware.locks.relay import Relay
from facevote_device.hardware.pins import Pins
from facevote_device.settings import schema


def make_lock(settings: schema.Lock | None, pins: Pins | None) -> Lock:
    if settings is None or pins is None:
        return NoLock()
    return Relay(pins, settings)
