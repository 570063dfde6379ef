"""What is known of one visit, and what that adds up to."""

from collections import Counter
from dataclasses import dataclass, field, replace

from facevote_access.credentials import Face
from facevote_access.decide import REASONS

LOOKS_TO_GRANT = 3  # in a row, each one live and of the same person
# Any three in a row out of eight include the third or the sixth, so a visit gives a stranger at
# most twice the chance of a single search.
LOOKS_A_VISIT = 8
TURN_WITHIN = 8.0  # seconds from the asking; time to notice a sign, and to read it
FIRST_WAIT, WAIT_GROWTH = 0.07, 1.65  # seconds after a failed look; time to take sunglasses off
LINGERED = 1.0  # seconds with no usable frame that count as a visit
FIRST_RECHECK, SLOWEST_RECHECK = 0.5, 2.0  # seconds between checks that a face is still the same
SAME_FACE = 0.75  # of the score that named someone; they keep this much as they fidget
ANOTHER_FACE = 0.3  # of the way to a perfect score: a rise that a stranger's moves do not give

UNSTEADY = Face(None, "unsteady", "no steady match")


@dataclass
class Visit:
    began: float
    stopped_at: float | None = None
    last_seen: float = 0.0
    looks: int = 0
    streak: list[Face] = field(default_factory=list)
    streak_began: float = 0.0
    failures: list[Face] = field(default_factory=list)
    hindrances: Counter[Face] = field(default_factory=Counter)
    last_look: float = 0.0
    next_look: float = 0.0
    outcome: Face | None = None
    granted: str | None = None
    may_be_another: bool = False
    recheck_wait: float = FIRST_RECHECK
    follows: Face | None = None  # the outcome before it on its track, whose face this may still be
    named: Face | None = None  # a member whose turn is awaited
    asked_at: float | None = None
    followed_since: float = 0.0  # from frame to frame, with no break
    has_turned: bool = False
    turns: int = 0  # that were not clearly the member's
    spare_looks: int = 0  # looks that named a member are given back, in case the face is lost

    @property
    def is_still_named(self) -> bool:
        """A face that was lost since its naming began may be another, and must be named again."""
        return len(self.streak) == LOOKS_TO_GRANT and self.followed_since <= self.streak_began

    @property
    def looks_left(self) -> int:
        return LOOKS_A_VISIT + self.spare_looks - self.looks


def fail(visit: Visit, look: Face, now: float) -> None:
    visit.next_look = now + FIRST_WAIT * WAIT_GROWTH ** len(visit.failures)
    visit.failures.append(look)


def is_late(visit: Visit, now: float) -> bool:
    return not visit.outcome and visit.asked_at is not None and now - visit.asked_at >= TURN_WITHIN


def is_owed_one(visit: Visit) -> bool:
    """Someone who only walked past is not, nor one whose face was unclear as they turned to go."""
    if (
        visit.outcome
        or visit.stopped_at is None
        or (visit.follows and visit.looks < LOOKS_TO_GRANT)
    ):
        return False
    has_lingered = visit.last_seen - visit.stopped_at >= LINGERED
    return visit.looks > 1 or bool(has_lingered and (visit.looks or visit.hindrances))


def verdict_of(visit: Visit) -> Face:
    """The commonest failure, with the best score of any."""
    if visit.named and not visit.failures:
        return replace(visit.named, code="no-turn", reason=REASONS["no-turn"])
    tried = [*visit.failures, *visit.streak]
    best = max(tried, key=lambda look: -1 if look.score is None else look.score, default=UNSTEADY)
    if visit.failures:
        ((code, _),) = Counter(look.code for look in visit.failures).most_common(1)
        verdict = next(look for look in reversed(visit.failures) if look.code == code)
    else:
        verdict = max(visit.hindrances, key=visit.hindrances.__getitem__, default=UNSTEADY)
    return replace(
        verdict, score=best.score, nearest=best.nearest, snapshot=verdict.snapshot or best.snapshot
    )


def is_same(look: Face, named: Face) -> bool:
    """The person who was named, if less clearly."""
    is_close = look.score is not None and look.score > SAME_FACE * (named.score or 0)
    return look.nearest == named.person and (look.person is not None or is_close)


def is_another(match: Face, refusal: Face) -> bool:
    """A member, and not the face that was refused."""
    if match.person is None or match.score is None or refusal.score is None:
        return match.person is not None
    if refusal.code == "spoof":
        return match.person != refusal.nearest
    return match.score - refusal.score > ANOTHER_FACE * (1 - refusal.score)
