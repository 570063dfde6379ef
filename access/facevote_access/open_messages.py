"""What a door and its console tell each other about standing open. They are part of `protocol`."""

from datetime import datetime
from typing import Annotated

from msgspec import Meta, Struct

LONGEST_HOLD = 12 * 60  # minutes; no release for a fire is longer either
ON_FIRE = ("end-open-hours", "stay-locked", "release")  # the first is the default

# It begins the reason that a door logs for the console's Lock now, so the console knows its own.
LOCKED_IN_CONSOLE = "locked in the console"

Moment = Annotated[datetime, Meta(tz=True)]


class Opening(Struct, frozen=True):
    """All that a door needs to decide alone whether it stands open."""

    may_stand_open: bool = False  # the owner's word; without it there is no hold or release either
    hours: tuple[str, ...] = ()
    first_person_in: bool = True
    # The latest Lock now or lock-down. A door obeys each new value once, however late it comes.
    locked_at: Moment | None = None
    on_fire: str = ON_FIRE[0]  # a door takes one that it does not know for "stay-locked"
    evacuation_until: Moment | None = None  # None after the all-clear


class OpenState(Struct, frozen=True):
    """Whether a door stands open. It has a `cause` only once its lock has confirmed that."""

    # The cause is "open-hours", "hold", "fire" or "evacuation".
    cause: Annotated[str, Meta(max_length=100)] | None = None
    until: Moment | None = None  # the end of that, or of the period that waits or was ended
    is_waiting: bool = False  # for the first person
    is_ended: bool = False  # the current period of open hours
    is_fire: bool = False  # its fire input is active
    # The code of what keeps it from standing open at all, such as "remote-off" or "clock-not-set".
    obstacle: Annotated[str, Meta(max_length=100)] | None = None
