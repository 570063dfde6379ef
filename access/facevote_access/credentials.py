"""Every way of asking to come in."""

from dataclasses import dataclass, field

from facevote_access.events import Code
from facevote_access.keys import KeyKind


@dataclass(frozen=True)
class Face:
    """What the camera made of someone. Any code but "face" says why that is not enough."""

    person: str | None
    code: Code
    reason: str
    score: float | None = None
    snapshot: bytes | None = field(default=None, repr=False)  # JPEG
    is_live: bool = False  # it passed the spoof check
    nearest: str | None = None  # the member whom it is most like
    is_by_infrared: bool = False  # as the empty scene was, just before
    is_solid: bool = False  # it turned, and its parts moved as no sheet of paper's do


@dataclass(frozen=True)
class Key:
    """A PIN, a card or a guest pass."""

    kind: KeyKind
    digest: str = field(repr=False)
    is_way_out: bool = False  # it was given to a reader on the inside


@dataclass(frozen=True)
class Remote:
    """The owner's command, which its integration has found fresh."""

    reason: str
    is_from_console: bool = False  # or else over MQTT


Credential = Face | Key | Remote
