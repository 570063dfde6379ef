"""The messages of the live picture. After the command `watch`, a door calls `picture` in a loop.

No clock is shared. Each answer gives the console's steady seconds, and the door dates its next
picture from them. The time that the answer took counts as age, so a picture never seems too new.
"""

from typing import Annotated

from msgspec import Meta, Struct

MAX_PICTURE_BYTES = 2**19
LIVE_FOR = 1.5  # seconds from when a picture was taken
RENEWED_EVERY, LEASE = 2.0, 6.0  # seconds between two `watch` commands, and for which one holds


class Picture(Struct, frozen=True):
    jpeg: Annotated[bytes, Meta(max_length=MAX_PICTURE_BYTES)] = b""  # empty if there is no new one
    taken: float = 0.0  # in the console's steady seconds


class Demand(Struct, frozen=True):
    is_watched: bool
    seconds: float  # the console's steady seconds
