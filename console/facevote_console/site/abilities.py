"""What a door is able to check. The console remembers it while the door is offline."""

from typing import Self

import msgspec
from msgspec import Struct

from facevote_access.protocol import ENFORCED, LogState, Status


class Abilities(Struct, frozen=True):
    """The fields come from `Status`. The defaults stand in until a door has first run."""

    reads: tuple[str, ...] = ("pin", "card")
    has_lock: bool = False
    has_own_rules: bool = False
    checks_pictures: bool = True
    needs_turn: bool | None = True
    enforces: tuple[str, ...] = ENFORCED
    is_time_known: bool | None = None
    log: LogState | None = None
    erases_faces: bool = False
    learns: bool = False
    can_stand_open: bool = False  # it is new enough

    @classmethod
    def reported(cls, status: Status) -> Self:
        named_alike = msgspec.convert(status, cls, from_attributes=True)
        return msgspec.structs.replace(named_alike, can_stand_open=status.opening is not None)

    @classmethod
    def stored(cls, text: str | None) -> Self:
        return msgspec.json.decode(text, type=cls) if text else cls()

    def as_text(self) -> str:
        return msgspec.json.encode(self).decode()
