"""Open hours, holds, Lock now, fires and evacuations, at doors with real relays on mock pins."""

from collections import Counter, defaultdict
from dataclasses import replace
from datetime import date, timedelta

from hypothesis import strategies as st
from hypothesis.stateful import invariant, precondition, rule

from console.seams import plain_openings as plain
from console.seams.two_doors import TwoDoors, pick, picks
from doors import history
from facevote_access.credentials import Remote
from facevote_console.doors import evacuation
from facevote_console.site.core import TERMINAL
from facevote_console.site.since import newest_change
from facevote_device.gate import doorbell
from standing_doors import FIRE, LOCK, StandingDoor

SETTINGS = ("may_stand_open", "unlock_hours", "first_person_in", "on_fire")
knows_the_time = precondition(lambda self: self.console.clock.known)


class OpeningMoves(TwoDoors):
    def __init__(self):
        self.devices, self.runs, self.wrong_clocks = defaultdict(plain.Device), {}, set()
        super().__init__()
        self.orders = {door.id: plain.Orders() for door in self.doors}
        self.is_restored = False
        self.careful_until = plain.LONG_AGO  # till then a door may stay locked though it need not
        self.seen = Counter()  # the causes for which doors stood open

    def new_door(self, *arguments, **more):
        door = StandingDoor(self.console, *arguments, **more)
        self.runs[door] = None
        return door

    def teardown(self):
        for door in self.runs:
            door.close()
        super().teardown()

    def patch(self, which, **fields):
        """The console refuses hours and a release that lack the owner's word."""
        id = pick(self.orders, which)
        answer = self.console.api.patch(f"doors/{id}", json=fields)
        assert answer.is_success or not self.orders[id].may_stand_open, answer.text
        if answer.is_success:
            self.orders[id] = replace(self.orders[id], **fields)

    def tell_to_lock(self, id):
        self.orders[id].lockings += 1

    @rule(which=picks)
    def give_or_take_back_the_owners_word(self, which):
        id = pick(self.orders, which)
        if self.orders[id].may_stand_open:
            self.tell_to_lock(id)
        self.patch(which, may_stand_open=not self.orders[id].may_stand_open)

    @rule(which=picks, span=st.sampled_from(plain.HOURS), waits=st.booleans())
    def set_open_hours(self, which, span, waits):
        self.patch(which, unlock_hours=[span], first_person_in=waits)

    @rule(which=picks, setting=st.sampled_from(plain.ON_FIRE))
    def set_what_a_fire_does(self, which, setting):
        self.patch(which, on_fire=setting)

    @rule(days=st.integers(0, 2))
    def add_a_holiday(self, days):
        if (day := self.day(days)) not in self.model.holidays:
            self.console.call("POST", "holidays", {"day": day.isoformat(), "name": "A feast"})
            self.model.holidays.add(day)

    @rule(which=picks, minutes=st.sampled_from([20, 100, 720]))
    def hold(self, which, minutes):
        door = pick(self.doors, which)
        if door.is_cut_off and not door.state["has_rules"]:
            return  # the console would wait for it, on the real clock
        answer = self.console.api.post(f"doors/{door.id}/hold", json={"minutes": minutes})
        if door.is_cut_off:
            self.pass_time(timedelta(minutes=1))  # so it must never arrive
        elif answer.is_success:
            self.devices[door].hold_ends = self.now + timedelta(minutes=minutes)
        else:
            assert not (self.devices[door].takes_a_hold(self.now) and door.clock.known_time())

    @rule(which=picks)
    def lock_now(self, which):
        self.console.call("POST", f"doors/{(id := pick(self.orders, which))}/lock")
        self.tell_to_lock(id)

    @rule(which=picks, move=st.sampled_from(["lock_now", "give_or_take_back_the_owners_word"]))
    def miss_an_order_while_stopped(self, which, move):
        """The relay's whole history counts, since a wrong opening may be over in a moment."""
        door = pick(self.doors, which)
        door.close()
        door.pins(LOCK).clear_states()
        getattr(self, move)(which)
        door.restart()
        assert history(door.pins(LOCK)) in ([False], [False, True])

    @rule(which=picks)
    def lock_now_at_the_door(self, which):
        door = pick(self.doors, which)
        door.core.gate.lock_now("over MQTT")
        self.devices[door].lock(self.now)

    @rule(which=picks)
    def begin_or_end_a_fire(self, which):
        door = pick(self.doors, which)
        device = self.devices[door]
        device.sense_fire(not device.is_fire, self.now)
        door.set_input(FIRE, device.is_fire)

    @knows_the_time
    @rule()
    def evacuate_or_renew(self):
        site = self.console.site
        if is_new := pick(self.orders.values(), 0).evacuation_ends <= self.now:
            evacuation.start(site, TERMINAL)
        else:
            evacuation.renew(site, TERMINAL, newest_change(site))
            self.careful_until = max(self.careful_until, self.now + timedelta(hours=2))
        for id, orders in self.orders.items():
            if is_new and orders.may_stand_open and orders.on_fire != "release":
                self.tell_to_lock(id)
            orders.evacuation_ends = self.now + timedelta(hours=2)

    @rule()
    def give_the_all_clear(self):
        evacuation.all_clear(self.console.site, TERMINAL)
        self.forget_the_evacuation()

    def forget_the_evacuation(self):
        for orders in self.orders.values():
            orders.evacuation_ends = plain.LONG_AGO

    @rule(which=picks)
    def a_member_comes_in(self, which):
        door, person = pick(self.doors, which), pick(self.model.people.values(), 0)
        count = len(door.events)
        door.core.gate.offer("card", person.card, 26)
        if any(each.kind == "granted" for each in door.events[count:]):
            self.devices[door].came_in = self.now
        self.pass_time(timedelta(minutes=1))

    @rule(which=picks, is_remote=st.booleans())
    def it_unlocks_for_nobody_who_counts(self, which, is_remote):
        gate, person = pick(self.doors, which).core.gate, pick(self.model.people.values(), 0)
        if is_remote:
            gate.present(Remote("a manager", True))
        else:
            gate.offer("card", person.card, 26, is_way_out=True)
        self.pass_time(timedelta(minutes=1))

    @rule(which=picks, how=st.sampled_from(sorted(doorbell.REASONS)))
    def someone_rings(self, which, how):
        """The model hears nothing of it, so a ring that opened or ended anything would show."""
        door = pick(self.doors, which)
        door.core.reporter.doorbell.ring(how)
        door.step()
        self.check_the_locks()
        self.pass_time(timedelta(minutes=1))
        assert door.logged("ring")[-1] == ("ring", how)

    def pass_time(self, how_long):
        """The doors are looked at every half hour, and do not call their console meanwhile."""
        end = self.now + how_long
        self.follow_the_doors()
        while self.now < end:
            self.console.time.advance(seconds=min(plain.HALF_HOUR, end - self.now).total_seconds())
            for door in self.doors:
                door.step()
            self.follow_the_doors()
            self.check_the_locks()

    def follow_the_doors(self):
        for door in self.doors:
            if door.clock.known_time() != self.now:
                self.careful_until = self.now + 3 * plain.DAY
                self.wrong_clocks.add(door)
            if self.runs[door] is not door.core:
                self.runs[door] = door.core
                self.devices[door].restart(self.now, door not in self.wrong_clocks)
                if door in self.wrong_clocks:  # it may not know when its release began
                    self.careful_until = max(self.careful_until, self.devices[door].release_ends)
            self.devices[door].live(self.now)

    def read_the_orders(self):
        """A restore may hold more back than the model has, and never less."""
        for id, was in self.orders.items():
            shown, door = self.console.get(f"doors/{id}"), self.model.doors[id]
            was.locked_down = door.locked_down
            was.holidays = was.holidays | self.model.holidays
            holidays = {date.fromisoformat(each["day"]) for each in self.console.get("holidays")}
            now = replace(was, holidays=holidays, **{name: shown[name] for name in SETTINGS})
            assert now == was or (self.is_restored and now.opens_no_more_than(was, self.now))
            self.orders[id] = now

    @invariant()
    def doors_and_pages_agree_with_the_model(self):
        super().doors_and_pages_agree_with_the_model()
        self.read_the_orders()
        for door in self.doors:
            if not door.is_cut_off:
                self.devices[door].hear(self.orders[door.id], self.now)
        self.follow_the_doors()
        self.check_the_locks()
        assert not any(old.is_unlocked for old in self.replaced)

    def check_the_locks(self):
        """No lock is open without a logged cause that still holds, and none is shut for nothing."""
        for door in self.doors:
            device, believed = self.devices[door], door.clock.known_time()
            causes = device.causes(self.now) if believed else set()
            if believed not in (None, self.now) and device.orders.is_open_at(believed):
                causes.add("open-hours")  # it is cut off, and cannot know better
            if door.is_unlocked:
                kind, cause = door.logged("unlocked", "locked")[-1]
                assert kind == "unlocked" and cause in causes and cause == door.open_state.cause
                self.seen[cause] += 1
            elif self.now > self.careful_until:
                assert causes <= (set() if device.are_hours_plain(self.now) else {"open-hours"})
