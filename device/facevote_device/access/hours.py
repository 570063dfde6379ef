"""Weekly hours, such as "Mon-Fri 08:00-18:00", on the wall clock."""

import re
from dataclasses import dataclass
from datetime import datetime
from functools import cache

DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
DAY = 24 * 60
_SPAN = re.compile(r"(?P<days>[a-z ,-]*?) *(?:(\d\d?):([0-5]\d) *- *(\d\d?):([0-5]\d))?", re.ASCII)


@dataclass(frozen=True)
class Span:
    days: frozenset[int]  # on which it starts; Monday is 0
    start: int  # minutes from midnight
    end: int  # before `start` if the span runs overnight

    @property
    def is_always(self) -> bool:
        return len(self.days) == len(DAYS) and (self.start, self.end) == (0, DAY)

    def covers(self, local: datetime) -> bool:
        day, minute = local.weekday(), local.hour * 60 + local.minute
        if self.start < self.end:
            return day in self.days and self.start <= minute < self.end
        tonight = day in self.days and minute >= self.start
        return tonight or ((day - 1) % len(DAYS) in self.days and minute < self.end)


@cache
def parse_span(text: str) -> Span:
    tidied = " ".join(text.lower().replace("\N{EN DASH}", "-").split())
    if not tidied or len(tidied) > 200 or not (found := _SPAN.fullmatch(tidied)):
        raise ValueError(f'"{text}" is not like "Mon-Fri 08:00-18:00" or "always"')
    start, end = 0, DAY
    if found[2]:
        start, end = int(found[2]) * 60 + int(found[3]), int(found[4]) * 60 + int(found[5])
    if start >= DAY or end > DAY or start == end:
        raise ValueError(f'"{text}" needs two different times from 00:00 to 24:00')
    return Span(_days(found["days"]), start, end)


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
