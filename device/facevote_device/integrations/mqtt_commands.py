"""The commands that a door takes over MQTT. None that opens it is obeyed late or twice."""

from typing import Literal

import msgspec

from facevote_access.credentials import Remote
from facevote_device.entrance import Entrance
from facevote_device.system.clock import Clock

FRESH = 5.0  # seconds by which a command's time may differ from ours


class Command(msgspec.Struct):
    command: Literal["LOCK", "UNLOCK"]
    time: float  # Unix seconds


class Commands:
    def __init__(self, door: Entrance, clock: Clock) -> None:
        self._door, self._clock = door, clock
        self._newest = clock.calendar().timestamp()

    def obey(self, payload: bytes) -> str | None:
        """Carry out a command, or say why not."""
        try:
            command = msgspec.json.decode(payload, type=Command)
        except (ValueError, RecursionError, msgspec.DecodeError):
            return "it is not JSON with a command and a time"
        if command.command == "LOCK":  # safe however late it is
            self._door.relock()
            return None
        now = self._clock.calendar().timestamp()
        age = now - command.time
        is_fresh = abs(age) <= FRESH
        if not is_fresh:
            return f"its time is {age:.3g} s behind this door's clock"
        # If the last command now lies in the future, it came while the clock was wrong.
        if command.time <= self._newest <= now + FRESH:
            return "it is no newer than the last"
        self._newest = command.time
        self._door.present(Remote("unlock over MQTT"))
        return None
