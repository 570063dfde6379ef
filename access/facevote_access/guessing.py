"""How often a PIN may be wrong. A pure state machine.

Each wrong PIN is a debt, which time pays off. A right one pays nothing, or someone with a PIN of
their own could guess at the others for ever.
"""

from collections.abc import Iterable

FREE, PAUSE = 5, 30.0  # wrong PINs before a pause; seconds that pay off one, so the longest pause
GUESSES_A_DAY = FREE + int(86400 / PAUSE)
ANYONE = ""  # the account for a PIN that no face or card came before
PERSISTENT, QUIET = 20, 600.0  # so many wrong, with no such gap, are guessing at any pace


class Guesses:
    def __init__(self, debts: dict[str, float], now: float) -> None:
        """Time in which the door was not running pays nothing."""
        self.debts, self._paid_at = debts, now
        self._run, self._last, self._has_told = 0, now, False

    def pay(self, now: float) -> None:
        paid, self._paid_at = (now - self._paid_at) / PAUSE, now
        self.debts = {name: debt - paid for name, debt in self.debts.items() if debt > paid}

    @property
    def paused(self) -> frozenset[str]:
        return frozenset(name for name, debt in self.debts.items() if debt > FREE - 1)

    def add(self, accounts: Iterable[str], now: float) -> bool:
        """Whether the owner should now be told."""
        if now - self._last > QUIET:
            self._run, self._has_told = 0, False
        self._run, self._last = self._run + 1, now
        self.debts = self.debts | {name: self.debts.get(name, 0) + 1 for name in accounts}
        is_news = not self._has_told and (bool(self.paused) or self._run >= PERSISTENT)
        self._has_told |= is_news
        return is_news

    def forgive(self) -> None:
        self.debts, self._run, self._has_told = {}, 0, False
