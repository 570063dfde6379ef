"""One credential for each visit. A pure state machine: looks and time in, outcomes out."""

from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace

from facevote_device.access.credentials import Face
from facevote_device.events import Event

LOOKS_TO_GRANT = 3  # in a row, each one live and of the same person
# Any three in a row out of eight include the third or the sixth, so a visit gives a stranger at
# most twice the chance of a single search.
LOOKS_A_VISIT = 8
FIRST_WAIT, WAIT_GROWTH = 0.15, 1.4  # seconds after a failed look; time to take sunglasses off
STREAK_GAP = 2.0  # seconds after which earlier looks are no evidence
AWAY = 1.5  # seconds out of sight before someone is granted again
FREE_REFUSALS = 5  # in a row; then each one pauses the door, for twice as long as the last
LONGEST_PAUSE = 30.0
FORGIVEN_AFTER = 300.0


UNSTEADY = Face(None, "unsteady", "no steady match")

Outcome = Face | Event  # a credential to present, or news


@dataclass
class _Visit:
    began: float
    looks: int = 0
    streak: list[Face] = field(default_factory=list)
    failures: list[Face] = field(default_factory=list)
    last_look: float = 0.0
    next_look: float = 0.0
    is_decided: bool = False
    presented: Face | None = None
    granted: str | None = None


class Visits:
    def __init__(self) -> None:
        self._visits: dict[int, _Visit] = {}
        self._granted_seen: dict[str, float] = {}
        self._refusals = 0
        self._last_refusal = self._paused_until = float("-inf")

    def update(self, tracks: Collection[int], seen: Collection[int], now: float) -> list[Outcome]:
        """`tracks` are still at the door, and `seen` are those in this very frame."""
        events = []
        for track in [track for track in self._visits if track not in tracks]:
            events += self._end(track, now)
        for track in seen:
            if person := self._visits.setdefault(track, _Visit(now)).granted:
                self._granted_seen[person] = now
        return events

    def doubt(self, track: int, now: float) -> list[Outcome]:
        """The track may now be on another face, so its visit ends and a new one begins."""
        events = self._end(track, now) if track in self._visits else []
        self._visits[track] = _Visit(now)
        return events

    def _end(self, track: int, now: float) -> list[Outcome]:
        visit = self._visits.pop(track)
        return self._refuse(visit, now) if visit.looks and not visit.is_decided else []

    def forget_evidence(self) -> None:
        for visit in self._visits.values():
            visit.streak.clear()

    def wants_look(self, track: int, now: float) -> bool:
        visit = self._visits.get(track)
        return bool(
            visit and not visit.is_decided and now >= max(visit.next_look, self._paused_until)
        )

    def look(self, track: int, look: Face, now: float) -> list[Outcome]:
        if not self.wants_look(track, now):
            return []
        visit = self._visits[track]
        if visit.streak and (
            visit.streak[0].person != look.person or now - visit.last_look > STREAK_GAP
        ):
            visit.streak.clear()
        visit.looks, visit.last_look = visit.looks + 1, now
        if look.person is None:
            visit.next_look = now + FIRST_WAIT * WAIT_GROWTH ** len(visit.failures)
            visit.failures.append(look)
        else:
            visit.streak.append(look)
            if len(visit.streak) == LOOKS_TO_GRANT:
                return self._recognised(visit, look.person, now)
        is_hopeless = LOOKS_A_VISIT - visit.looks + len(visit.streak) < LOOKS_TO_GRANT
        return self._refuse(visit, now) if is_hopeless else []

    def _recognised(self, visit: _Visit, person: str, now: float) -> list[Outcome]:
        visit.is_decided = True
        if visit.began - self._granted_seen.get(person, float("-inf")) < AWAY:  # they never left
            visit.granted, self._granted_seen[person] = person, now
            return []
        score = min(look.score or 0.0 for look in visit.streak)
        visit.presented = replace(visit.streak[-1], score=score)
        return [visit.presented]

    def admitted(self, track: int, person: str, now: float) -> None:
        self._visits[track].granted, self._granted_seen[person] = person, now
        self._refusals = 0

    def reconsider(self, would_pass: Callable[[Face], bool], now: float) -> None:
        """The rules have changed, so someone whom the old ones refused need not step away."""
        for track, visit in self._visits.items():
            if visit.presented and not visit.granted and would_pass(visit.presented):
                self._visits[track] = _Visit(now)

    def _refuse(self, visit: _Visit, now: float) -> list[Outcome]:
        visit.is_decided = True
        commonest = Counter(look.reason for look in visit.failures).most_common(1)
        looks = [look for look in visit.failures if look.reason == commonest[0][0]]
        look = max(looks, key=lambda look: look.score or 0.0, default=UNSTEADY)
        events: list[Outcome] = [look]
        self._refusals = 1 + (self._refusals if now - self._last_refusal < FORGIVEN_AFTER else 0)
        self._last_refusal = now
        if (extra := self._refusals - FREE_REFUSALS) >= 0:
            pause = min(LONGEST_PAUSE, 2.0 ** min(1 + extra, 10))
            self._paused_until = now + pause
            events.append(
                Event(
                    "throttled",
                    "many-refusals",
                    f"{self._refusals} refusals in a row: {pause:g} s pause",
                )
            )
        return events
