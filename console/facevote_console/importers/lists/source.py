"""A list's file, read with the columns' meanings that were chosen, remembered or guessed."""

import json
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import select

from facevote_console.db.tables.access import GROUPS
from facevote_console.db.tables.people import LIST_COLUMNS
from facevote_console.importers.lists.choices import Choices
from facevote_console.importers.lists.columns import Column, guess
from facevote_console.importers.lists.dates import DateOrder
from facevote_console.importers.lists.entries import Mistake, Reading, read_entries
from facevote_console.importers.lists.meanings import Meaning
from facevote_console.importers.lists.sheet import Sheet, read_sheet
from facevote_console.importers.lists.status_words import StatusWord, StatusWords
from facevote_console.site.core import Site
from facevote_models.names import name_key

MOST_REMEMBERED = 500  # answers
# The order of a column's dates is remembered beside its meaning. No `Column.key` has a space.
ORDER_OF = "order of {}"
FORGOTTEN = ""
# So is which of these limits lists have had a column for, until someone agrees to do without.
LAST_LIMITS = "limits of the last list"
LIMITS = {
    "status": (Meaning.ALLOWED, Meaning.BARRED),
    "end": (Meaning.ENDS,),
    "groups": (Meaning.GROUPS,),
}


class Source(NamedTuple):
    sheet: Sheet
    columns: list[Column]
    confirmed: dict[str, str]  # meanings by `Column.key`, and also `ORDER_OF` and `LAST_LIMITS`
    reading: Reading
    mistakes: list[Mistake]  # of the columns, and of the reading
    lost_limits: list[str]  # those of `LIMITS` that an earlier list had, and this one has not
    status_words: list[StatusWord]  # the unknown ones

    def has(self, meaning: Meaning) -> bool:
        return any(column.meaning == meaning for column in self.columns)


def read_source(site: Site, path: Path, choices: Choices) -> Source:
    sheet = read_sheet(path, choices.encoding)
    remembered = remembered_columns(site)
    guessed = guess(sheet, remembered)
    chosen, mistakes = _chosen(guessed, choices)
    columns = [x._replace(meaning=meaning or x.meaning) for x, meaning in zip(guessed, chosen)]
    for column in columns:
        if column.meaning is None and column.could_be_limit:
            sentence = "It is not understood, and could limit someone. Say what it means."
            mistakes.append(Mistake(None, column.heading, sentence))
    names = site.db.scalars(select(GROUPS.c.name).where(GROUPS.c.name.is_not(None)))
    orders = _remembered_orders(columns, remembered)
    words = StatusWords(sheet, columns, choices.statuses, remembered)
    meanings = [column.meaning for column in columns]
    reading = read_entries(words.translated(), meanings, choices.date_order, names, orders)
    for at, order in reading.recalled_orders.items():
        columns[at] = columns[at]._replace(remembered_order=order)
    if not (reading.entries or reading.mistakes):
        mistakes.append(Mistake(None, None, "The file lists nobody under its header."))
    confirmed = {x.key: meaning.value for x, meaning in zip(columns, chosen) if meaning and x.key}
    confirmed |= _orders_to_remember(columns, orders, choices.date_order, reading)
    limits = [name for name, kinds in LIMITS.items() if any(x.meaning in kinds for x in columns)]
    lost = [name for name in remembered.get(LAST_LIMITS, "").split() if name not in limits]
    confirmed[LAST_LIMITS] = " ".join(limits if choices.fewer_limits else [*limits, *lost])
    mistakes += [*words.mistakes, *reading.mistakes]
    confirmed = words.to_remember | confirmed  # If there are too many, the first are forgotten.
    return Source(sheet, columns, confirmed, reading, mistakes, lost, words.unknown)


def _chosen(columns: list[Column], choices: Choices) -> tuple[list[Meaning | None], list[Mistake]]:
    """Return the meaning that someone gave to each column, if they gave one."""
    if choices.meanings is not None and len(choices.meanings) == len(columns):
        return list(choices.meanings), []
    mistakes = []
    if choices.meanings is not None:
        mistakes.append(Mistake(None, None, "Those meanings are for other columns than these."))
    headings = [name_key(column.heading) for column in columns]
    for heading in choices.named_columns:
        if name_key(heading) not in headings:
            mistakes.append(Mistake(None, heading[:100], "The list has no such column."))
    named = {name_key(heading): meaning for heading, meaning in choices.named_columns.items()}
    return [named.get(heading) for heading in headings], mistakes


def _remembered_orders(columns: list[Column], remembered: dict[str, str]) -> dict[int, DateOrder]:
    found = {at: remembered.get(ORDER_OF.format(x.key)) for at, x in enumerate(columns)}
    return {at: DateOrder(order) for at, order in found.items() if order}


def _orders_to_remember(
    columns: list[Column], before: dict[int, DateOrder], stated: DateOrder | None, reading: Reading
) -> dict[str, str]:
    """Return the order for each column of dates. One that the list speaks against is forgotten."""
    orders = {}
    for at, column in enumerate(columns):
        order = stated or before.get(at)
        if order and column.key and column.meaning in (Meaning.STARTS, Meaning.ENDS):
            is_contradicted = reading.shown_orders == {order.opposite}
            orders[ORDER_OF.format(column.key)] = FORGOTTEN if is_contradicted else order.value
    return orders


def remembered_columns(site: Site) -> dict[str, str]:
    return json.loads(site.db.fact(LIST_COLUMNS) or "{}")


def remember_columns(site: Site, confirmed: dict[str, str]) -> None:
    older = [item for item in remembered_columns(site).items() if item[0] not in confirmed]
    kept = [*older, *confirmed.items()][-MOST_REMEMBERED:]
    site.db.set_fact(LIST_COLUMNS, json.dumps(dict(kept)))
