"""What the doors are doing just now, and what waits to be told to them. None of it is stored."""

import threading
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field

from msgspec.structs import replace

from facevote_access.protocol import HOLD, Command, Status
from facevote_access.view import View
from facevote_console.site.clock import Clock

OFFLINE_AFTER = 3 * HOLD  # seconds
COMMAND_LASTS, VIEW_LASTS = 2.0, 5.0


@dataclass
class Connection:
    clock: Clock
    status: Status | None = None
    heard: float = float("-inf")
    skew: float = 0.0  # seconds by which its clock is ahead
    commands: list[tuple[float, Command]] = field(default_factory=list)
    woken: float = float("-inf")
    view: View | None = None
    viewed: float = float("-inf")

    @property
    def live(self) -> Status | None:
        is_recent = self.clock.seconds() - self.heard < OFFLINE_AFTER
        return self.status if is_recent and self.status and self.status.mode == "live" else None


class Presence:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self.connections: defaultdict[str, Connection] = defaultdict(lambda: Connection(clock))
        self.ring: Callable[[str], None] = lambda door: None
        self._guard = threading.Lock()

    def hear(self, door: str, status: Status) -> bool:
        """Whether it says something new."""
        line = self.connections[door]
        is_new = line.status is None or replace(line.status, clock=status.clock) != status
        line.status, line.heard, line.skew = (
            status,
            self._clock.seconds(),
            status.clock - self._clock.stamp(),
        )
        return is_new

    def wake(self, door: str) -> None:
        """End its held request."""
        self.connections[door].woken = self._clock.seconds()
        self.ring(door)

    def send(self, door: str, command: Command) -> None:
        with self._guard:
            self.connections[door].commands.append((self._clock.seconds(), command))
        self.wake(door)

    def take(self, door: str, asked: float) -> list[Command]:
        """Each is handed out once, and only while it is fresh."""
        with self._guard:
            waiting, self.connections[door].commands = self.connections[door].commands, []
        now = self._clock.seconds()
        return [replace(x, after=at - asked) for at, x in waiting if now - at < COMMAND_LASTS]

    def show(self, door: str, view: View) -> None:
        self.connections[door].view, self.connections[door].viewed = view, self._clock.seconds()

    def forget_old_views(self) -> None:
        for line in list(self.connections.values()):
            if self._clock.seconds() - line.viewed > VIEW_LASTS:
                line.view = None
