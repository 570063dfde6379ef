"""The commands that a door takes over MQTT. None that opens it is obeyed late or twice."""

from typing import Literal

import msgspec

from facevote_access.credentials import Remote
from facevote_access.open_messages import LONGEST_HOLD
from facevote_device.entrance import Entrance
from facevote_device.system.clock import Clock

FRESH = 5.0  # seconds by which a command's time may differ from ours


class Command(msgspec.Struct):
    command: Literal["LOCK", "UNLOCK", "HOLD", "LOCK_NOW"]
    time: float  # Unix seconds
    minutes: float = 0  # of a hold


class Commands:
    def __init__(self, door: Entrance, clock: Clock) -> None:
        self._door, self._clock = door, clock
        self._newest = clock.calendar().timestamp()
        self._locked_at = float("-inf")  # when the last LOCK came

    def obey(self, payload: bytes | bytearray) -> str | None:
        """Carry out a command, or say why not."""
        try:
            command = msgspec.json.decode(payload, type=Command)
        except (ValueError, RecursionError, msgspec.DecodeError):
            return "it is not JSON with a command and a time"
        now = self._clock.calendar().timestamp()
        if command.command == "LOCK":  # safe however late it is, like the next
            self._door.relock()
            self._locked_at = now
        elif command.command == "LOCK_NOW":
            self._door.lock_now("locked over MQTT")
            if self._newest < command.time <= now + FRESH:  # so that no hold can overtake it
                self._newest = command.time
        elif objection := self._objection(command, now):
            return objection
        else:
            self._open(command, now - command.time)
        return None

    def _objection(self, command: Command, now: float) -> str | None:
        age = now - command.time
        is_fresh = abs(age) <= FRESH
        if not is_fresh:
            return f"its time is {age:.3g} s behind this door's clock"
        # If the last command now lies in the future, it came while the clock was wrong.
        if command.time <= self._newest <= now + FRESH:
            return "it is no newer than the last"
        if command.command == "HOLD" and command.time < self._locked_at <= now:
            return "it is no newer than the last LOCK"
        if command.command == "HOLD" and not 0 < command.minutes <= LONGEST_HOLD:
            return f"a hold needs minutes, over 0 and at most {LONGEST_HOLD}"
        return None

    def _open(self, command: Command, age: float) -> None:
        """The door decides, and logs a refusal itself."""
        self._newest = command.time
        if command.command == "HOLD":
            self._door.hold(Remote("held open over MQTT"), command.minutes, age)
        else:
            self._door.present(Remote("unlock over MQTT"))
