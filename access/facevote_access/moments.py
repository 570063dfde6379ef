"""The `starts` and `expires` of the settings."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta, tzinfo

_MOMENT = re.compile(r"\d{4}-\d\d-\d\d(?P<time>[T ]\d\d:\d\d.*)?", re.ASCII)
# Systems cannot place a time outside these years, and no door can tell the difference.
FIRST, LAST = datetime(1971, 1, 1), datetime(3000, 1, 1)


def parse_moment(text: str, zone: tzinfo | None, is_end: bool = False) -> datetime:
    """A date alone counts whole: it starts at its first moment, and ends after its last."""
    if found := _MOMENT.fullmatch(text.strip()):
        with suppress(ValueError):
            moment = datetime.fromisoformat(found[0])
            wall = min(max(moment.replace(tzinfo=None), FIRST), LAST)
            wall += timedelta(days=is_end and not found["time"])
            return wall.replace(tzinfo=moment.tzinfo or zone).astimezone(UTC)
    raise ValueError(f'"{text}" is not like 2027-03-01 or 2027-03-01T18:00:00')
