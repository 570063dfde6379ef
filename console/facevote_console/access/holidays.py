"""Holidays: the calendar days on which some groups are closed. Each day is stored by itself."""

from datetime import date, timedelta
from typing import NamedTuple

from sqlalchemy import delete, insert, select

from facevote_console.changes.access import HOLIDAY_ADDED, HOLIDAY_REMOVED
from facevote_console.changes.kind import Fields
from facevote_console.db.tables.access import HOLIDAYS
from facevote_console.db.tables.site import CHANGES
from facevote_console.errors import Conflict, Refused
from facevote_console.limits import MAX_HOLIDAYS
from facevote_console.site.checks import clean_name
from facevote_console.site.core import Actor, Site
from facevote_console.site.since import refuse_if_changed


class Holiday(NamedTuple):
    name: str
    first: date
    last: date


def days(site: Site) -> dict[date, str]:
    """Return each day's name, in order."""
    rows = site.db.rows(select(HOLIDAYS).order_by(HOLIDAYS.c.day))
    return {date.fromisoformat(row["day"]): row["name"] for row in rows}


def every(site: Site) -> list[Holiday]:
    """Return them in order. Days that follow each other under one name are one holiday."""
    found: list[Holiday] = []
    for day, name in days(site).items():
        if found and found[-1].name == name and (day - found[-1].last).days == 1:
            found[-1] = found[-1]._replace(last=day)
        else:
            found.append(Holiday(name, day, day))
    return found


def add(site: Site, by: Actor, name: str, first: date, last: date) -> None:
    """Add a holiday. A day that already was one takes the new name."""
    length = (last - first).days + 1
    if not 1 <= length <= 367:
        raise Refused("The last day must follow the first, within a year.", "last")
    name = clean_name(name or "Holiday")
    rows = [{"day": str(first + timedelta(n)), "name": name} for n in range(length)]
    with site.db.write():
        site.db.execute(insert(HOLIDAYS).prefix_with("OR REPLACE"), rows)
        if site.db.count(HOLIDAYS) > MAX_HOLIDAYS:
            raise Conflict(
                f"A site can have at most {MAX_HOLIDAYS:,} holidays, counted in days. "
                "Remove some past ones."
            )
        site.record(by, HOLIDAY_ADDED, after=_fields(Holiday(name, first, last)))


def remove(
    site: Site,
    by: Actor,
    first: date,
    last: date,
    name: str | None = None,
    since: str | None = None,
) -> None:
    """Remove these days. With a `name`, a day that another holiday has taken since stays.

    `since` is the token of the page that asks.
    """
    with site.db.write():
        if since is not None:
            _refuse_if_added_again(site, since, Holiday(name or "", first, last))
        for holiday in every(site):
            part = Holiday(holiday.name, max(first, holiday.first), min(last, holiday.last))
            if part.first <= part.last and name in (None, holiday.name):
                within = HOLIDAYS.c.day.between(str(part.first), str(part.last))
                site.db.execute(delete(HOLIDAYS).where(within))
                site.record(by, HOLIDAY_REMOVED, before=_fields(part))


def _refuse_if_added_again(site: Site, since: str, shown: Holiday) -> None:
    added = CHANGES.c.after
    refuse_if_changed(
        site,
        since,
        "This holiday has been added again since this page was opened.",
        CHANGES.c.kind == HOLIDAY_ADDED.name,
        added["name"].as_string() == shown.name,
        added["first"].as_string() <= str(shown.last),
        added["last"].as_string() >= str(shown.first),
    )


def _fields(holiday: Holiday) -> Fields:
    return {"name": holiday.name, "first": str(holiday.first), "last": str(holiday.last)}
