"""The stages in which the classic and deep profiles differ. Everything else is shared."""

from typing import NamedTuple, Protocol

from facevote.faces.alignment import Finder
from facevote.faces.two_people import Apart
from facevote.media.pictures import Array
from facevote_models.schema import Alignment, ProfileName
from facevote_trainer.export.search import GraphSpace
from facevote_trainer.method.calibration import Population
from facevote_trainer.method.recipe import Recipe
from facevote_trainer.method.space import Space
from facevote_trainer.method.weights import Prior


class Likeness(NamedTuple):
    """Scores between two photos, for sorting out a folder. Admission never uses them."""

    foreign: float  # below: surely someone else
    apart: Apart  # two groups of photos show two people
    plausible: float  # above: may be the same person
    same: float  # above: surely the same person
    lead: float  # a difference that is more than chance


class Profile(Protocol):
    name: ProfileName
    method: str
    recipe: Recipe
    alignment: Alignment
    detector: bytes
    searcher: bytes | None
    spoof_check: bytes | None
    finder: Finder
    prior: Prior
    likeness: Likeness
    clear_face: float  # the finder's confidence in a face that is fit to enrol
    max_photos: int
    networks: list[bytes]  # all that a face's descriptors depend on

    def describe(self, aligned: Array) -> Array:
        """What is worth caching about a face: the costly part, which no gallery affects."""

    def learn(self, descriptors: Array, labels: Array) -> GraphSpace: ...

    def neutral_space(self) -> GraphSpace:
        """A space that no user's photo has shaped."""

    def strangers(
        self, space: Space, faces: Array, labels: Array, weights: Array
    ) -> list[Population]:
        """How strangers are expected to score against these people, in this space."""
