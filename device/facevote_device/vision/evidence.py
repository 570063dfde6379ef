"""What a visit's looks showed, for a door that learns. Nothing here can open a door."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from facevote import results
from facevote.media.pictures import Array, encode
from facevote_access.sightings import CELLS_TYPE
from facevote_device.entrance import Seen
from facevote_device.vision.visit import LOOKS_TO_GRANT


class ProvedLook(NamedTuple):
    """A look that passed every check for pictures that is switched on."""

    time: float
    match: results.Face
    is_clear: bool  # it is in colour, and the eyes are not covered


@dataclass
class Evidence:
    looks: list[ProvedLook] = field(default_factory=list)
    has_company: bool = False  # another face was at the door
    is_suspect: bool = False  # one look was taken for a picture

    @property
    def nearly(self) -> str | None:
        """The member whom this refused visit nearly passed as, if there is one."""
        people = {look.match.nearest for look in self.looks}
        is_near = any(look.match.is_near_miss for look in self.looks)
        is_enough = is_near and len(self.looks) >= LOOKS_TO_GRANT and not self.is_suspect
        return people.pop() if is_enough and len(people) == 1 else None

    @property
    def code(self) -> Array | None:
        """The whole face's code, of unit length, if the model gives cells."""
        cells = [look.match.cells for look in self.looks if look.match.cells is not None]
        if not cells:
            return None
        total: Array = np.concatenate(cells, dtype=np.float32).sum(axis=0)
        return total / float(np.linalg.norm(total))

    def of_grant(self, person: str) -> Seen | None:
        """Sum up the looks that named this member, which are the last ones."""
        looks = [look for look in self.looks[-LOOKS_TO_GRANT:] if look.match.person == person]
        return self._summed(looks, has_picture=False)

    def since(self, followed_since: float) -> Seen | None:
        """Sum up the looks from this time on. Before it, the face may have been another."""
        looks = [look for look in self.looks if look.time >= followed_since]
        return self._summed(looks, has_picture=True)

    def _summed(self, looks: Sequence[ProvedLook], has_picture: bool) -> Seen | None:
        matches = [look.match for look in looks if look.is_clear]
        if self.has_company or self.is_suspect or len(matches) < LOOKS_TO_GRANT:
            return None
        codes = [match.cells for match in matches if match.cells is not None]
        cells = np.mean(codes, axis=0).astype(CELLS_TYPE).tobytes() if codes else b""
        picture = encode(matches[0].aligned) if has_picture else None
        return Seen(cells, min(match.score for match in matches), picture)
