"""The demo's doorbell. Its doors have no button, so a visitor rings by waiting."""

from collections.abc import Iterator

import numpy as np

from facevote.media.pictures import Array
from facevote_console.doors import doorbell, doors
from facevote_console.site.core import Actor, Site
from facevote_trainer.doorstep import FPS, scene, still_visitor

APART = 3  # seconds more of an empty view, so that they are not taken for the last visitor
STAYS = 10  # ordinary visits, which leaves time to answer and to look


def set_up(site: Site, by: Actor) -> None:
    for door in doors.every(site):
        doorbell.ring_for_waiting(site, by, door.id, True)


def waiting_visitor(face: Array, random: np.random.Generator) -> Iterator[Array]:
    yield from (scene([], random) for _ in range(APART * FPS))
    for _ in range(STAYS):
        yield from still_visitor(face, random)
