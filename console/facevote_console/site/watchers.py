"""Who is watching which door, and each watched door's newest picture. None of it is stored."""

import threading
from dataclasses import dataclass

from facevote_access.live_picture import LIVE_FOR, Picture
from facevote_console.errors import Conflict, TooMany
from facevote_console.limits import MAX_WATCHERS
from facevote_console.site.clock import Clock

LAPSES_AFTER = 2.0  # seconds in which a page has asked for nothing; then the door stops sending
FORGOTTEN_AFTER = 30.0  # the same; then its spell is over, and the next is recorded anew
LONGEST_SPELL = 300.0  # seconds
OVER = "The picture has stopped. It runs for five minutes at a time, while its page is in view."


@dataclass
class Spell:
    """One browser's watching of one door."""

    began: float
    renewed: float


class Watchers:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._spells: dict[tuple[str | None, str], Spell] = {}  # by session and door
        self._pictures: dict[str, Picture] = {}
        self._guard = threading.RLock()

    def has_spell(self, session: str | None, door: str) -> bool:
        self.forget_old()
        return (session, door) in self._spells

    def begin(self, session: str | None, door: str) -> None:
        with self._guard:
            self.check_room(session, door)
            now = self._clock.seconds()
            self._spells[session, door] = Spell(now, now)

    def renew(self, session: str | None, door: str) -> None:
        with self._guard:
            if not self.has_spell(session, door):
                raise Conflict(OVER)
            self.check_room(session, door)
            self._spells[session, door].renewed = self._clock.seconds()

    def check_room(self, session: str | None, door: str) -> None:
        if len(self._watching() - {(session, door)}) >= MAX_WATCHERS:
            raise TooMany(
                f"{MAX_WATCHERS} live pictures are being watched, which is the most at once. "
                "Try again when one has stopped."
            )

    def is_watched(self, door: str) -> bool:
        return any(watched == door for _, watched in self._watching())

    def show(self, door: str, picture: Picture) -> None:
        with self._guard:
            if picture.jpeg and self._is_live(picture):
                self._pictures[door] = picture
            self.forget_old()

    def picture(self, door: str) -> Picture | None:
        """Return the door's newest picture, unless that is too old to be called live."""
        self.forget_old()
        return self._pictures.get(door)

    def forget_old(self) -> None:
        with self._guard:
            now = self._clock.seconds()
            self._spells = {
                key: spell
                for key, spell in self._spells.items()
                if now - spell.renewed < FORGOTTEN_AFTER and now - spell.began < LONGEST_SPELL
            }
            self._pictures = {
                door: picture
                for door, picture in self._pictures.items()
                if self._is_live(picture) and self.is_watched(door)
            }

    def _is_live(self, picture: Picture) -> bool:
        return 0 <= self._clock.seconds() - picture.taken < LIVE_FOR

    def _watching(self) -> set[tuple[str | None, str]]:
        with self._guard:
            oldest = self._clock.seconds() - LAPSES_AFTER
            return {key for key, spell in self._spells.items() if spell.renewed > oldest}
