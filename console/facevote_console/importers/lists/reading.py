"""What reading a list gives."""

from collections.abc import Mapping
from typing import NamedTuple

from facevote_console.importers.lists.dates import DateOrder


class Entry(NamedTuple):
    """What one row says. A field is None where its column is missing or its cell is blank."""

    line: int
    name: str | None = None  # a row with an id or an e-mail address may have none
    external_id: str | None = None
    email: str | None = None
    groups: tuple[str, ...] | None = None
    starts: str | None = None  # as `checked_period` takes it
    ends: str | None = None
    barred: bool | None = None  # true if any column says so
    consent: bool | None = None
    cards: tuple[str, ...] | None = None
    never_ends: bool = False  # the end says "never" or 9999-12-31, which is more than a blank
    barred_if_new: bool = False  # a column says who is allowed, and is blank for this row
    lost_card: str | None = None  # a word such as "lost" or "returned", in place of a card


class Mistake(NamedTuple):
    line: int | None  # None if it is about a whole column, or the whole list
    column: str | None  # its heading
    sentence: str


class DateQuestion(NamedTuple):
    """A date that has two meanings, with each in words."""

    line: int
    text: str
    day_first: str
    month_first: str


class Reading(NamedTuple):
    """Nothing may be applied while there is a mistake or a question."""

    entries: list[Entry]
    mistakes: list[Mistake]
    date_question: DateQuestion | None
    recalled_orders: Mapping[int, DateOrder] = {}  # by column, where a remembered one was used
    shown_orders: frozenset[DateOrder] = frozenset()  # those that some date can only have
