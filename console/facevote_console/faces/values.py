"""What the console and its workers hand to each other."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from facevote_console.faces.sighting_values import DoorLessons, LearntModel
from facevote_models.schema import ProfileName

DUPLICATE = "it is the same as another of their photos"


class Progress(NamedTuple):
    step: str
    done: int = 0
    total: int = 0


Tell = Callable[[Progress], None]


class Tools(NamedTuple):
    profile: ProfileName
    networks: Path | None


class Source(NamedTuple):
    """A photo or a clip."""

    id: str
    path: Path
    cache: Path  # the folder for what it showed
    is_aligned: bool = False  # a door's snapshot

    def stripped(self, ending: str) -> Path:
        """Return where a copy goes that holds nothing but pixels."""
        return self.cache / (self.id + ending)


class Verdict(NamedTuple):
    faces: int  # that were kept
    reason: str | None  # why none was
    thumbnail: bytes | None
    smallest_face: float = 0  # pixels


class Enrolled(NamedTuple):
    id: str
    name: str
    photos: list[Source]


class Gallery(NamedTuple):
    """Every face that a site knows."""

    people: list[Enrolled]  # those who have a photo
    kept_out: dict[str, list[Source]]  # by the face's id


class Plan(NamedTuple):
    """All that a training's result depends on."""

    tools: Tools
    site: str
    risk: float
    gallery: Gallery
    audiences: set[frozenset[str]]  # for each model, the ids of those whom it names
    into: Path
    lessons: dict[str, DoorLessons]  # by door, for those that get a model of their own
    # The worker reads one door's codes at a time, since a large site's would not fit in memory.
    read_cells: Callable[[list[str]], dict[str, bytes]]


class Trained(NamedTuple):
    models: dict[frozenset[str], str]  # the checksum for each audience
    findings: list[tuple[str, str, str | None]]  # a kind, and one or two ids
    threshold: float | None
    learnt_models: dict[str, LearntModel]  # by door


class Resemblance(NamedTuple):
    """A new face looks like a person, or else like a face that is kept out."""

    person: str | None
    kept_out: str | None
    score: float
    is_sure: bool


class Snapshot(NamedTuple):
    """A visit's snapshot."""

    event: int
    jpeg: bytes
    face: int | None  # the first visit that showed the same face
    descriptor: bytes | None


class SortedSnapshot(NamedTuple):
    event: int
    face: int
    descriptor: bytes | None  # None if the face cannot be made out
    resemblances: list[Resemblance]  # the closest first
