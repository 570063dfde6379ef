"""Reading all of a list's dates together, since some show the order of day and month."""

from collections import defaultdict
from collections.abc import Iterable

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
    def __init__(self, cells: Iterable[str], stated: DateOrder | None) -> None:
        self._stated = stated
        self._written = {cell: read_date(cell) for cell in set(cells)}
        # 31/12/2027 says how to read 03/04/2027, but 03.04.2027 was typed by someone else.
        self._shown: dict[str | None, set[DateOrder]] = defaultdict(set)
        for written in self._written.values():
            if len(written.moments) == 1:
                self._shown[written.separator].update(written.moments)

    def start(self, cell: str) -> str | None:
        moment = self._moment(cell)
        return moment and moment.removesuffix(" 00:00")

    def end(self, cell: str) -> str | None:
        """Return the end, which is `NEVER` if the cell says that there is none."""
        if not self._written[cell].moments and answer_key(cell) in NEVER_IN_WORDS:
            return NEVER
        moment = self._moment(cell)
        return NEVER if moment and moment.startswith("9999") else moment

    def _moment(self, cell: str) -> str | None:
        written = self._written[cell]
        if cell in NO_DATE:
            return None
        if not written.moments:
            raise Refused(f"{quoted(cell)} is not a date like 2027-03-01 or 1 March 2027 18:00.")
        if not written.is_ambiguous:
            return next(iter(written.moments.values()))
        shown = self._shown[written.separator]
        if len(shown) == 1:
            [order] = shown
            if self._stated not in (None, order):
                raise Refused(
                    f"{quoted(cell)} has two meanings, and the list's other dates are not in the "
                    "order that was chosen. Write it like 2027-03-01."
                )
            return written.moments[order]
        if self._stated is None:
            raise Ambiguous(written.moments)
        return written.moments[self._stated]
