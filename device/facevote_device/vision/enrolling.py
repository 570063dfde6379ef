"""Taking the picture of someone who may enrol at the door, and has just shown their key.

Its looks are apart from the visit's, and never open the door.
"""

from facevote import results
from facevote_device.entrance import Invitation, Learning
from facevote_device.vision.evidence import Evidence
from facevote_device.vision.looks import Look
from facevote_device.vision.tracking import Track
from facevote_device.vision.visit import LOOKS_TO_GRANT

LOOK_EVERY = 0.25  # seconds


class Enrolling:
    def __init__(self, learning: Learning) -> None:
        self._learning = learning
        self.invitation: Invitation | None = None
        self._evidence, self._next_look = Evidence(), 0.0
        self._track: Track | None = None

    @property
    def is_under_way(self) -> bool:
        return self.invitation is not None

    def update(self) -> None:
        """Follow the gate's invitation."""
        before, self.invitation = self.invitation, self._learning.invitation
        if self.invitation is not before:
            self.forget_evidence()

    def forget_evidence(self) -> None:
        self._evidence, self._track = Evidence(), None

    def follow(self, track: Track, look: Look, needs_turn: bool) -> None:
        """Look at the one face at the door, if that is due."""
        invitation, now = self.invitation, track.seen
        if invitation is None or now < self._next_look:
            return
        if track is not self._track and self._evidence.looks:  # this may be whoever came next
            self._learning.end_enrolment(invitation, None)
            return
        if track is not self._track:
            self._evidence, self._track = Evidence(), track
            track.turn.start_over()  # only a turn that follows the key counts
        since = track.turn.followed_since if needs_turn else float("-inf")
        looks = [each for each in self._evidence.looks if each.time >= since and each.is_clear]
        if len(looks) < LOOKS_TO_GRANT:
            self._look(invitation, look, track)
        elif not needs_turn or self._has_turned(invitation, look, track):
            self._learning.end_enrolment(invitation, self._evidence.since(since))

    def _look(self, invitation: Invitation, look: Look, track: Track) -> None:
        if not track.has_stopped or look.hindrance:
            return
        self._next_look = track.seen + LOOK_EVERY
        if _is_someone_else(look.result, invitation):
            self._learning.end_enrolment(invitation, None)
        elif look.result.reason != "unrecognisable":
            look.add_to(self._evidence)
        if self._evidence.is_suspect:
            self.forget_evidence()

    def _has_turned(self, invitation: Invitation, look: Look, track: Track) -> bool:
        if not track.turn.is_shown(track.seen):
            return False
        self._next_look = track.seen + LOOK_EVERY
        doubt = look.doubt_of_turn(lambda match: not _is_someone_else(match, invitation))
        if doubt:
            self.forget_evidence()
        return doubt is None


def _is_someone_else(match: results.Face, invitation: Invitation) -> bool:
    is_unclear = match.reason in ("near tie", "known stranger")
    return is_unclear or match.is_kept_out or match.person not in (None, invitation.person)
