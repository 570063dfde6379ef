"""Weekly hours, such as "Mon-Fri 08:00-18:00", on the wall clock.

Whatever a reader could take for fewer hours than we would is an error, with both spellings.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo
from functools import cached_property, lru_cache, reduce
from itertools import groupby, pairwise
from operator import or_

DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
HOUR, NOON, DAY, WEEK = 60, 12 * 60, 24 * 60, 7 * 24 * 60  # minutes
ALL_WEEK = (1 << WEEK) - 1
_SPAN = re.compile(
    r"(?P<days>[a-z ,-]*?) *"
    r"(?:(?P<start>\d\d?:[0-5]\d) *- *(?P<end>\d\d?:[0-5]\d)(?P<next_day> next day)?)?",
    re.ASCII,
)


class HoursError(ValueError):
    def __init__(self, text: str, problem: str, readings: tuple[str, str] | None = None) -> None:
        super().__init__(problem)
        self.text, self.readings = text, readings


@dataclass(frozen=True)
class Span:
    text: str
    day_words: str  # as written; empty if it names no days
    time_words: str
    days: frozenset[int]  # on which it starts; Monday is 0
    start: int  # minutes from midnight
    end: int  # past DAY if the span runs overnight

    @property
    def minutes(self) -> int:
        """A bit for each minute of the week."""
        one = (1 << self.end) - (1 << self.start)
        return reduce(or_, (rotated(one, day * DAY) for day in self.days))

    def __str__(self) -> str:
        if not self.time_words:
            return "always" if len(self.days) == len(DAYS) else f"{self.day_words} all day"
        text = f"{self.day_words or 'daily'} {_clock(self.start)} to {_clock(self.end)}"
        return f"{text} the next day" if self.end > DAY else text


@dataclass(frozen=True)
class Hours:
    spans: tuple[Span, ...]

    @cached_property
    def minutes(self) -> int:
        return reduce(or_, (span.minutes for span in self.spans), 0)

    @property
    def is_always(self) -> bool:
        return self.minutes == ALL_WEEK

    def covers(self, local: datetime) -> bool:
        return bool(self.minutes >> minute_of_week(local) & 1)

    def __str__(self) -> str:
        return "always" if self.is_always else ", and ".join(map(str, self.spans)) or "never"


@lru_cache(maxsize=1024)  # people with the same hours share one value
def parse_hours(*lists: tuple[str, ...]) -> Hours:
    """The hours of several lists together."""
    parsed = [[_span(text) for text in texts] for texts in lists]
    for spans in parsed:
        _check_apart(spans)
    return Hours(tuple(dict.fromkeys(span for spans in parsed for span in spans)))


def _span(text: str) -> Span:
    tidied = " ".join(text.lower().replace("\N{EN DASH}", "-").split())
    if not tidied or len(tidied) > 200 or not (found := _SPAN.fullmatch(tidied)):
        raise HoursError(text, f'"{text}" is not like "Mon-Fri 08:00-18:00" or "always"')
    words = found["days"] if found["days"] in ("always", "daily") else found["days"].title()
    try:
        days = _days(found["days"])
    except ValueError as error:
        raise HoursError(text, str(error)) from None
    if not found["start"]:
        return Span(text, words, "", days, 0, DAY)
    start, end = _minutes(found["start"]), _minutes(found["end"])
    if start >= DAY or end > DAY or (start == end and not found["next_day"]):
        raise HoursError(text, f'"{text}" needs two different times from 00:00 to 24:00')
    if found["next_day"] and end > start:
        raise HoursError(text, f'"{text}" is longer than a day: write it as two spans')
    if not found["next_day"] and (readings := _readings(start, end, found["start"])):
        both = " or ".join(f'"{words} {times}"'.replace('" ', '"') for times in readings)
        raise HoursError(text, f'"{text}" could be on a 12-hour clock: write {both}', readings)
    if end <= start:
        end += DAY
    return Span(text, words, tidied[found.start("start") :], days, start, end)


def _readings(start: int, end: int, start_word: str) -> tuple[str, str] | None:
    """The 12-hour reading and the 24-hour one, where both are likely."""
    ours = f"{_clock(start)}-{_clock(end)}"
    if HOUR <= end < start < min(NOON + HOUR, end + NOON):  # 9:00-5:00
        return f"{_clock(start)}-{_clock(end + NOON)}", f"{ours} next day"
    if NOON <= end < NOON + HOUR <= start:  # 18:00-12:00
        return f"{_clock(start)}-{_clock(end + NOON)}", f"{ours} next day"
    if start_word[0] in "12345" and start_word[1] == ":" and start < end < NOON:  # 1:00-5:00
        return f"{_clock(start + NOON)}-{_clock(end + NOON)}", ours
    return None


def _check_apart(spans: Sequence[Span]) -> None:
    """Days in one string and times in another look like one span."""
    named = [span for span in spans if span.day_words]
    if named and (loose := next((span for span in spans if not span.day_words), None)):
        days = next((span for span in named if not span.time_words), named[0])
        whole = days.text if days.time_words else f"{days.day_words} 00:00-24:00"
        raise HoursError(
            loose.text,
            f'"{loose.text}" has no days of its own: write "{days.day_words} {loose.time_words}" '
            f'for those days only, or "{whole}", "daily {loose.time_words}" for every day',
        )
    for first, second in pairwise(spans):
        is_run = len(first.days) == len(second.days) == 1 and min(first.days) < min(second.days)
        if is_run and second.time_words and not first.time_words:
            run = ",".join(
                span.day_words for span in spans[: spans.index(second)] if not span.time_words
            )
            raise HoursError(
                first.text,
                f'"{first.text}" has no times of its own: write "{run},{second.text}" '
                f'for the same times, or "{first.day_words} 00:00-24:00" for all day',
            )


def _minutes(word: str) -> int:
    return int(word[:-3]) * HOUR + int(word[-2:])


def _clock(minutes: int) -> str:
    return "{:02}:{:02}".format(*divmod(minutes - DAY if minutes > DAY else minutes, HOUR))


def _days(text: str) -> frozenset[int]:
    if text in ("", "always", "daily"):
        return frozenset(range(len(DAYS)))
    days = set()
    for part in text.split(","):
        first, dash, last = part.partition("-")
        start, end = _day(first), _day(last if dash else first)
        days |= {(start + step) % len(DAYS) for step in range((end - start) % len(DAYS) + 1)}
    return frozenset(days)


def _day(text: str) -> int:
    word = text.strip()
    for number, name in enumerate(DAYS):
        if len(word) >= 3 and name.startswith(word):
            return number
    raise ValueError(f'"{word}" is not a day: use Mon, Tue, Wed, Thu, Fri, Sat or Sun')


Runs = list[tuple[int, int]]  # from and to, in minutes from midnight


def runs_by_day(minutes: int) -> list[Runs]:
    bits = f"{minutes:0{7 * DAY}b}"[::-1]
    days = (bits[day * DAY : (day + 1) * DAY] for day in range(7))
    return [[run.span() for run in re.finditer("1+", day)] for day in days]


def times(runs: Runs) -> list[str]:
    return ["{:02}:{:02}-{:02}:{:02}".format(*divmod(a, 60), *divmod(b, 60)) for a, b in runs]


def week_in_words(minutes: int) -> list[str]:
    """Write these minutes as door.toml would, with days that are alike together."""
    if minutes == ALL_WEEK:
        return ["always"]
    spans = []
    for runs, alike in groupby(zip(DAYS, runs_by_day(minutes)), lambda day: day[1]):
        first, *rest = (name[:3].title() for name, _ in alike)
        days = "daily" if len(rest) == 6 else "-".join([first, *rest[-1:]])
        spans += [f"{days} {each}" for each in times(runs)]
    return spans


def minute_of_week(local: datetime) -> int:
    return local.weekday() * DAY + local.hour * HOUR + local.minute


def rotated(minutes: int, later_by: int) -> int:
    """Move these minutes later in the week. Any that pass Sunday's end come round to Monday."""
    bits = minutes << later_by % WEEK
    return (bits | bits >> WEEK) & ALL_WEEK


def minutes_between(start: datetime, end: datetime, zone: tzinfo | None) -> int:
    """Return the minutes of the week that the wall clock shows from `start` until `end`."""
    if end <= start:
        return 0
    if end - start >= timedelta(weeks=1):
        return ALL_WEEK
    first, last = (moment.astimezone(zone).replace(tzinfo=None) for moment in (start, end))
    first = first.replace(second=0, microsecond=0)
    # When the clocks go back, the wall clock shows less time than has passed.
    length = math.ceil(max(last - first, end - start) / timedelta(minutes=1))
    return rotated((1 << length) - 1, minute_of_week(first))
