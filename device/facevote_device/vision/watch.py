"""From one frame to credentials: check the picture, follow faces, look at them."""

from collections.abc import Callable, Iterable
from contextlib import suppress

from facevote.faces.alignment import align
from facevote.media.pictures import Array, read_picture
from facevote.media.videos import Frame
from facevote_device.access.credentials import Face
from facevote_device.access.entrance import Entrance
from facevote_device.config.rulebook import Setup
from facevote_device.events import Event
from facevote_device.system.clock import Clock
from facevote_device.vision.health import Health
from facevote_device.vision.looks import is_usable, look
from facevote_device.vision.sight import Sight, thumbnail
from facevote_device.vision.tracking import Track, Tracker
from facevote_device.vision.visits import Outcome, Visits
from facevote_models.errors import PictureError

LOOKS_A_FRAME = 2
STALE_AFTER = 2.0  # seconds from a frame to its verdict; whoever is there by then may be another


class Watch:
    def __init__(self, setup: Setup, clock: Clock, door: Entrance) -> None:
        self.health = Health(clock.seconds())
        self._setup, self._clock, self._door = setup, clock, door
        self._tracker = Tracker(setup.recognizer.finder, setup.settings.recognition.near)
        self._visits = Visits()
        self._previous: Array | None = None

    def use(self, setup: Setup, would_pass: Callable[[Face], bool]) -> None:
        """Visits carry on, but what the old model or settings matched is looked at again."""
        self._visits.forget_evidence()
        self._visits.reconsider(would_pass, self._clock.seconds())
        if setup.recognizer.metadata.profile != self._setup.recognizer.metadata.profile:
            self._tracker.tracks.clear()
        self._tracker.finder = setup.recognizer.finder
        self._tracker.near = setup.settings.recognition.near
        self._setup = setup

    def step(self, frame: Frame | None, problem: str | None = None) -> None:
        """`problem` is why no frame came, if the camera knows."""
        now = frame.time if frame else self._clock.seconds()
        small = frame and thumbnail(frame.pixels)
        self._pass_on(self.health.check(small, now, problem))
        self._tracker.expire(now)
        if frame is None or small is None or not self.health.is_good:
            self._update_visits([], now)
            return
        with suppress(PictureError):  # more faces than the limit: no time to open a door
            self._observe(sight := Sight(read_picture(frame.pixels).pixels, small, now))
            self._previous = sight.pixels

    def finish(self) -> None:
        """The source has ended, and every visit with it."""
        self._pass_on(self._visits.update([], [], self._clock.seconds()))

    def _observe(self, sight: Sight) -> None:
        tracker, visits, now = self._tracker, self._visits, sight.time
        # The spoof check must know of every other face, so a look needs a search of the frame.
        seen = tracker.update(
            sight, any(visits.wants_look(each.id, now) for each in tracker.tracks)
        )
        alignment = self._setup.recognizer.metadata.alignment
        aligned = {track: align(sight.pixels, track.face, alignment) for track in seen}
        for track in seen:
            if track.has_changed(aligned[track]):
                self._pass_on(visits.doubt(track.id, now))
        self._update_visits(seen, now)
        ready = [track for track in seen if self._is_ready(track, aligned[track], sight)]
        for track in ready[:LOOKS_A_FRAME]:
            others = [other for other in tracker.faces if other is not track.face]
            face = look(self._setup, sight.pixels, track.face, aligned[track], others)
            if self._clock.seconds() - now > STALE_AFTER:
                visits.forget_evidence()
                reason = "recognition is too slow: a frame was dropped"
                self._door.report(Event("fault", "too-slow", reason))
                return
            if person := self._pass_on(visits.look(track.id, face, now)):
                visits.admitted(track.id, person, now)

    def _is_ready(self, track: Track, aligned: Array, sight: Sight) -> bool:
        return (
            self._tracker.has_scanned(sight)
            and self._visits.wants_look(track.id, sight.time)
            and track.face.size >= self._tracker.near_size(sight)
            and is_usable(track.face, aligned, sight.pixels, self._previous)
        )

    def _update_visits(self, seen: list[Track], now: float) -> None:
        present = [track.id for track in self._tracker.tracks]
        self._pass_on(self._visits.update(present, [track.id for track in seen], now))

    def _pass_on(self, outcomes: Iterable[Outcome]) -> str | None:
        """Returns whoever was let in."""
        admitted = None
        for outcome in outcomes:
            if isinstance(outcome, Event):
                self._door.report(outcome)
            elif self._door.present(outcome):
                admitted = outcome.person
        return admitted
