"""Offering the passes that the camera reads, and knowing while a guest is at the door."""

from collections.abc import Callable

from facevote_access.keys import key_digest
from facevote_device.entrance import Entrance
from facevote_device.rules.rulebook import Setup
from facevote_device.vision.view_monitor import ViewMonitor

GUEST_STAYS = 8.0  # seconds after their pass is put away


class Guests:
    def __init__(self, monitor: ViewMonitor, door: Entrance) -> None:
        self._monitor, self._door = monitor, door
        self._pass, self._until = "", float("-inf")  # the last true pass

    def offer_passes(self, setup: Setup, now: float, is_stale: Callable[[float], bool]) -> None:
        keys = setup.rules.keys
        for code in self._monitor.new_passes:
            if is_stale(now):
                self._monitor.passes.forget(code)  # a later frame may then offer it
                continue
            self._door.offer("pass", code)
            if key_digest("pass", code, keys.salt) in keys.guests:
                self._pass = code
        if self._pass in self._monitor.passes.in_view:
            self._until = now + GUEST_STAYS

    def is_one_here(self, now: float) -> bool:
        return now < self._until
