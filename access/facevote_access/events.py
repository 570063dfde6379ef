"""What happens at a door."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

Kind = Literal[
    "granted",
    "denied",
    "throttled",
    "exit",
    "remote",
    "ring",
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
# What programs go by. docs/door.md lists which code comes with which kind.
Code = Literal[
    # ways in, and what ends an unlock
    "face", "pin", "card", "pass", "face-pin", "face-card", "card-pin", "face-card-pin",
    "remote", "exit-button", "time-up", "door-opened", "stopping",
    # standing open, and what ends it
    "open-hours", "hold", "lock-now", "fire", "evacuation", "starting",
    # a key that is not enough
    "wrong-pin", "pin-paused", "unknown-card", "unknown-pass", "pass-used", "second-factor",
    # a face that is not enough
    "unknown", "unsteady", "spoof", "too-dark", "too-small", "turned-away", "covered", "no-colour",
    "scene-unknown", "no-turn", "no-arrival",
    # the rules
    "revoked", "renamed", "not-started", "expired", "outside-hours", "clock-not-set",
    "rules-in-doubt", "no-spoof-check", "remote-off", "no-access", "holiday", "locked-down",
    "face-withheld",
    # the door itself
    "contact", "forced-open", "held-open", "many-refusals", "live", "replay", "reload",
    "scene-adopted", "duress", "pin-guessing", "tamper",
    # what rang the doorbell
    "bell-button", "bell-key", "bell-message", "visitor-waiting",
    # faults
    "camera-lost", "camera-frozen", "camera-black", "camera-behind", "camera-slow", "too-slow",
    "log", "gpio", "model", "state", "broker", "command-ignored", "listener", "crash", "console",
    "reader", "reader-power",
]  # fmt: skip
GUEST_ARRIVES = 30.0  # seconds before a pass, from which no nameless snapshot is kept
COLUMNS = (
    "time",
    "event",
    "person",
    "reason",
    "score",
    "model",
    "replay",
    "frame",
    "code",
    "nearest",
)


@dataclass(frozen=True)
class Event:
    kind: Kind
    code: Code
    reason: str  # for people; nothing parses it
    person: str | None = None
    score: float | None = None
    snapshot: bytes | None = field(default=None, repr=False)  # JPEG
    nearest: str | None = None  # the member most like a face that was refused
    discreet_reason: str | None = field(default=None, compare=False)  # if `reason` lists people
    pass_id: str | None = None  # if `person` is the name on a guest pass
    is_way_out: bool = False  # a grant at a way out, which means that the person left


Report = Callable[[Event], None]


@dataclass(frozen=True)
class Record:
    """An event with its circumstances, as it is logged and published."""

    event: Event
    time: datetime
    model: str
    replay: bool = False
    frame: int | None = None  # of a replay, from 0
    person_id: str | None = None  # the console's, as for the nearest
    nearest_id: str | None = None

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
            "code": self.event.code,
            "nearest": self.event.nearest,
        }

    def __str__(self) -> str:
        event = self.event
        who = f" {event.person}" if event.person else ""
        nearest = f", nearest {event.nearest}" if event.nearest else ""
        score = "" if event.score is None else f" (score {event.score:.2f}{nearest})"
        label = " [replay]" if self.replay else ""
        return f"{self.time:%Y-%m-%d %H:%M:%S}{label} {event.kind}{who}: {event.reason}{score}"
