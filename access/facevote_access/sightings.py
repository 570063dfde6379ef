"""What a door tells its console of a face that it may learn. It is the link's call `sightings`."""

from datetime import datetime
from typing import Annotated

from msgspec import Meta, Struct

from facevote_access.protocol import ShortText

CELLS_SHAPE, CELLS_TYPE = (49, 128), "<f2"
CELLS_BYTES = 49 * 128 * 2
SIGHTINGS_AT_ONCE = 20
ENROLMENT = "enrolment"  # the kind for someone with no photo, whom a manager has let enrol here


class Sighting(Struct, frozen=True):
    """One visit that passed every proof that is switched on at the door."""

    id: ShortText  # random, so that it counts once however often it is sent
    time: Annotated[datetime, Meta(tz=True)]  # by the door's clock
    person: ShortText  # their id
    kind: ShortText  # a `facevote_models.learning.Kind`, or ENROLMENT; any other is passed over
    cells: Annotated[bytes, Meta(max_length=CELLS_BYTES)]  # their mean; none for an enrolment
    score: float  # against this person, in the door's model
    key: ShortText | None = None  # the digest of the PIN or the card that vouched for it
    # The aligned face as a JPEG: for an enrolment, or for one that will wait if snapshots are on.
    picture: Annotated[bytes, Meta(max_length=100_000)] | None = None
