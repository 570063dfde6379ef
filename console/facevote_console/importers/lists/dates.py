"""Reading dates as people and their programs write them."""

import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from enum import StrEnum
from typing import NamedTuple

from facevote_models.names import search_key


class DateOrder(StrEnum):
    DAY_FIRST = "day_first"
    MONTH_FIRST = "month_first"

    @property
    def opposite(self) -> "DateOrder":
        return DateOrder.MONTH_FIRST if self is DateOrder.DAY_FIRST else DateOrder.DAY_FIRST

    @property
    def words(self) -> str:
        return "the day first" if self is DateOrder.DAY_FIRST else "the month first"


class WrittenDate(NamedTuple):
    """What a text means in each order that makes it a real date."""

    moments: dict[DateOrder, str]  # like 2027-03-01, or 2027-03-01 18:00
    separator: str | None = None  # if day and month are numbers that could change places

    @property
    def is_ambiguous(self) -> bool:
        return len(set(self.moments.values())) > 1


MONTH_NAMES = (
    "january januar janner janvier enero gennaio januari janeiro",
    "february februar fevrier febrero febbraio februari fevereiro",
    "march marz mrz mars marzo maart mrt marco",
    "april avril abril aprile",
    "may mai mayo maggio mei maio maj",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august aout agosto augustus augusti",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember decembre diciembre dicembre dezembro",
)
WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ")
TIME = re.compile(
    r"(?:,? (?:at )?|(?<=\d)t)(?P<hour>\d\d?)(?=:| ?[ap]\.?m)"
    r"(?::(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)?)?"
    r"(?: ?(?P<half>[ap])\.?m\.?)?(?: ?(?P<zone>z|utc|gmt|[+-]\d\d(?::?\d\d)?))?$",
    re.ASCII,
)
DAY, MONTH, YEAR = r"(?P<day>\d\d?)", r"(?P<month>\d\d?)", r"(?P<year>\d{4})"
NAMED_MONTH, ANY_YEAR = r"(?P<month>[a-z]{3,})", r"(?P<year>\d{4}|\d\d)"
GAP, ORDINAL = r"(?:[-/., ]+(?:of |de )?)", "(?:st|nd|rd|th|er)?"
WITH_ONE_MEANING = [
    re.compile(form, re.ASCII)
    for form in (
        rf"{YEAR}{GAP}{MONTH}{GAP}{DAY}\.?",
        r"(?P<year>(?:19|20|99)\d\d)(?P<month>\d\d)(?P<day>\d\d)",
        f"{YEAR}{GAP}{NAMED_MONTH}{GAP}{DAY}",
        f"{DAY}{ORDINAL}{GAP}?{NAMED_MONTH}{GAP}?{ANY_YEAR}",
        f"{NAMED_MONTH}{GAP}{DAY}{ORDINAL}{GAP}{ANY_YEAR}",
    )
]
# With hyphens the year must be whole, since 27-12-31 is also written with the year first.
IN_EITHER_ORDER = re.compile(
    r"(\d\d?) ?([/.]|[- ](?=.*\d{4})) ?(\d\d?) ?\2 ?(\d{4}|\d\d)\.?", re.ASCII
)
# A spreadsheet counts days, and shows the count when a cell has lost its format.
DAY_COUNT = re.compile(r"[2-6]\d{4}(?:[.,]\d+)?", re.ASCII)
DAY_ZERO = datetime(1899, 12, 30)
CENTURY_TURNS = 69  # as in POSIX: 68 is 2068, and 69 is 1969


def read_date(cell: str) -> WrittenDate:
    """Return all that a cell could mean. It has no moments if it is no date."""
    text = WEEKDAY.sub("", search_key(" ".join(cell[:100].split()).replace("\N{EN DASH}", "-")))
    if DAY_COUNT.fullmatch(text):
        minutes = round(float(text.replace(",", ".")) * 24 * 60)
        moment = f"{DAY_ZERO + timedelta(minutes=minutes):%Y-%m-%d %H:%M}"
        return WrittenDate(dict.fromkeys(DateOrder, moment.removesuffix(" 00:00")))
    clock = ""
    if found := TIME.search(text):
        try:
            text, clock = text[: found.start()], f" {_time_of_day(found)}"
        except ValueError:
            return WrittenDate({})
    days, separator = _days(text)
    return WrittenDate({order: f"{day}{clock}" for order, day in days.items() if day}, separator)


def is_date(cell: str) -> bool:
    return bool(read_date(cell).moments)


def _days(text: str) -> tuple[dict[DateOrder, date | None], str | None]:
    if found := IN_EITHER_ORDER.fullmatch(text):
        first, separator, second, year = found.groups()
        return {
            DateOrder.DAY_FIRST: _day(year, second, first),
            DateOrder.MONTH_FIRST: _day(year, first, second),
        }, separator
    for form in WITH_ONE_MEANING:
        if found := form.fullmatch(text):
            return dict.fromkeys(DateOrder, _day(**found.groupdict())), None
    return {}, None


def _day(year: str, month: str, day: str) -> date | None:
    if len(year) == 2:
        year = f"20{year}" if int(year) < CENTURY_TURNS else f"19{year}"
    with suppress(ValueError):
        found = date(int(year), int(month) if month.isdigit() else _month_number(month), int(day))
        # Earlier days are slips, or what a program writes when it has no date.
        return found if found.year > 1900 else None
    return None


def _month_number(word: str) -> int:
    """Return the month whose name starts like this. Raise `ValueError` unless there is just one."""
    [number] = [at for at, names in enumerate(MONTH_NAMES, 1) if f" {word}" in f" {names}"]
    return number


def _time_of_day(found: re.Match[str]) -> str:
    hour, minute, second = (int(found[part] or 0) for part in ("hour", "minute", "second"))
    if found["half"]:
        if not 1 <= hour <= 12:
            raise ValueError(found[0])
        hour = hour % 12 + (12 if found["half"] == "p" else 0)
    zone = "Z" if found["zone"] in ("z", "utc", "gmt") else found["zone"] or ""
    clock = time.fromisoformat(f"{hour:02}:{minute:02}:{second:02}{zone}")
    return clock.isoformat("seconds" if second else "minutes")
