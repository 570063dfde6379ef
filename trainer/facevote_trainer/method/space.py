"""What a projection must offer, whichever profile made it."""

from typing import ClassVar, NamedTuple, Protocol

import numpy as np

from facevote.media.pictures import Array
from facevote_trainer.method.visibility import Visibility
from facevote_trainer.method.voting import regional_similarity


class Enrolment(NamedTuple):
    """Photos as the gallery stores them."""

    templates: Array  # regions x templates x shifts x code
    template_of: Array  # for each photo
    summaries: Array  # regions that draw up the shortlist x photos x code
    lengths: Array | None = None  # cells x templates, where the cells add up to the whole face


class Space(Protocol):
    """A projection for each region."""

    shortlist: ClassVar[int]  # people; with this many, a full search is no more accurate

    @property
    def visibility(self) -> Visibility | None:
        """If the space can tell which of a face's regions are covered."""

    def encode(self, descriptors: Array) -> Array:
        """Unit codes: regions x faces x code."""

    def enrol(self, descriptors: Array, labels: Array) -> Enrolment: ...

    def sketch(self, descriptors: Array) -> Array:
        """The codes that are compared with the summaries."""


def compare(space: Space, probes: Array, faces: Array, labels: Array) -> Array:
    """The full search, with no shortlist: probes x people x regions."""
    templates, template_of, *_ = space.enrol(faces, labels)
    owners = labels[np.unique(template_of, return_index=True)[1]]
    return regional_similarity(space.encode(probes), templates, owners)
