"""From one frame to events: check the picture, follow faces, look at them, decide."""

from dataclasses import dataclass, field

from facevote.faces.alignment import Detection, align
from facevote.media.pictures import Array, Picture, encode, read_picture
from facevote.media.videos import Frame
from facevote.recognizer import Recognizer
from facevote_device.access.rules import clock_is_set, refusal
from facevote_device.config.settings import Settings
from facevote_device.events import Event
from facevote_device.system.clock import Clock
from facevote_device.vision.health import Health, thumbnail
from facevote_device.vision.tracking import Tracker
from facevote_device.vision.visits import Look, Visits
from facevote_models.errors import PictureError

LIVE_ABOVE = 0.5  # the network's own decision
LOOKS_A_FRAME = 2
STALE_AFTER = 2.0  # seconds from a frame to its verdict; whoever is there by then may be another
NO_SPOOF_CHECK = "this model has no spoof check, and require_spoof_check is true"


@dataclass(frozen=True)
class Setup:
    """A model, and settings that were checked against it."""

    recognizer: Recognizer
    settings: Settings
    is_partial: bool = field(default=False, compare=False)  # only refusals of a faulty file

    @property
    def may_unlock(self) -> bool:
        is_needed = self.settings.lock and self.settings.recognition.require_spoof_check
        return not is_needed or self.recognizer.metadata.spoof_check is not None


class Watch:
    def __init__(self, setup: Setup, clock: Clock) -> None:
        self.health = Health(clock.seconds())
        self._setup, self._clock = setup, clock
        self._tracker, self._visits = Tracker(), Visits()

    def use(self, setup: Setup) -> None:
        """Visits carry on, but what the old model or settings matched is looked at again."""
        self._visits.forget_evidence()
        if setup.recognizer.metadata.profile != self._setup.recognizer.metadata.profile:
            self._tracker.tracks.clear()
        self._setup = setup

    def step(self, frame: Frame | None) -> list[Event]:
        now = frame.time if frame else self._clock.seconds()
        small = frame and thumbnail(frame.pixels)
        events = self.health.check(small, now)
        self._tracker.expire(now)
        if frame is None or small is None or not self.health.is_good:
            return events + self._visits.update([each.id for each in self._tracker.tracks], [], now)
        try:
            return events + self._observe(read_picture(frame.pixels), small, now)
        except PictureError:  # more faces than the limit: no time to open a door
            return events

    def finish(self) -> list[Event]:
        """The source has ended, and every visit with it."""
        return self._visits.update([], [], self._clock.seconds())

    def _observe(self, picture: Picture, small: Array, now: float) -> list[Event]:
        recognizer, tracker, visits = self._setup.recognizer, self._tracker, self._visits
        near = self._setup.settings.recognition.near * min(picture.pixels.shape[:2])
        # The spoof check must know of every other face, so a look needs a search of the frame.
        will_look = any(visits.wants_look(track.id, now) for track in tracker.tracks)
        stages = recognizer.finder, recognizer.metadata.alignment
        seen = tracker.update(picture.pixels, small, now, *stages, near, will_look)
        events = [
            event for each in seen if each.has_changed for event in visits.doubt(each.id, now)
        ]
        events += visits.update(
            [each.id for each in tracker.tracks], [each.id for each in seen], now
        )
        ready = [each for each in seen if each.is_usable and visits.wants_look(each.id, now)]
        for track in ready[:LOOKS_A_FRAME] if tracker.scanned_at == now else ():
            look = self._look(picture, track.face)
            if self._clock.seconds() - now > STALE_AFTER:
                visits.forget_evidence()
                return [*events, Event("fault", "recognition is too slow: a frame was dropped")]
            events += visits.look(track.id, look, now, self._refusal)
        return events

    def _look(self, picture: Picture, face: Detection) -> Look:
        recognizer, settings = self._setup.recognizer, self._setup.settings
        check = recognizer.spoof_check if settings.recognition.require_spoof_check else None
        snapshot = None
        if settings.log.snapshots:
            snapshot = encode(align(picture.pixels, face, recognizer.metadata.alignment))
        others = [other for other in self._tracker.faces if other is not face]
        if check and not check.liveness(picture.pixels, face, others) >= LIVE_ABOVE:
            return Look(None, "spoof suspected", None, snapshot)
        match = recognizer.match(picture, face)
        passed = "live match" if check else "match, with no spoof check"
        reason = passed if match.person else f"stranger: {match.reason}"
        return Look(match.person, reason, match.score, snapshot)

    def _refusal(self, person: str) -> str | None:
        if not self._setup.may_unlock:
            return NO_SPOOF_CHECK
        now = self._clock.calendar()
        is_set = clock_is_set(now, self._setup.recognizer.metadata.created)
        return refusal(self._setup.settings, person, now if is_set else None)
