"""Faults that stand for a time, with an event as each begins and ends."""

from collections import defaultdict, deque
from dataclasses import dataclass, field

from facevote_access.events import Code, Event, Report

# A fault that began this often within so many seconds ends only after a longer calm.
RELAPSES, RELAPSES_WITHIN, LONG_CALM = 3, 600.0, 60.0
MOST_CAUSES = 4  # events for one spell of a fault


@dataclass(frozen=True)
class Fault:
    code: Code
    recovery: str  # the reason of the event that ends it
    begins_after: float = 0.0  # seconds for which it must hold
    ends_after: float = 0.0  # seconds for which it must be gone
    advice: str | None = None  # shown while it stands, where its words give no remedy


@dataclass
class _State:
    holds: bool = False
    since: float = 0.0  # when that last changed
    reported: set[str] = field(default_factory=set)  # in this spell; empty between spells
    beginnings: deque[float] = field(default_factory=lambda: deque(maxlen=RELAPSES))

    @property
    def keeps_returning(self) -> bool:
        times = self.beginnings
        return len(times) == RELAPSES and times[-1] - times[0] < RELAPSES_WITHIN


class StandingFaults:
    def __init__(self, report: Report) -> None:
        self.words: dict[Code, str] = {}  # replaced whole, so any thread may read it
        self._report = report
        self._states: defaultdict[Code, _State] = defaultdict(_State)

    def note(self, fault: Fault, words: str | None, now: float) -> None:
        """Say what is wrong just now, or with None that this fault's cause is absent."""
        state, holds = self._states[fault.code], words is not None
        if holds != state.holds:
            state.holds, state.since = holds, now
        if words is not None:
            if state.reported or now - state.since >= fault.begins_after:
                self._raise(fault, words, state, now)
        elif state.reported:
            calm = max(fault.ends_after, LONG_CALM) if state.keeps_returning else fault.ends_after
            if now - state.since >= calm:
                self._end(fault, state)

    def _raise(self, fault: Fault, words: str, state: _State, now: float) -> None:
        """A cause that becomes known later gets an event of its own."""
        shown = f"{words}: {fault.advice}" if fault.advice else words
        self.words = self.words | {fault.code: shown}
        if not state.reported:
            state.beginnings.append(now)
        if words not in state.reported and len(state.reported) < MOST_CAUSES:
            state.reported.add(words)
            self._report(Event("fault", fault.code, words))

    def _end(self, fault: Fault, state: _State) -> None:
        state.reported.clear()
        self.words = {code: words for code, words in self.words.items() if code != fault.code}
        self._report(Event("recovered", fault.code, fault.recovery))
