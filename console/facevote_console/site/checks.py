"""Checking what people type."""

import re
import unicodedata
from zoneinfo import ZoneInfo

from sqlalchemy import Table, bindparam, or_, select

from facevote_access.hours import Hours, HoursError, parse_hours
from facevote_access.moments import parse_moment
from facevote_console.db.database import Row
from facevote_console.db.tables.people import PEOPLE
from facevote_console.errors import Conflict, Refused
from facevote_console.limits import MAX_NAME, MAX_SPANS
from facevote_console.site.core import Site
from facevote_models.names import (
    name_key,
    printable,
    search_key,
    tidy,
    visible_key,
    without_invisible,
)

PEOPLE_SPELT_LIKE = select(PEOPLE).where(
    or_(PEOPLE.c.key == bindparam("key"), PEOPLE.c.search_key == bindparam("key"))
)
EMAIL = re.compile(r"[^\s@,;<>]+@[^\s@,;<>]+")
LONGEST_EMAIL = 254


def clean_name(text: str) -> str:
    name = tidy(" ".join(without_invisible(text).split()))
    if all(unicodedata.category(letter)[0] in "CZ" for letter in visible_key(name)):
        raise Refused("Give a name.", "name")
    if len(name) > MAX_NAME:
        raise Refused(f"A name can have at most {MAX_NAME} letters.", "name")
    return name


def namesakes(site: Site, table: Table, name: str) -> list[Row]:
    """Return the rows whose name looks like this one. Only an older site can have several."""
    if table is PEOPLE:  # they are too many to read each time
        rows = site.db.rows(PEOPLE_SPELT_LIKE, {"key": search_key(name)})
    else:
        rows = site.db.rows(select(table.c.id, table.c.name).where(table.c.name.is_not(None)))
    wanted = visible_key(name)
    return [row for row in rows if visible_key(row["name"]) == wanted]


def free_name(site: Site, table: Table, text: str, own: str | int | None = None) -> dict[str, str]:
    """Return the columns `name` and `key`, for a name that looks like no other row's."""
    name = clean_name(text)
    for twin in namesakes(site, table, name):
        if twin["id"] != own:
            raise Conflict(
                f"The name “{twin['name']}” is taken. Add something to tell them apart.", "name"
            )
    return {"name": name, "key": name_key(name)}


def clean_external_id(text: str | None) -> str | None:
    external_id = tidy(without_invisible(text or ""))
    if len(external_id) > MAX_NAME:
        raise Refused(f"An id can have at most {MAX_NAME} letters.", "external_id")
    return external_id or None


def external_key(external_id: str) -> str:
    """Return a key that is equal for two spellings of one id. Spreadsheets drop leading zeros."""
    key = visible_key(external_id)
    return (key.lstrip("0") or "0") if key.isdecimal() else key


def clean_email(text: str | None) -> str | None:
    email = tidy(without_invisible(text or ""))
    if email and (len(email) > LONGEST_EMAIL or not EMAIL.fullmatch(email)):
        raise Refused(f"“{email[:60]}” is not an e-mail address.", "email")
    return email or None


def checked_period(site: Site, starts: str | None, ends: str | None) -> dict[str, str | None]:
    """Return the columns `starts` and `ends`."""
    return period_in(site.zone, starts, ends)


def is_wider(zone: ZoneInfo, date: str | None, other: str | None, is_end: bool) -> bool:
    """Say whether a start or an end admits for longer than another. None is no limit."""
    if date is None or other is None:
        return other is not None
    ours, theirs = parse_moment(date, zone, is_end), parse_moment(other, zone, is_end)
    return ours > theirs if is_end else ours < theirs


def period_in(zone: ZoneInfo, starts: str | None, ends: str | None) -> dict[str, str | None]:
    texts = {"starts": (starts or "").strip() or None, "ends": (ends or "").strip() or None}
    moments = {}
    for field, text in texts.items():
        if text is None:
            continue
        try:
            moments[field] = parse_moment(text, zone, is_end=field == "ends")
        except (ValueError, OverflowError):
            problem = f"“{tidy(text)[:40]}” is not a date like 2027-03-01 or 2027-03-01 18:00."
            raise Refused(problem, field) from None
    if len(moments) == 2 and moments["starts"] >= moments["ends"]:
        raise Refused("It would end before it starts.", "ends")
    return texts


def as_shown(moment: str | None, zone: ZoneInfo) -> str | None:
    """Return a stored start or end as a form sends it back: in the site's zone, to the minute."""
    if moment is None or len(moment) == len("2027-03-01"):
        return moment
    return f"{parse_moment(moment, zone).astimezone(zone):%Y-%m-%d %H:%M}"


def checked_hours(spans: list[str]) -> Hours:
    if len(spans) > MAX_SPANS:
        raise Refused(f"A week can have at most {MAX_SPANS} spans of hours.", "hours")
    try:
        return parse_hours(tuple(spans))
    except HoursError as error:
        raise Refused(printable(str(error))[:300], "hours") from None


def check_count(site: Site, table: Table, most: int, plural: str) -> None:
    if site.db.count(table) >= most:
        raise Conflict(f"A site can have at most {most:,} {plural}.")
