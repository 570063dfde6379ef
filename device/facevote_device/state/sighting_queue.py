"""The sightings that wait for the console. They are faces, so they never reach the door's disk."""

from collections.abc import Callable, Collection
from threading import Lock

from facevote_access.sightings import Sighting

MOST_WAITING = 100


class SightingQueue:
    """Any thread may call it. When it is full the oldest go, since later visits will do as well.

    Offers go first, since anyone who resembles a member can make as many as they like.
    """

    def __init__(self) -> None:
        self._waiting: list[Sighting] = []
        self._lock = Lock()

    def add(self, sighting: Sighting) -> None:
        with self._lock:
            waiting = [*self._waiting, sighting]
            if len(waiting) > MOST_WAITING:
                waiting.remove(min(waiting, key=lambda each: each.kind != "offer"))
            self._waiting = waiting

    def waiting(self) -> list[Sighting]:
        return self._waiting

    def revise(self, change: Callable[[Sighting], Sighting | None]) -> None:
        """Change each sighting, and drop those that become None."""
        with self._lock:
            self._waiting = list(filter(None, map(change, self._waiting)))

    def remove(self, ids: Collection[str]) -> None:
        with self._lock:
            self._waiting = [each for each in self._waiting if each.id not in ids]
