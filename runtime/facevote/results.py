"""What the runtime returns."""

from dataclasses import dataclass, field
from typing import Any, Literal

from facevote.media.pictures import Array

Reason = Literal[
    "match", "below threshold", "near tie", "known stranger", "too small", "unrecognisable"
]


@dataclass(frozen=True)
class Candidate:
    person: str
    score: float
    votes: float  # share of the weight held by the regions whose nearest person this is
    photo: str  # their gallery photo that matched best


@dataclass(frozen=True)
class Face:
    """One face. Coordinates are pixels of the upright picture."""

    box: tuple[int, int, int, int]  # x, y, width, height
    eyes: tuple[tuple[float, float], tuple[float, float]]  # picture-left first
    person: str | None  # None for a stranger
    nearest: str | None  # None only if the model has nobody
    score: float
    reason: Reason
    candidates: tuple[Candidate, ...]  # best first
    region_votes: tuple[str | None, ...] = field(repr=False)  # None: a known stranger
    region_weights: tuple[float, ...] = field(repr=False)  # for this face: less where it is covered
    aligned: Array = field(repr=False, compare=False)
    # The code of each cell, before centring. Only a deep model that a door can learn with gives it.
    cells: Array | None = field(default=None, repr=False, compare=False)
    is_near_miss: bool = False  # only the threshold stands between this face and `nearest`
    has_covered_eyes: bool = False  # as by sunglasses; only the deep profile can tell
    is_kept_out: bool = False  # it matches a known stranger, whether or not a member is near

    def to_json(self) -> dict[str, Any]:
        return {
            "box": self.box,
            "eyes": self.eyes,
            "person": self.person,
            "nearest": self.nearest,
            "score": self.score,
            "reason": self.reason,
            "candidates": [vars(candidate) for candidate in self.candidates],
        }


@dataclass(frozen=True)
class Identification:
    """The faces in one picture or video frame, largest first, or why it could not be read."""

    source: str
    faces: tuple[Face, ...] = ()
    error: str | None = None
    frame: int | None = None
    time: float | None = None

    def to_json(self) -> dict[str, Any]:
        place = {} if self.frame is None else {"frame": self.frame, "time": self.time}
        faces = [face.to_json() for face in self.faces]
        return {"source": self.source, **place, "error": self.error, "faces": faces}


@dataclass(frozen=True)
class Verdict:
    """The answer to the claim that a picture shows a person."""

    accepted: bool
    reason: str
    score: float | None = None
    is_error: bool = False  # the claim could not be tested

    def __bool__(self) -> bool:
        """So that `if recognizer.verify(...)` does not let everyone in."""
        return self.accepted
