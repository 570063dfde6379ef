"""Reading all of a list's dates together, since some show the order of day and month."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from facevote_console.errors import Refused
from facevote_console.importers.lists.answers import answer_key
from facevote_console.importers.lists.cells import quoted
from facevote_console.importers.lists.dates import DateOrder, read_date

NEVER = "9999-12-31"
NEVER_IN_WORDS = {
    *("never", "never expires", "no end", "no end date", "no expiry", "does not expire"),
    *("permanent", "indefinite", "unlimited", "lifetime", "ongoing", "open ended", "unbefristet"),
}
NO_DATE = ("0000-00-00", "0000-00-00 00:00:00")  # as MySQL exports it


class Ambiguous(Exception):
    """A date has two meanings, and nothing says which is meant."""

    def __init__(self, moments: dict[DateOrder, str]) -> None:
        self.moments = moments


class ListDates:
    """Reads cells by their column. `remembered` has the orders that were confirmed for some."""

    def __init__(
        self, cells: Iterable[str], stated: DateOrder | None, remembered: Mapping[int, DateOrder]
    ) -> None:
        self.recalled: dict[int, DateOrder] = {}  # the remembered orders that were needed
        self._stated, self._remembered = stated, remembered
        counts = Counter(cells)
        self._written = {cell: read_date(cell) for cell in counts}
        # 31/12/2027 says how to read 03/04/2027, but 03.04.2027 was typed by someone else.
        self._shown: dict[str | None, Counter[DateOrder]] = defaultdict(Counter)
        self._ambiguous: Counter[str | None] = Counter()
        for cell, written in self._written.items():
            if len(written.moments) == 1:
                [order] = written.moments
                self._shown[written.separator][order] += counts[cell]
            elif written.is_ambiguous:
                self._ambiguous[written.separator] += counts[cell]
        self.shown_orders = {order for shown in self._shown.values() for order in shown}

    def start(self, at: int, cell: str) -> str | None:
        moment = self._moment(at, cell)
        return moment and moment.removesuffix(" 00:00")

    def end(self, at: int, cell: str) -> str | None:
        """Return the end, which is `NEVER` if the cell says that there is none."""
        if not self._written[cell].moments and answer_key(cell) in NEVER_IN_WORDS:
            return NEVER
        moment = self._moment(at, cell)
        return NEVER if moment and moment.startswith("9999") else moment

    def _moment(self, at: int, cell: str) -> str | None:
        written = self._written[cell]
        if cell in NO_DATE:
            return None
        if not written.moments:
            raise Refused(f"{quoted(cell)} is not a date like 2027-03-01 or 1 March 2027 18:00.")
        odd = self._odd_order(written.separator)
        if odd and list(written.moments) == [odd]:
            others = "you chose" if self._stated else "most of the list's dates have"
            raise Refused(
                f"{quoted(cell)} has {odd.words}, but {others} {odd.opposite.words}. "
                f"If that day is meant, write it as {written.moments[odd]}."
            )
        if not written.is_ambiguous:
            return next(iter(written.moments.values()))
        order = odd.opposite if odd else self._order(at, written.separator)
        if order is None:
            raise Ambiguous(written.moments)
        return written.moments[order]

    def _odd_order(self, separator: str | None) -> DateOrder | None:
        """Return the order of the dates that put those with two meanings in doubt, if any do."""
        if not self._ambiguous[separator]:
            return None
        shown = self._shown[separator]
        if self._stated:
            return self._stated.opposite if shown and self._stated not in shown else None
        return next((order for order in shown if shown[order] < shown[order.opposite]), None)

    def _order(self, at: int, separator: str | None) -> DateOrder | None:
        """Return the order of a column's dates with two meanings, or None if it must be asked."""
        if self._stated:
            return self._stated
        shown, remembered = self._shown[separator], self._remembered.get(at)
        if len(shown) == 1:
            [order] = shown
            # One date against what was confirmed may be a slip, which must not turn all the rest.
            is_alone = shown[order] == 1 and self._ambiguous[separator] > 1
            return None if is_alone and remembered == order.opposite else order
        if remembered and remembered.opposite not in self.shown_orders:
            self.recalled[at] = remembered
            return remembered
        return None
