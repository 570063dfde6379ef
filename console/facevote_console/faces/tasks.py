"""What a worker can be asked to do, and what it answers. Only a worker imports the trainer."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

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


class Verdict(NamedTuple):
    faces: int  # that were kept
    reason: str | None  # why none was
    thumbnail: bytes | None


@dataclass
class Inspection:
    """Which new files may join a person's, or be kept out if there are no `old` to speak of."""

    tools: Tools
    new: list[Source]
    old: list[Source] | None

    def run(self, tell: Tell) -> list[Verdict]:
        from facevote_console.faces.inspecting import inspect

        return inspect(self)


class Enrolled(NamedTuple):
    id: str
    name: str
    photos: list[Source]


class Trained(NamedTuple):
    models: dict[frozenset[str], str]  # the checksum for each audience
    findings: list[tuple[str, str, str | None]]  # a kind, and one or two ids
    threshold: float | None


@dataclass
class Training:
    tools: Tools
    site: str
    risk: float
    people: list[Enrolled]
    kept_out: list[list[Source]]
    audiences: set[frozenset[str]]  # for each door, the ids of those who may use it
    into: Path

    def run(self, tell: Tell) -> Trained:
        from facevote_console.faces.fitting import train

        return train(self, tell)


class Sighting(NamedTuple):
    event: int
    jpeg: bytes
    face: int | None
    descriptor: bytes | None


@dataclass
class Grouping:
    """Gives each sighting that has no `face` that of the same person's, or one of its own."""

    tools: Tools
    sightings: list[Sighting]

    def run(self, tell: Tell) -> list[Sighting]:
        from facevote_console.faces.inspecting import group

        return group(self)


@dataclass
class WarmUp:
    tools: Tools

    def run(self, tell: Tell) -> None:
        from facevote_console.faces.looking import profile_for

        profile_for(self.tools)
