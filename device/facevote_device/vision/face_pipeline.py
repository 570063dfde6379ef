"""From one frame to credentials."""

from collections.abc import Iterable
from dataclasses import replace

from facevote.faces.alignment import align
from facevote.media.videos import Frame
from facevote_access.credentials import Face
from facevote_access.events import Event
from facevote_device.entrance import Entrance, Learning
from facevote_device.rules.rulebook import Setup
from facevote_device.system.clock import Clock
from facevote_device.vision.enrolling import Enrolling
from facevote_device.vision.flaws import FROZEN
from facevote_device.vision.follow_ups import FollowUps
from facevote_device.vision.guests import Guests
from facevote_device.vision.health import Feed
from facevote_device.vision.looks import Look
from facevote_device.vision.prepared_frame import PreparedFrame
from facevote_device.vision.stirring import Stirring
from facevote_device.vision.tracking import Track
from facevote_device.vision.view_monitor import ViewMonitor
from facevote_device.vision.visits import Outcome, Visits

LOOKS_A_FRAME = 3
STALE_AFTER = 1.0  # seconds from a frame's taking to its verdict; by then another may be there
BRIGHTER = 1.6  # times; then someone who was refused for the light is looked at again


class FacePipeline:
    def __init__(
        self, setup: Setup, monitor: ViewMonitor, clock: Clock, door: Entrance, learning: Learning
    ) -> None:
        self._setup, self._monitor, self._clock, self._door = setup, monitor, clock, door
        self._visits = Visits(self._needs_turn)
        self._learning = learning
        self._follow_ups, self._enrolling = FollowUps(learning), Enrolling(learning)
        self._asking_for: set[object] = set()  # the reasons for which a turn is wanted
        self._guests = Guests(monitor, door)
        self._refused_in: float | None = None  # the brightness at the last refusal for the light

    def use(self, setup: Setup) -> None:
        """Visits carry on, but what the old model or settings matched is looked at again."""
        self._monitor.use(setup)
        self._forget_evidence()
        self._visits.reconsider(self._would_count, self._clock.seconds())
        if setup.recognizer.id != self._setup.recognizer.id:
            self._visits.recheck_all()
        if setup.recognizer.metadata.profile != self._setup.recognizer.metadata.profile:
            self._monitor.tracker.forget_tracks()
        self._setup = setup

    def step(self, frame: Frame | None, feed: Feed) -> None:
        if frame and self._is_stale(frame.time):
            frame, feed = None, feed._replace(is_behind=True)
        now, tracker = frame.time if frame else self._clock.seconds(), self._monitor.tracker
        self._update_learning(now)
        for track in tracker.tracks:
            is_wanted = self._enrolling.is_under_way or self._follow_ups.awaits_turn(track.id)
            track.is_decided = self._visits.is_decided(track.id) and not is_wanted
        watched = [track for track in tracker.tracks if self._is_watched(track, now)]
        seen = self._monitor.step(frame, now, watched, feed)
        self._guests.offer_passes(self._setup, now, self._is_stale)
        self._pass_on(self._visits.update([track.id for track in tracker.tracks], now))
        if prepared := self._monitor.prepared:
            at_door = [track for track in tracker.tracks if tracker.is_at_door(track, prepared)]
            for track in tracker.tracks:
                if track not in at_door:
                    self._visits.stand_aside(track.id)
            self._follow_ups.saw_faces([track.id for track in at_door if not track.is_missing])
            self._attend([track for track in seen if track in at_door], prepared, feed)

    def was_admitted(self, track: Track) -> bool:
        return self._visits.was_admitted(track.id)

    def look_again(self) -> None:
        self._visits.begin_again(self._clock.seconds())

    def _update_learning(self, now: float) -> None:
        self._learning.tick()
        self._follow_ups.update([track.id for track in self._monitor.tracker.tracks], now)
        self._enrolling.update()

    def _forget_evidence(self) -> None:
        for part in (self._visits, self._follow_ups, self._enrolling):
            part.forget_evidence()

    def _would_count(self, face: Face) -> bool:
        """Whether the rules would take this face, alone or as one of two, once it has turned."""
        return self._door.would_count(replace(face, is_solid=True))

    def _needs_turn(self, face: Face) -> bool:
        """Nobody is asked to turn who would be refused all the same."""
        return self._setup.settings.recognition.needs_turn and self._would_count(face)

    def _is_stale(self, taken: float) -> bool:
        return self._clock.seconds() - taken > STALE_AFTER

    def finish(self) -> None:
        """The source has ended, and every visit with it."""
        self._pass_on(self._visits.update([], self._clock.seconds()))

    def _is_watched(self, track: Track, now: float) -> bool:
        prepared = self._monitor.prepared
        is_near = prepared is not None and self._monitor.tracker.is_near(track, prepared)
        return is_near and (self._enrolling.is_under_way or self._visits.wants_look(track.id, now))

    def _attend(self, tracks: list[Track], prepared: PreparedFrame, feed: Feed) -> None:
        visits, now, spare = self._visits, prepared.time, LOOKS_A_FRAME
        if self._refused_in and prepared.small.mean() > BRIGHTER * self._refused_in:
            self._refused_in = None
            visits.reconsider(lambda face: face.code in ("too-dark", "no-colour"), now)
        for track in tracks:
            aligned = align(prepared.pixels, track.face, self._setup.recognizer.metadata.alignment)
            has_stopped = track.has_stopped
            visits.saw(track.id, now, bool(has_stopped), track.has_changed(aligned))
            visits.saw_turn(track.id, track.turn.followed_since, track.turn.is_shown(now))
            is_frozen = feed.may_repeat and self._is_frozen(track, prepared)
            is_recheck = visits.wants_recheck(track.id, now)
            # A new face gets one look before it is known to have stopped, which saves a frame.
            is_ready = has_stopped or (has_stopped is None and visits.is_untried(track.id))
            look = Look(self._setup, self._monitor, track, aligned)
            if spare and is_ready and (is_recheck or visits.wants_look(track.id, now)):
                if flaw := (FROZEN if is_frozen else look.hindrance):
                    outcomes = [] if is_recheck else visits.hinder(track.id, flaw, now)
                    self._conclude(outcomes, track, now)
                elif is_recheck:
                    spare -= 1
                    visits.recheck(track.id, look.match(), now)
                else:
                    spare -= 1
                    self._judge(look, track, prepared)
            # This names nobody, so the face may be moving, blurred or turned away by now.
            if person := visits.turn_to_judge(track.id, now):
                self._judge_turn(look, person, track, now)
            needs_turn = self._setup.settings.recognition.needs_turn
            self._follow_ups.follow(track, look, needs_turn)
            if not is_frozen:
                self._enrolling.follow(track, look, needs_turn)
            if self._is_stale(now):
                return

    def _is_frozen(self, track: Track, prepared: PreparedFrame) -> bool:
        """The checks for pictures stop a frozen face. This stops it where they are off."""
        if self._setup.settings.recognition.require_spoof_check:
            return False
        if track.stirring is None:
            track.stirring = Stirring(track.face, prepared)
        return not track.stirring.is_recent(track.face, prepared)

    def _judge(self, look: Look, track: Track, prepared: PreparedFrame) -> None:
        face, now = look.judge(self._visits.last_failure(track.id)), prepared.time
        if self._is_in_time(now):
            if face.code in ("too-dark", "no-colour"):
                self._refused_in = float(prepared.small.mean())
            self._follow_ups.looked(track.id, look, face, self._visits.is_untried(track.id))
            self._conclude(self._visits.look(track.id, face, now), track, now)

    def _judge_turn(self, look: Look, person: str, track: Track, now: float) -> None:
        doubt = look.doubt_of_turn(lambda match: match.person == person)
        if self._is_in_time(now):
            self._conclude(self._visits.judge_turn(track.id, doubt, now), track, now)

    def _is_in_time(self, taken: float) -> bool:
        """A verdict that took too long is dropped, with the evidence before it."""
        if is_late := self._is_stale(taken):
            self._forget_evidence()
            self._monitor.view_faults.saw_late_verdict(taken)
        return not is_late

    def _conclude(self, outcomes: list[Outcome], track: Track, now: float) -> None:
        for face in (outcome for outcome in outcomes if isinstance(outcome, Face)):
            self._follow_ups.concluded(track.id, face, self._visits.looks_left(track.id), now)
        if person := self._pass_on(outcomes):
            self._visits.admitted(track.id, person, now)

    def _ask_for_turn(self) -> None:
        """Each new reason asks afresh, since a key may have paused the request before it."""
        needs_turn = self._setup.settings.recognition.needs_turn
        reasons = {
            "a member": self._visits.is_asking_for_turn,
            "a near miss": needs_turn and self._follow_ups.is_asking_for_turn,
            self._enrolling.invitation: self._enrolling.is_under_way,
        }
        before, self._asking_for = self._asking_for, {x for x in reasons if reasons[x]}
        if self._asking_for - before or (before and not self._asking_for):
            self._door.ask_for_turn(bool(self._asking_for))

    def _pass_on(self, outcomes: Iterable[Outcome]) -> str | None:
        """Returns whoever was let in."""
        self._ask_for_turn()
        admitted = None
        for outcome in outcomes:
            if isinstance(outcome, Event):
                self._door.report(outcome)
                continue
            self._follow_ups.saw_outcome(outcome)
            if outcome.person is None and self._guests.is_one_here(self._clock.seconds()):
                continue  # a guest is neither a stranger nor a picture
            if self._door.present(outcome):
                admitted = outcome.person
        return admitted
