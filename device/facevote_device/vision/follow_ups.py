"""Following a face after its visit, or beside it, so that the console can learn it.

A near miss is refused like any stranger, at the same moment. Only then is it asked for a turn and
for a key. So nothing here opens a door, delays a member, or gives a stranger another chance.
"""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from facevote import results
from facevote.media.pictures import Array
from facevote_access.credentials import Face
from facevote_access.signs import WITHIN
from facevote_device.entrance import Learning, Seen
from facevote_device.vision.evidence import Evidence
from facevote_device.vision.looks import Look
from facevote_device.vision.tracking import Track
from facevote_device.vision.visit import SAME_FACE, TURN_WITHIN
from facevote_device.vision.visits import TURNS_A_VISIT
from facevote_models.learning import NEAR_MISS, SURE


@dataclass
class NearMiss:
    """One whose turn is awaited."""

    person: str
    evidence: Evidence
    asked_at: float
    looks_left: int

    def is_same(self, match: results.Face) -> bool:
        return match.nearest == self.person and (match.is_near_miss or match.person is not None)


class FollowUps:
    def __init__(self, learning: Learning) -> None:
        self._learning = learning
        self._evidence: defaultdict[int, Evidence] = defaultdict(Evidence)  # by track
        self._waiting: dict[int, NearMiss] = {}
        self._has_company = False
        self._last: tuple[float, Array] | None = None  # the latest near miss's time and code

    @property
    def is_asking_for_turn(self) -> bool:
        return any(near.looks_left > 0 for near in self._waiting.values())

    def awaits_turn(self, track: int) -> bool:
        return track in self._waiting

    def forget_evidence(self) -> None:
        self._evidence.clear()
        self._waiting.clear()
        self._last = None

    def update(self, tracks: Collection[int], now: float) -> None:
        """Stop waiting for those who have gone, and for those whose turn has not come."""
        for track, near in list(self._waiting.items()):
            if track not in tracks or now - near.asked_at >= TURN_WITHIN:
                self._end(self._waiting.pop(track), None)
        for track in self._evidence.keys() - tracks:
            del self._evidence[track]
        if self._last and now - self._last[0] > TURN_WITHIN + WITHIN:
            self._last = None

    def saw_faces(self, tracks: Collection[int]) -> None:
        """These faces are at the door in this frame."""
        self._has_company = len(tracks) > 1
        if self._has_company:
            self._learning.saw_other_face()
            for evidence in (
                *self._evidence.values(),
                *(x.evidence for x in self._waiting.values()),
            ):
                evidence.has_company = True

    def saw_outcome(self, outcome: Face) -> None:
        """Someone may look down to type, and come back as a new visit. That is no second face."""
        is_refused = outcome.person is None and outcome.code != "spoof"
        is_alike = is_refused and (outcome.score or 0) >= SAME_FACE * NEAR_MISS
        if outcome.score is not None:
            self._learning.saw_visit(outcome.nearest if is_alike else None)

    def looked(self, track: int, look: Look, face: Face, is_first: bool) -> None:
        """Keep what one of a visit's looks showed. `is_first` says that it begins the visit."""
        if is_first:
            self._waiting.pop(track, None)
            self._evidence[track] = Evidence(has_company=self._has_company)
        evidence = self._evidence[track]
        evidence.is_suspect |= face.code == "spoof"
        if face.score is None:  # a check refused it before any search
            return
        match = look.result
        is_wanted = match.person or match.is_near_miss
        if is_wanted and match.nearest and self._learning.takes_interest_in(match.nearest):
            look.add_to(evidence)

    def concluded(self, track: int, outcome: Face, looks_left: int, now: float) -> None:
        """A visit has its outcome, which is about to be presented."""
        evidence = self._evidence.pop(track, Evidence())
        if outcome.person:
            self._learning.saw_member(outcome, evidence.of_grant(outcome.person))
        elif (person := evidence.nearly) and outcome.code != "spoof":
            self._compare_with_last(evidence.code, now)
            looks = min(looks_left, TURNS_A_VISIT) if self._learning.is_on else 0
            self._waiting[track] = NearMiss(person, evidence, now, looks)

    def follow(self, track: Track, look: Look, needs_turn: bool) -> None:
        """Go on with a near miss on this track, if there is one."""
        if not (near := self._waiting.get(track.id)):
            return
        seen = None
        if not needs_turn:
            seen = near.evidence.since(float("-inf"))
        elif near.looks_left > 0:
            if not track.turn.is_shown(track.seen):
                return
            near.looks_left -= 1
            doubt = look.doubt_of_turn(near.is_same)
            if doubt and doubt.code == "unsteady" and near.looks_left:
                return
            seen = None if doubt else near.evidence.since(track.turn.followed_since)
        self._end(self._waiting.pop(track.id), seen)

    def _compare_with_last(self, code: Array | None, now: float) -> None:
        """Two people in a row may both be nearly one member, as brothers are."""
        if code is not None:
            if self._last and not self._last[1] @ code >= SURE:
                self._learning.saw_visit(None)
            self._last = now, code

    def _end(self, near: NearMiss, seen: Seen | None) -> None:
        self._learning.saw_near_miss(near.person, seen, near.evidence.looks[0].time)
