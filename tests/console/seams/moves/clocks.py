"""Time that passes, clocks that go wrong, and restarts."""

from datetime import timedelta

from hypothesis import strategies as st
from hypothesis.stateful import precondition, rule

from console.seams.two_doors import TwoDoors, pick, picks


class ClockMoves(TwoDoors):
    @rule(hours=st.sampled_from([1, 7, 11, 30]))
    def time_passes(self, hours):
        self.console.time.advance(hours=hours)
        self.browser = self.console.owner()

    @rule(which=picks, hours=st.sampled_from([-48, -6, 0, 11]))
    def a_doors_clock_goes_wrong(self, which, hours):
        pick(self.doors, which).set_clock_error(hours=hours)

    @rule(hours=st.sampled_from([7, 30]))
    def a_power_cut_leaves_every_clock_slow(self, hours):
        """They are all Pis with no battery, so none of them knows the time."""
        self.console.time.advance(hours=hours)
        self.console.clock.known = False
        self.console.clock.error -= timedelta(hours=hours)
        self.console.restart()
        self.browser = self.console.owner()
        for door in self.doors:
            door.set_clock_error(hours=-hours).become_pi()

    @precondition(lambda self: not self.console.clock.known)
    @rule()
    def the_console_finds_the_time(self):
        self.console.clock.known, self.console.clock.error = True, timedelta()
        self.browser = self.console.owner()

    @rule()
    def restart_the_console(self):
        self.console.restart()
