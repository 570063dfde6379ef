"""When one person may come in."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, date, datetime, tzinfo
from typing import Literal

from facevote_access.events import Code
from facevote_access.hours import Hours, parse_hours

EARLIEST, LATEST = datetime.min.replace(tzinfo=UTC), datetime.max.replace(tzinfo=UTC)
# Of several terms that all refuse someone, those that come closest to a yes give the reason.
CLOSEST_FIRST = (
    None,
    "holiday",
    "outside-hours",
    "clock-not-set",
    "not-started",
    "expired",
    "renamed",
    "revoked",
)


@dataclass(frozen=True)
class Terms:
    hours: Hours
    starts: datetime = EARLIEST
    expires: datetime = LATEST  # the first moment that no longer counts
    refusal: Literal["revoked", "renamed"] | None = None
    holidays: frozenset[date] = frozenset()

    @property
    def is_unlimited(self) -> bool:
        """Whether they set no time limit. They may still hold a refusal."""
        is_endless = (self.starts, self.expires) == (EARLIEST, LATEST)
        return self.hours.is_always and is_endless and not self.holidays

    def objection(self, now: datetime | None, zone: tzinfo | None) -> Code | None:
        """Return why these terms do not admit anyone at `now`, which is None while unknown."""
        if self.refusal or self.is_unlimited:
            return self.refusal
        if now is None:
            return "clock-not-set"
        if now >= self.expires:
            return "expired"
        if now < self.starts:
            return "not-started"
        local = now.astimezone(zone)
        if not self.hours.covers(local):
            return "outside-hours"
        return "holiday" if local.date() in self.holidays else None


ALWAYS = Terms(parse_hours(("always",)))


def objection_of_all(
    options: Iterable[Terms], now: datetime | None, zone: tzinfo | None
) -> Code | None:
    """Return None if any of these terms admits their holder, and else the nearest reason."""
    codes = [terms.objection(now, zone) for terms in options]
    return min(codes, key=CLOSEST_FIRST.index) if codes else "no-access"
