"""What happens at a door."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

Kind = Literal[
    "granted",
    "denied",
    "throttled",
    "exit",
    "remote",
    "unlocked",
    "locked",
    "opened",
    "closed",
    "alarm",
    "fault",
    "recovered",
    "started",
    "reloaded",
    "stopped",
]


@dataclass(frozen=True)
class Event:
    kind: Kind
    reason: str
    person: str | None = None
    score: float | None = None
    snapshot: bytes | None = field(default=None, repr=False)  # JPEG


@dataclass(frozen=True)
class Record:
    """An event with its circumstances, as it is logged and published."""

    event: Event
    time: datetime
    model: str
    replay: bool = False
    frame: int | None = None  # of a replay, from 0

    def to_json(self) -> dict[str, Any]:
        return {
            "time": self.time.isoformat(timespec="milliseconds"),
            "event": self.event.kind,
            "person": self.event.person,
            "reason": self.event.reason,
            "score": self.event.score,
            "model": self.model,
            "replay": self.replay,
            "frame": self.frame,
        }

    def __str__(self) -> str:
        event = self.event
        who = f" {event.person}" if event.person else ""
        score = "" if event.score is None else f" (score {event.score:.2f})"
        label = " [replay]" if self.replay else ""
        return f"{self.time:%Y-%m-%d %H:%M:%S}{label} {event.kind}{who}: {event.reason}{score}"
