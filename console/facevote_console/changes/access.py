"""Changes to groups, holidays and guest passes."""

from facevote_access.hours import parse_hours
from facevote_console.changes.kind import Fields, Kind


def _rule(before: Fields, after: Fields) -> str:
    parts = [", ".join(after["door_names"]) or "no door", str(parse_hours(tuple(after["hours"])))]
    if after["starts"]:
        parts.append(f"from {after['starts']}")
    if after["ends"]:
        parts.append(f"to {after['ends']}")
    if after["rests_on_holidays"]:
        parts.append("not on holidays")
    return "; ".join(parts)


def _named_rule(before: Fields, after: Fields) -> str:
    return f"{after['name']}: {_rule(before, after)}"


def _holiday(before: Fields, after: Fields) -> str:
    holiday = after or before
    if holiday["first"] == holiday["last"]:
        return f"{holiday['name']}, {holiday['first']}"
    return f"{holiday['name']}, {holiday['first']} to {holiday['last']}"


def _guest(before: Fields, after: Fields) -> str:
    return f"for {after['name']}"


GROUP_ADDED = Kind("group-added", "added a group", _named_rule)
GROUP_CHANGED = Kind("group-changed", "changed a group", _named_rule)
GROUP_DELETED = Kind("group-deleted", "deleted a group", lambda before, _: before["name"])
OWN_HOURS_ADDED = Kind("own-hours-added", "added the own hours of {person}", _rule)
OWN_HOURS_CHANGED = Kind("own-hours-changed", "changed the own hours of {person}", _rule)
OWN_HOURS_DELETED = Kind("own-hours-deleted", "deleted the own hours of {person}")
HOLIDAY_ADDED = Kind("holiday-added", "added a holiday", _holiday)
HOLIDAY_REMOVED = Kind("holiday-removed", "removed a holiday", _holiday)
PASS_MADE = Kind("pass-made", "made a guest pass", _guest)
PASS_WITHDRAWN = Kind("pass-withdrawn", "withdrew a guest pass", _guest)
PASS_ERASED = Kind("pass-erased", "erased a guest pass")
