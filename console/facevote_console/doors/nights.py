"""Open hours that reach into the night. A slip of the hand makes those, so the page asks first."""

from collections.abc import Sequence

from facevote_access.hours import DAY, HOUR, NOON, Span, parse_hours
from facevote_console.errors import Refused

NIGHT = parse_hours(("daily 22:00-05:00",)).minutes


class UnconfirmedNight(Refused):
    """It holds what would have been saved."""

    def __init__(self, hours: list[str], waits: bool) -> None:
        super().__init__("Confirm that the door may stand unlocked at night.", "night")
        self.hours, self.waits = hours, waits


def warning(hours: Sequence[str], stored: Sequence[str], waits: bool) -> str | None:
    """Say when the door would stand unlocked, if these hours add any of the night."""
    new = parse_hours(tuple(hours))
    added = new.minutes & NIGHT & ~parse_hours(tuple(stored)).minutes
    if not added:
        return None
    spans = [_in_words(span) for span in new.spans if span.minutes & added]
    when = "every day, all day and all night" if new.is_always else ", and ".join(spans)
    condition = "once a member has come in" if waits else "even with nobody in"
    return f"The door would stand unlocked at night, {condition}: {when}."


def _in_words(span: Span) -> str:
    if span.end - span.start == DAY and span.start == 0:
        return f"{span.day_words} all day and all night"
    return f"{span} ({_twelve_hour(span.start)} to {_twelve_hour(span.end)})"


def _twelve_hour(minutes: int) -> str:
    """Whoever typed 01:00 for the afternoon would see nothing wrong in "01:00"."""
    minutes %= DAY
    if minutes % NOON == 0:
        return "noon" if minutes else "midnight"
    hour, minute = divmod(minutes % NOON, HOUR)
    past = f":{minute:02}" if minute else ""
    return f"{hour or 12}{past} {'am' if minutes < NOON else 'pm'}"
