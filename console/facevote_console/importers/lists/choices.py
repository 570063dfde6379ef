"""What someone decides about a list, beyond what it says."""

from collections.abc import Collection, Iterable
from typing import Literal

from msgspec import Struct

from facevote_access.cards import Format
from facevote_console.errors import Refused
from facevote_console.importers.lists.dates import DateOrder
from facevote_console.importers.lists.encodings import Encoding
from facevote_console.importers.lists.meanings import Meaning
from facevote_console.importers.lists.status_words import word_key
from facevote_console.people.people import USUAL_GROUP

# Of those who are missing from a list, who has left: nobody, those whom an earlier list named,
# or also those who were added in any other way.
Leavers = Literal["nobody", "listed", "everyone"]


class Choices(Struct, frozen=True, kw_only=True):
    """The defaults are those for a list about which nobody can be asked."""

    # One for each column, as someone confirmed them. They are remembered once the list is applied.
    meanings: tuple[Meaning | None, ...] | None = None
    # With no `meanings`, these overrule the guess for the columns with these headings.
    named_columns: dict[str, Meaning] = {}
    encoding: Encoding | None = None  # of a CSV file that is not in Unicode
    # Whether each unknown status lets in, by `word_key`. These are remembered too.
    statuses: dict[str, bool] = {}
    date_order: DateOrder | None = None
    card_formats: tuple[Format, ...] = ()  # each card is read in the first that it can have
    groups: tuple[int, ...] = (USUAL_GROUP,)  # that newcomers join, if the list has no such column
    leavers: Leavers = "nobody"
    # The answers to `Preview.doubts`, by the person's id: whether their row is really theirs.
    same_person: dict[str, bool] = {}
    widens_dates: bool = False  # the list's dates replace those that were narrowed by hand
    ends_many: bool = False  # someone has agreed to end as many as the list does
    fewer_limits: bool = False  # someone has agreed to let people in, though a limit is lost


def named_columns(texts: Iterable[str]) -> dict[str, Meaning]:
    """Read texts such as `Badge=card`."""
    named = {}
    for text in texts:
        heading, _, meaning = text.rpartition("=")
        if not heading or meaning not in list(Meaning):
            raise Refused(
                f"Name a column like Badge=card. It can mean {', '.join(Meaning)}.", "column"
            )
        named[heading] = Meaning(meaning)
    return named


def statuses(lets_in: Iterable[str], keeps_out: Iterable[str]) -> dict[str, bool]:
    """Return `Choices.statuses`, from the words for which each answer was given."""
    allowing, barring = set(map(word_key, lets_in)), set(map(word_key, keeps_out))
    if not allowing.isdisjoint(barring):
        raise Refused("A status either lets in or keeps out, and not both.", "lets_in")
    return dict.fromkeys(allowing, True) | dict.fromkeys(barring, False)


def answers(same: Collection[str], other: Collection[str]) -> dict[str, bool]:
    """Return `Choices.same_person`, from the ids for which each answer was given."""
    if not set(same).isdisjoint(other):
        raise Refused("Answer either same or other for a person, and not both.", "same")
    return dict.fromkeys(same, True) | dict.fromkeys(other, False)
