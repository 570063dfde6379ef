"""What the doors are doing just now, and what waits to be told to them. None of it is stored."""

import threading
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime

from msgspec.structs import replace

from facevote_access.protocol import HOLD, Command, Status
from facevote_access.view import View
from facevote_console.site.clock import Clock

OFFLINE_AFTER = 3 * HOLD  # seconds, like the next ones
COMMAND_LASTS, VIEW_LASTS = 2.0, 5.0
COPY_GONE_AFTER = 15.0
RUNS_REMEMBERED = 10
OPENING = ("unlock", "hold")  # no copy of a door is given these commands
NEVER = float("-inf")


@dataclass
class Attempt:
    """A command whose outcome someone waits for."""

    sent: float
    at: datetime  # the same moment, for a page
    outcome: str | None = None  # once the door has answered: its code, or its words for a failure


@dataclass
class Connection:
    clock: Clock
    status: Status | None = None
    heard: float = NEVER
    skew: float = 0.0  # seconds by which its clock is ahead
    commands: list[tuple[float, Command]] = field(default_factory=list)
    attempts: dict[str, Attempt] = field(default_factory=dict)  # the latest, by verb
    woken: float = NEVER
    view: View | None = None
    viewed: float = NEVER
    asked_for_pictures: float = NEVER
    aimers: dict[str | None, float] = field(default_factory=dict)  # last looks, by session
    runs: dict[str, Status] = field(default_factory=dict)  # what each start last said, in order
    alternated: float = NEVER  # when a start spoke again, after a later one had

    @property
    def live(self) -> Status | None:
        is_recent = self.clock.seconds() - self.heard < OFFLINE_AFTER
        return self.status if is_recent and self.status and self.status.mode == "live" else None

    @property
    def is_copied(self) -> bool:
        """Whether two devices are calling with this door's secret."""
        return self.clock.seconds() - self.alternated < COPY_GONE_AFTER

    @property
    def fresh_view(self) -> View | None:
        return self.view if self.clock.seconds() - self.viewed <= VIEW_LASTS else None


class Presence:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self.connections: defaultdict[str, Connection] = defaultdict(lambda: Connection(clock))
        self._wake_poll: Callable[[str], None] = lambda door: None
        self._alarms: dict[float, float] = {}  # the calendar's time, by steady seconds
        self._guard = threading.Lock()

    def hear(self, door: str, status: Status) -> bool:
        """Note a door's status, and say whether it holds something new."""
        if status.shown_card and status.shown_card.ending:
            status = replace(status, shown_card=replace(status.shown_card, ending=""))
        line, now = self.connections[door], self._clock.seconds()
        run = status.run if status.mode == "live" else ""  # a replay beside a live door is no copy
        with self._guard:
            named = [each for each in line.runs if each]
            if run in named[:-1]:
                line.alternated = now
            before = line.runs.pop(run, None)
            line.runs[run] = status
            if len(line.runs) > RUNS_REMEMBERED:
                del line.runs[next(iter(line.runs))]
            line.status, line.heard = status, now
            line.skew = status.clock - self._clock.stamp()
        return before is None or replace(before, clock=status.clock) != status

    def forget(self, door: str) -> None:
        """Forget all that a door's former device said, and all that waited for it."""
        self.connections[door] = Connection(self._clock)
        self.wake(door)

    def on_wake(self, listener: Callable[[str], None]) -> None:
        """Have `listener` called with a door's id whenever its held poll should end."""
        self._wake_poll = listener

    def wake(self, door: str) -> None:
        """End a door's held request."""
        self.connections[door].woken = self._clock.seconds()
        self._wake_poll(door)

    def send(self, door: str, command: Command) -> None:
        with self._guard:
            self.connections[door].commands.append((self._clock.seconds(), command))
        self.wake(door)

    def withdraw(self, door: str, verb: str) -> None:
        """Drop any such command that still waits."""
        line = self.connections[door]
        with self._guard:
            line.commands = [each for each in line.commands if each[1].verb != verb]

    def take(self, door: str, asked: float) -> list[Command]:
        """Hand out each waiting command once, and only while it is fresh."""
        line, now = self.connections[door], self._clock.seconds()
        with self._guard:
            waiting, line.commands = line.commands, []
        return [
            replace(command, after=sent - asked)
            for sent, command in waiting
            if now - sent < COMMAND_LASTS and not (line.is_copied and command.verb in OPENING)
        ]

    def expect(self, door: str, verb: str) -> None:
        if verb in OPENING:
            self.forget_openings(door)
        self.connections[door].attempts[verb] = Attempt(self._clock.seconds(), self._clock.now())

    def forget_openings(self, door: str) -> None:
        """Forget what came of a door's last unlock or hold, since something newer has happened."""
        for verb in OPENING:
            self.connections[door].attempts.pop(verb, None)

    def conclude(self, door: str, verb: str, outcome: str) -> None:
        if attempt := self.connections[door].attempts.get(verb):
            attempt.outcome = outcome

    def show(self, door: str, view: View) -> None:
        line = self.connections[door]
        line.view, line.viewed = view, self._clock.seconds()
        if view.is_adopted:
            self.conclude(door, "adopt", "scene-adopted")
        elif view.adoption_failure:
            self.conclude(door, "adopt", view.adoption_failure)

    def forget_old_views(self) -> None:
        for line in list(self.connections.values()):
            if not line.fresh_view:
                line.view = None

    def note_alarm(self) -> None:
        """Note that an alarm has just arrived, so that no jump of the clock can make it old."""
        with self._guard:
            self._alarms.setdefault(self._clock.seconds() // 60 * 60, self._clock.stamp())

    def alarms_begin(self, within: float) -> float:
        """Return a time of receipt that takes in every alarm of the last `within` seconds."""
        oldest = self._clock.seconds() - within
        with self._guard:
            self._alarms = {at: stamp for at, stamp in self._alarms.items() if at > oldest}
            return min([self._clock.stamp() - within, *self._alarms.values()])
