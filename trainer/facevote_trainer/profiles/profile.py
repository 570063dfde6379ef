"""The stages in which the classic and deep profiles differ. Everything else is shared."""

from typing import ClassVar, NamedTuple, Protocol

from facevote.faces.alignment import Finder
from facevote.media.pictures import Array
from facevote_models.schema import Alignment, ProfileName
from facevote_trainer.export.graph import Graph
from facevote_trainer.method.recipe import Recipe
from facevote_trainer.method.weights import Prior
from facevote_trainer.profiles.statistics import Population


class Enrolment(NamedTuple):
    """Photos as the gallery stores them."""

    templates: Array  # regions x templates x shifts x code
    template_of: Array  # for each photo
    summaries: Array  # regions that draw up the shortlist x photos x code


class Space(Protocol):
    """A projection for each region."""

    shortlist: ClassVar[int]  # people; with this many, a full search is no more accurate

    def encode(self, descriptors: Array) -> Array:
        """Unit codes: regions x faces x code."""

    def enrol(self, descriptors: Array, labels: Array) -> Enrolment: ...

    def sketch(self, descriptors: Array) -> Array:
        """The codes that are compared with the summaries."""

    def write(self, graph: Graph, face: str) -> tuple[str, str]:
        """The graph from an aligned face to its codes and its sketch, each regions x code."""


class Likeness(NamedTuple):
    """Scores between two photos, for sorting out a folder. Admission never uses them."""

    foreign: float  # below: surely someone else
    plausible: float  # above: may be the same person
    same: float  # above: surely the same person
    lead: float  # a difference that is more than chance


class Profile(Protocol):
    name: ProfileName
    method: str
    recipe: Recipe
    alignment: Alignment
    detector: bytes
    spoof_check: bytes | None
    finder: Finder
    prior: Prior
    likeness: Likeness
    clear_face: float  # the finder's confidence in a face that is fit to enrol
    max_photos: int

    def describe(self, aligned: Array) -> Array:
        """What is worth caching about a face: the costly part, which no gallery affects."""

    def harder_copies(self, aligned: Array) -> list[Array]:
        """Descriptors of spoiled copies, which give the weights mistakes to learn from."""

    def learn(self, descriptors: Array, labels: Array) -> Space: ...

    def neutral_space(self) -> Space:
        """A space that no user's photo has shaped."""

    def strangers(
        self, space: Space, faces: Array, labels: Array, weights: Array
    ) -> list[Population]:
        """How strangers are expected to score against these people, in this space."""
