"""Doors' settings, links and devices."""

from hypothesis import strategies as st
from hypothesis.stateful import rule

from console.seams.two_doors import TwoDoors, hours, pick, picks


class DoorMoves(TwoDoors):
    @rule(which=picks)
    def lock_down_or_lift(self, which):
        door = self.model.doors[id := pick(self.model.doors, which)]
        door.locked_down = not door.locked_down
        self.console.call("PATCH", f"doors/{id}", {"locked_down": door.locked_down})

    @rule(which=picks, hours=st.just([]) | hours)
    def ask_for_card_and_pin(self, which, hours):
        self.model.doors[id := pick(self.model.doors, which)].card_and_pin = hours
        self.console.call("PATCH", f"doors/{id}", {"modes": {"card_and_pin": hours}})

    @rule(which=picks, who=picks)
    def revoke_at_the_door(self, which, who):
        door = pick(self.doors, which)
        if (names := door.setup.rules.names) and not door.is_cut_off:
            id = pick(sorted(names, key=names.get), who)
            door.revoke(names[id])
            self.model.doors[door.id].refuses.add(id)

    @rule(which=picks)
    def cut_or_mend_a_link(self, which):
        door = pick(self.doors, which)
        door.is_cut_off = not door.is_cut_off

    @rule(which=picks)
    def restart_a_door(self, which):
        pick(self.doors, which).restart()

    @rule(which=picks)
    def replace_a_device(self, which):
        old = pick(self.doors, which)
        new = self.new_door(self.folder / str(next(self.numbers)), id=old.id)
        self.doors[self.doors.index(old)], self.replaced = new, [old]
        old.is_cut_off = False
        if not self.console.clock.known:
            new.become_pi()  # a PC would be believed, and nothing could correct it
