"""What a worker can be asked to do. Each task imports the trainer only once it is in a worker."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from facevote_console.faces.sighting_values import Match, Sighted, Weight
from facevote_console.faces.values import (
    Gallery,
    Plan,
    Resemblance,
    Snapshot,
    SortedSnapshot,
    Source,
    Tell,
    Tools,
    Trained,
    Verdict,
)

Result = TypeVar("Result")

HOUR = 3600.0
DECODING_SECONDS = 60.0  # a 48-megapixel HEIC takes under 2 on a desktop's core


class Task(ABC, Generic[Result]):
    seconds = HOUR  # after which it counts as stuck

    def memory_limit(self) -> int | None:
        """Return how many bytes its worker may hold meanwhile. It is called in that worker."""
        return None

    @abstractmethod
    def run(self, tell: Tell) -> Result: ...


@dataclass
class WarmUp(Task[None]):
    tools: Tools

    def run(self, tell: Tell) -> None:
        from facevote_console.faces.looking import profile_for

        profile_for(self.tools)


@dataclass
class PictureDecoding(Task[list[Source]]):
    """Caches what some pictures show. It returns those that should be tried again, each alone."""

    tools: Tools
    sources: list[Source]
    seconds = DECODING_SECONDS

    def memory_limit(self) -> int:
        from facevote_console.faces.decoding import memory_limit

        return memory_limit(self.tools, is_large=False)

    def run(self, tell: Tell) -> list[Source]:
        from facevote_console.faces.decoding import decode_pictures

        return decode_pictures(self.tools, self.sources)


@dataclass
class DecodingStep(Task[bool]):
    """Decodes a picture, or a little more of a clip. It says whether the file is now cached."""

    tools: Tools
    source: Source
    is_large: bool  # the other workers are paused, so it may take their memory
    seconds = DECODING_SECONDS

    def memory_limit(self) -> int:
        from facevote_console.faces.decoding import memory_limit

        return memory_limit(self.tools, self.is_large)

    def run(self, tell: Tell) -> bool:
        from facevote_console.faces.decoding import decode_further

        return decode_further(self.tools, self.source, self.is_large)


class ClipClosing(Task[None]):
    """Gives up the clip that is being decoded."""

    def run(self, tell: Tell) -> None:
        from facevote_console.faces.decoding import close_clip

        close_clip()


@dataclass
class Stripping(Task[Path | None]):
    """Returns a picture that holds nothing but this one's pixels, or None if it cannot be read."""

    source: Source
    side: int
    is_large: bool  # as for a `DecodingStep`
    seconds = DECODING_SECONDS

    def memory_limit(self) -> int:
        from facevote_console.faces.decoding import limit_beside_open_clip

        return limit_beside_open_clip(self.is_large)

    def run(self, tell: Tell) -> Path | None:
        from facevote_console.faces.stripping import strip

        return strip(self.source, self.side, self.is_large)


@dataclass
class Inspection(Task[list[Verdict]]):
    """Says which new files may join a person's `old` ones or, with None, be kept out."""

    tools: Tools
    new: list[Source]
    old: list[Source] | None
    will_wait: bool = False  # for approval, each by itself

    def run(self, tell: Tell) -> list[Verdict]:
        from facevote_console.faces.inspecting import inspect

        return inspect(self.tools, self.new, self.old, self.will_wait)


@dataclass
class PhotoComparison(Task[dict[str, list[Resemblance]]]):
    """Finds whom each photo resembles, by the photo's id."""

    tools: Tools
    by_person: list[list[Source]]
    gallery: Gallery

    def run(self, tell: Tell) -> dict[str, list[Resemblance]]:
        from facevote_console.faces.comparing import compare_photos

        return compare_photos(self.tools, self.by_person, self.gallery)


@dataclass
class Sorting(Task[list[SortedSnapshot]]):
    """Tells which snapshots show one face, and finds whom each resembles."""

    tools: Tools
    snapshots: list[Snapshot]
    gallery: Gallery

    def run(self, tell: Tell) -> list[SortedSnapshot]:
        from facevote_console.faces.comparing import sort_snapshots

        return sort_snapshots(self.tools, self.snapshots, self.gallery)


@dataclass
class Matching(Task[dict[str, Match]]):
    """Compares sightings with their person's photos and with everyone else's."""

    tools: Tools
    sightings: list[Sighted]
    gallery: Gallery

    def run(self, tell: Tell) -> dict[str, Match]:
        from facevote_console.faces.judging import match

        return match(self.tools, self.sightings, self.gallery)


@dataclass
class Weighing(Task[Weight]):
    """Finds what a training would make of one person's sightings at one door."""

    tools: Tools
    photos: list[Source]
    vouched: list[Sighted]
    learnt: list[Sighted]

    def run(self, tell: Tell) -> Weight:
        from facevote_console.faces.judging import weigh

        return weigh(self.tools, self.photos, self.vouched, self.learnt)


@dataclass
class Training(Task[Trained]):
    plan: Plan
    seconds = 12 * HOUR  # after a restore, it reads every photo of the site

    def run(self, tell: Tell) -> Trained:
        from facevote_console.faces.fitting import train

        return train(self.plan, tell)
