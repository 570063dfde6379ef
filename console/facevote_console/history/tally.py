"""Counting visits, for History's charts."""

from collections import Counter
from datetime import datetime
from functools import cache
from typing import NamedTuple

from sqlalchemy import Integer, case, cast, func, select

from facevote_console.db.tables.history import EVENTS
from facevote_console.history.history import Filter, Query, fitting
from facevote_console.site.core import Site

CHARTED = 10_000  # the latest visits, at most
QUARTER = 900  # seconds; every time zone's hours begin on a quarter of an hour


class Tally(NamedTuple):
    let_in: list[int]  # by hour of the day
    refused: list[int]
    causes: list[tuple[str, int]]
    is_partial: bool

    @property
    def totals(self) -> list[int]:
        return [let_in + refused for let_in, refused in zip(self.let_in, self.refused)]


def count_visits(site: Site, wanted: Filter) -> Tally:
    values, zone = wanted._replace(topic="visit").values(), site.zone
    let_in, refused, causes = [0] * 24, [0] * 24, Counter[str]()
    for row in site.db.rows(_counts(frozenset(values)), values):
        hour = datetime.fromtimestamp(row["quarter"] * QUARTER, zone).hour
        if row["cause"] is None:
            let_in[hour] += row["visits"]
        else:
            refused[hour] += row["visits"]
            causes[row["cause"]] += row["visits"]
    has_more = site.db.scalar(_one_more(frozenset(values)), values)
    return Tally(let_in, refused, causes.most_common(), bool(has_more))


@cache
def _counts(fields: frozenset[str]) -> Query:
    visits = fitting(select(EVENTS.c.stamp, EVENTS.c.event, EVENTS.c.code), fields)
    latest = visits.order_by(EVENTS.c.stamp.desc()).limit(CHARTED).subquery()
    quarter = cast(latest.c.stamp / QUARTER, Integer).label("quarter")
    cause = case((latest.c.event == "denied", latest.c.code)).label("cause")
    return (
        select(quarter, cause, func.count().label("visits"))
        .where(latest.c.event != "exit")
        .group_by("quarter", "cause")
    )


@cache
def _one_more(fields: frozenset[str]) -> Query:
    return fitting(select(1).select_from(EVENTS), fields).limit(1).offset(CHARTED)
