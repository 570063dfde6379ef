"""Two doors that may stand open, through lock-downs, restores, cut links and a change of clocks."""

from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import strategies as st
from hypothesis.stateful import initialize, rule

from console.seams import plain_openings as plain
from console.seams.moves.backups import BackupMoves
from console.seams.moves.clocks import ClockMoves
from console.seams.moves.doors import DoorMoves
from console.seams.moves.openings import OpeningMoves
from console.seams.moves.people import PeopleMoves
from console.seams.plain_model import Group
from console.seams.runs import run
from console.seams.two_doors import pick, picks
from facevote_console.doors import evacuation
from facevote_console.site import preferences
from facevote_console.site.core import TERMINAL

# Berlin's clocks change at 01:00 UTC on the days after these.
SPRING, AUTUMN = datetime(2030, 3, 30, 21, tzinfo=UTC), datetime(2030, 10, 26, 21, tzinfo=UTC)
MONDAY = datetime(2030, 1, 14, 9, tzinfo=UTC)
spans, settings = st.sampled_from(plain.HOURS), st.sampled_from(plain.ON_FIRE)


class OpenDoors(OpeningMoves, DoorMoves, ClockMoves, BackupMoves):
    ask_for_card_and_pin = None  # the model of who gets in knows no time zones

    @initialize(start=st.sampled_from([SPRING, AUTUMN, MONDAY]), span=spans, on_fire=settings)
    def begin(self, start, span, on_fire):
        self.console.time.advance(seconds=(start - self.now).total_seconds())
        preferences.change(self.console.site, TERMINAL, timezone=plain.ZONE.key)
        self.browser = self.console.owner()
        self.make_group(Group(set(self.model.doors), ["always"]))
        PeopleMoves.add_person(self, 0, 1, 0)
        for which in range(2):
            self.give_or_take_back_the_owners_word(which)
        self.set_open_hours(0, span, waits=False)
        self.set_open_hours(1, "daily 02:30-20:00", waits=True)
        self.set_what_a_fire_does(0, on_fire)
        self.set_what_a_fire_does(1, "release")
        self.sync()
        self.back_up()

    @rule(hours=st.sampled_from([0.5, 1, 3, 7, 13]))
    def time_passes(self, hours):
        self.pass_time(timedelta(hours=hours))
        self.browser = self.console.owner()

    @rule(which=picks)
    def lock_down_or_lift(self, which):
        super().lock_down_or_lift(which)
        id = pick(self.orders, which)
        if self.model.doors[id].locked_down and self.orders[id].may_stand_open:
            self.tell_to_lock(id)

    @rule(which=picks)
    def replace_a_device(self, which):
        super().replace_a_device(which)
        id = pick(self.orders, which)
        if self.orders[id].may_stand_open:  # the new device may drive another lock
            self.tell_to_lock(id)
            self.orders[id].may_stand_open = False

    @rule(which=picks, is_lost=st.booleans())
    def restore(self, which, is_lost):
        super().restore(which, is_lost)
        if not evacuation.current(self.console.site):
            self.forget_the_evacuation()
        self.is_restored, self.careful_until = True, self.now + plain.DAY

    @rule(which=picks, move=st.sampled_from(["lock_now", "lock_down_or_lift"]), restores=picks)
    def lock_behind_a_cut_link(self, which, move, restores):
        door = pick(self.doors, which)
        self.back_up()
        door.is_cut_off = True
        for _ in range(2):
            getattr(self, move)(which)
            self.doors_and_pages_agree_with_the_model()
        if restores % 2:
            self.restore(len(self.backups) - 1, False)
            self.doors_and_pages_agree_with_the_model()
        door.is_cut_off = False


@pytest.mark.slow
def test_no_lock_is_open_without_a_logged_cause_that_still_holds():
    run(OpenDoors, examples=3, steps=20)


# Each step is a move's name, its arguments, and why each door then stands open.
HOURS = "open-hours"
A_NIGHT = [
    ("time_passes", 3, (HOURS, None)),
    ("time_passes", 3, (None, None)),
    ("someone_rings", 1, "bell-button", (None, None)),
    ("a_member_comes_in", 1, (None, HOURS)),
    ("hold", 0, 100, ("hold", HOURS)),
    ("begin_or_end_a_fire", 1, ("hold", "fire")),
    ("restart_a_door", 1, ("hold", "fire")),
    ("lock_now", 1, ("hold", None)),
    ("restart_a_door", 1, ("hold", None)),
    ("begin_or_end_a_fire", 1, ("hold", None)),
    ("evacuate_or_renew", (None, "evacuation")),
    ("lock_behind_a_cut_link", 1, "lock_down_or_lift", 1, (None, None)),
    ("time_passes", 20, (HOURS, None)),
    ("miss_an_order_while_stopped", 0, "lock_now", (None, None)),
]


@pytest.mark.parametrize("start", [SPRING, pytest.param(AUTUMN, marks=pytest.mark.slow)], ids=str)
def test_each_cause_opens_a_door_in_a_night_when_the_clocks_change(start):
    machine = OpenDoors()
    try:
        machine.begin(start, "daily 00:00-02:30", "end-open-hours")
        machine.doors_and_pages_agree_with_the_model()
        for move, *arguments, causes in A_NIGHT:
            getattr(machine, move)(*arguments)
            machine.doors_and_pages_agree_with_the_model()
            assert tuple(door.open_state.cause for door in machine.doors) == causes, move
    finally:
        machine.teardown()
