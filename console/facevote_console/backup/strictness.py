"""Which of two values is the stricter. Each function returns `ours` unless `theirs` narrows it."""

from collections.abc import Callable
from datetime import datetime
from typing import Any, get_args

from facevote_access.compare_openings import fire_strictness
from facevote_access.hours import parse_hours, week_in_words
from facevote_access.moments import parse_moment
from facevote_access.protocol import is_empty_zone
from facevote_console.site.core import Role, Site

Stricter = Callable[[Site, Any, Any], Any]


def either(site: Site, ours: Any, theirs: Any) -> Any:
    return ours or theirs


def both(site: Site, ours: Any, theirs: Any) -> Any:
    return ours if theirs or not ours else theirs


def smaller(site: Site, ours: float, theirs: float) -> float:
    return min(ours, theirs)


def newer(site: Site, ours: Any, theirs: Any) -> Any:
    """Return `theirs`, for a setting of which any change lets someone in at new times."""
    return theirs


def deeper(site: Site, ours: str, theirs: str) -> str:
    return theirs if theirs == "deep" else ours


def lower_role(site: Site, ours: Role, theirs: Role) -> Role:
    return min(ours, theirs, key=get_args(Role).index)


def more_locked(site: Site, ours: str, theirs: str) -> str:
    return max(ours, theirs, key=fire_strictness)


def later_start(site: Site, ours: str | None, theirs: str | None) -> str | None:
    if ours is None or theirs is None:
        return ours or theirs
    zone = site.zone
    return max(ours, theirs, key=lambda typed: parse_moment(typed, zone))


def earlier_end(site: Site, ours: str | None, theirs: str | None) -> str | None:
    if ours is None or theirs is None:
        return ours or theirs
    zone = site.zone

    def moment(typed: str) -> datetime:
        return parse_moment(typed, zone, is_end=True)

    return min(ours, theirs, key=moment)


def shared_hours(site: Site, ours: list[str], theirs: list[str]) -> list[str]:
    return _in_words(minutes(ours) & minutes(theirs), ours, theirs)


def added_hours(site: Site, ours: list[str], theirs: list[str]) -> list[str]:
    return _in_words(minutes(ours) | minutes(theirs), ours, theirs)


def shared_area(site: Site, ours: list[float] | None, theirs: list[float] | None) -> Any:
    """Return the part of the picture that lies in both zones, or theirs if there is none."""
    if ours is None or theirs is None:
        return ours or theirs
    left, top = max(ours[0], theirs[0]), max(ours[1], theirs[1])
    right, bottom = min(ours[2], theirs[2]), min(ours[3], theirs[3])
    return theirs if is_empty_zone((left, top, right, bottom)) else [left, top, right, bottom]


def shared_ids(site: Site, ours: list[str], theirs: list[str]) -> list[str]:
    return [id for id in ours if id in theirs]


def minutes(hours: list[str]) -> int:
    return parse_hours(tuple(hours)).minutes


def _in_words(wanted: int, *typed: list[str]) -> list[str]:
    """Write these minutes as someone typed them, if anyone did."""
    for hours in typed:
        if minutes(hours) == wanted:
            return hours
    return week_in_words(wanted)
