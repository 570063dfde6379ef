"""A week's hours day by day, as a grid shows them. A night stays on the day on which it starts."""

import re
from collections.abc import Mapping, Sequence
from itertools import groupby

from facevote_access.hours import (
    DAY,
    DAYS,
    HoursError,
    Runs,
    Span,
    parse_hours,
    runs_by_day,
    times,
)
from facevote_console.errors import Refused
from facevote_models.names import printable

ALL_DAY = "00:00-24:00"


def read_week(typed: Mapping[str, str]) -> list[str]:
    """Return as door.toml would write it what was typed for each day, such as "8-12, 13-17:30"."""
    return _with_days([_read_day(day, typed[day]) for day in DAYS])


def typed_week(hours: Sequence[str]) -> dict[str, str]:
    """Return the text of each day's input. `read_week` makes the same hours of it."""
    return {day: ", ".join(spans) for day, spans in zip(DAYS, _by_day(hours))}


def grid(hours: Sequence[str]) -> list[tuple[str, Runs, str]]:
    """Return for each day its name, the runs of its bar, and its text."""
    runs = runs_by_day(parse_hours(tuple(hours)).minutes)
    return list(zip(DAYS, runs, typed_week(hours).values()))


def in_words(hours: Sequence[str]) -> str:
    text = ", ".join(_with_days(_by_day(hours))) or "never"
    text = text.replace(ALL_DAY, "all day").replace("-", "\N{EN DASH}")
    return text[0].upper() + text[1:]


def has_night_shift(hours: Sequence[str]) -> bool:
    """Say whether some stretch of these hours, short of whole days, runs through a midnight."""
    days = runs_by_day(parse_hours(tuple(hours)).minutes)
    for today, tomorrow in zip(days, [*days[1:], days[0]]):
        is_joined = today and tomorrow and today[-1][1] == DAY and tomorrow[0][0] == 0
        if is_joined and not today == tomorrow == [(0, DAY)]:
            return True
    return False


def _read_day(day: str, typed: str) -> list[str]:
    text = typed.lower().replace("all day", ALL_DAY).replace(" to ", "-")
    text = re.sub(r"(?<=\d)\.(?=\d\d)", ":", text)
    text = re.sub(r"(?<![\d:])(\d\d?)(?![\d:])", r"\1:00", text)
    parts = [part.strip() for part in re.split("[,;]", text)]
    return _times([_read_span(day, part) for part in parts if part])


def _read_span(day: str, text: str) -> Span:
    problem, advice = "is not a span of hours", "08:00-18:00"
    if text[0].isdigit():
        try:
            return parse_hours((f"{day[:3]} {text}",)).spans[0]
        except HoursError as error:
            if error.readings:
                problem, advice = "could mean two things", " or ".join(error.readings)
    raise Refused(f"{day.title()}: “{printable(text)[:40]}” {problem}. Write {advice}.", day)


def _by_day(hours: Sequence[str]) -> list[list[str]]:
    spans = parse_hours(tuple(hours)).spans
    return [_times([span for span in spans if day in span.days]) for day in range(len(DAYS))]


def _times(spans: list[Span]) -> list[str]:
    """Write one day's spans in order, each so that it can be read in only one way."""
    written = []
    for start, end in sorted({(span.start, span.end) for span in spans}):
        (text,) = times([(start, end - DAY if end > DAY else end)])
        try:
            parse_hours((text,))
        except HoursError:
            text += " next day"
        written.append(text)
    return written


def _with_days(week: list[list[str]]) -> list[str]:
    """Put the days before their times, with neighbours that are alike together."""
    if all(spans == [ALL_DAY] for spans in week):
        return ["always"]
    hours = []
    for spans, alike in groupby(zip(DAYS, week), lambda day: day[1]):
        first, *rest = (name[:3].title() for name, _ in alike)
        days = "daily" if len(rest) == 6 else "-".join([first, *rest[-1:]])
        hours += [f"{days} {span}" for span in spans]
    return hours
