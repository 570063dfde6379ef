"""What the console and its workers hand to each other about sightings."""

from datetime import date
from typing import NamedTuple

from facevote_models.learning import Kind


class Sighted(NamedTuple):
    id: str
    person: str
    kind: Kind
    day: date
    score: float  # the door's
    cells: bytes  # empty in a training's plan
    is_trained: bool
    is_favoured: bool  # a recent near miss, which shows the door what it could not recognise


class Match(NamedTuple):
    anchor_score: float
    has_rival: bool  # another member, or a face that is kept out, matches as well


class Lesson(NamedTuple):
    """What one door has learnt of one person. Each list is oldest first."""

    sightings: list[Sighted]
    scores: list[float]


class DoorLessons(NamedTuple):
    audience: frozenset[str]
    lessons: dict[str, Lesson]  # by person


class Taught(NamedTuple):
    """What one door's model holds of one person, beyond their photos."""

    sightings: list[str]  # their ids
    threshold: float | None


class LearntModel(NamedTuple):
    checksum: str
    taught: dict[str, Taught]  # by person
    unfit: list[str]  # the ids of sightings that no longer pass, with today's photos


class Weight(NamedTuple):
    """What a training would make of one person's sightings at one door."""

    confirmed: list[str]  # the ids of pending ones whose face has come on enough days
    likeness: float  # of the template that the door has, to the one that it would get
