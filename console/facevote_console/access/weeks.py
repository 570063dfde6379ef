"""A week's hours day by day, as a grid shows them."""

import re
from itertools import groupby

from facevote_access.hours import ALL_WEEK, DAY, DAYS, HoursError, parse_hours
from facevote_console.errors import Refused
from facevote_models.names import printable

Runs = list[tuple[int, int]]  # from and to, in minutes from midnight


def runs_by_day(minutes: int) -> list[Runs]:
    bits = f"{minutes:0{7 * DAY}b}"[::-1]
    days = (bits[day * DAY : (day + 1) * DAY] for day in range(7))
    return [[run.span() for run in re.finditer("1+", day)] for day in days]


def times(runs: Runs) -> list[str]:
    return ["{:02}:{:02}-{:02}:{:02}".format(*divmod(a, 60), *divmod(b, 60)) for a, b in runs]


def week_in_words(minutes: int) -> list[str]:
    """As door.toml would have it, with days that are alike together."""
    if minutes == ALL_WEEK:
        return ["always"]
    spans = []
    for runs, alike in groupby(zip(DAYS, runs_by_day(minutes)), lambda day: day[1]):
        first, *rest = (name[:3].title() for name, _ in alike)
        days = "daily" if len(rest) == 6 else "-".join([first, *rest[-1:]])
        spans += [f"{days} {each}" for each in times(runs)]
    return spans


def read_week(typed: dict[str, str]) -> list[str]:
    """From the times that were typed for each day, such as "8-12, 13:00-17:30"."""
    minutes = 0
    for day in DAYS:
        text = typed[day].lower().replace("all day", "0:00-24:00").replace(" to ", "-")
        text = re.sub(r"(?<=\d)\.(?=\d\d)", ":", text)
        text = re.sub(r"(?<![\d:])(\d\d?)(?![\d:])", r"\1:00", text)
        for span in filter(str.strip, re.split("[,;]", text)):
            try:
                if not span.strip()[0].isdigit():
                    raise HoursError(span, "")
                minutes |= parse_hours((f"{day[:3]} {span}",)).minutes
            except HoursError as error:
                is_ambiguous = error.readings is not None
                advice = " or ".join(error.readings or ["08:00-18:00"])
                problem = "could mean two things" if is_ambiguous else "is not a span of hours"
                given = printable(span.strip())[:40]
                raise Refused(f"{day.title()}: “{given}” {problem}. Write {advice}.", day) from None
    return week_in_words(minutes)
