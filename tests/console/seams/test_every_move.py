"""A console with two doors, through every kind of move, beside a plain model of who gets in.

A new feature adds its moves here, and its rule to `plain_model.py`.
"""

import itertools
import shutil
import tempfile
from collections import defaultdict
from copy import deepcopy
from datetime import date, timedelta
from functools import cache
from pathlib import Path

from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from console.seams import plain_model as plain
from consoles import secret_on, words_on
from facevote_access.credentials import Key
from facevote_access.decide import Context, decide
from facevote_access.keys import key_digest
from facevote_console.backup import backups
from imports import import_list
from in_process import InProcessConsole
from in_process_door import InProcessDoor

MEMBERS = 1  # the group that a site starts with
NAMES = ["Ada", "Bob", "Cleo", "Dev", "Eve", "Fay"]

picks = st.integers(0, 11)  # each stands for one of however many things there are
hours = st.sampled_from([[span] for span in plain.HOURS])
days = st.integers(-1, 3)
digest = cache(key_digest)


def pick(things, number):
    return list(things)[number % len(things)]


def opens(rules, way, now):
    """Say whether these keys open the door, each with its part in that."""
    keys = [Key(kind, digest(kind, text, rules.keys.salt)) for kind, text in way]
    alone = [decide(rules, key, now) for key in keys]
    if alone[0].wants:
        return len(keys) == 2 and decide(rules, keys[1], now, Context((keys[0],))).unlocks
    return all(decision.unlocks for decision in alone)


class TwoDoors(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder, self.numbers = Path(tempfile.mkdtemp()), itertools.count(1000)
        self.console = InProcessConsole(self.folder / "site")
        self.browser = self.console.owner()
        self.doors = [InProcessDoor(self.console, self.folder / x, x) for x in ("Front", "Vault")]
        front, vault = (door.id for door in self.doors)
        self.model = plain.Site(doors={front: plain.Door(), vault: plain.Door()})
        self.model.groups[MEMBERS] = plain.Group({front}, ["always"])
        self.ever_issued = {}  # whose each way in was, however long ago
        self.backups, self.open_forms, self.replaced = [], [], []
        self.names_ever = defaultdict(set)  # by id
        self.owes_memory = set()  # doors that have not called since a restore

    def teardown(self):
        self.console.close()
        shutil.rmtree(self.folder)

    @property
    def now(self):
        return self.console.time.now

    def day(self, days):
        return self.now.date() + timedelta(days)

    def free_name(self, number):
        taken = {person.name for person in self.model.people.values()}
        return pick([name for name in NAMES if name not in taken], number)

    def note_keys(self, id):
        self.ever_issued |= dict.fromkeys(plain.ways_of(self.model.people[id]), id)

    @initialize(limited=hours)
    def begin(self, limited):
        self.add_group([0, 1], limited, True)
        for number in range(3):
            self.add_person(0, number)
        self.make_pass(0, 3)
        self.sync()
        self.back_up()
        self.open_a_persons_page(0)
        self.open_a_groups_page(1)

    # People

    @precondition(lambda self: len(self.model.people) < len(NAMES) - 1)
    @rule(name=picks, group=picks)
    def add_person(self, name, group):
        name, group = self.free_name(name), pick(self.model.groups, group)
        id = self.console.add(name, groups=[group])
        self.model.people[id] = person = plain.Person(name, {group})
        person.pin = self.console.call("POST", f"people/{id}/pin", {})["pin"]
        self.give_card(id)

    def give_card(self, id):
        self.model.people[id].card = number = str(next(self.numbers))
        self.console.call("POST", f"people/{id}/cards", {"number": number})
        self.note_keys(id)

    @rule(who=picks, name=picks)
    def rename(self, who, name):
        id, name = pick(self.model.people, who), self.free_name(name)
        self.console.change(id, name=name)
        self.model.people[id].name = name

    @rule(who=picks)
    def revoke_or_let_back_in(self, who):
        person = self.model.people[id := pick(self.model.people, who)]
        person.revoked = not person.revoked
        self.console.change(id, revoked=person.revoked)

    @rule(who=picks, days=st.none() | days)
    def set_end(self, who, days):
        person = self.model.people[id := pick(self.model.people, who)]
        person.ends = None if days is None else self.day(days)
        self.console.change(id, ends=person.ends and str(person.ends))

    @rule(who=picks, group=picks)
    def join_or_leave(self, who, group):
        person = self.model.people[id := pick(self.model.people, who)]
        person.groups ^= {pick(self.model.groups, group)}
        self.console.change(id, groups=list(person.groups))

    @rule(who=picks)
    def make_a_pin_with_a_double_click(self, who):
        id = pick(self.model.people, who)
        form = self.browser.form(f"/people/{id}", f"/people/{id}/pin")
        shown = {secret_on(form.save(kind="pin")).replace(" ", "") for _ in range(2)}
        (self.model.people[id].pin,) = shown
        self.note_keys(id)

    @rule(who=picks)
    def replace_card(self, who):
        id = pick(self.model.people, who)
        for key in self.console.get(f"people/{id}/keys"):
            if key["kind"] == "card":
                self.console.call("DELETE", f"keys/{key['id']}")
        self.give_card(id)

    @precondition(lambda self: len(self.model.people) > 1)
    @rule(who=picks)
    def erase(self, who):
        id = pick(self.model.people, who)
        self.console.call("DELETE", f"people/{id}")
        del self.model.people[id]

    @precondition(lambda self: len(self.model.people) < len(NAMES) - 1)
    @rule(name=picks)
    def import_a_list(self, name):
        """It lists everyone with no limits. Only the newcomer may gain by that."""
        name = self.free_name(name)
        rows = ["name", name, *(person.name for person in self.model.people.values())]
        import_list(self.browser, "\n".join(rows))
        (id,) = (each["id"] for each in self.console.get("people") if each["name"] == name)
        self.model.people[id] = plain.Person(name, {MEMBERS})
        self.give_card(id)

    # Groups, holidays and passes

    def rule_of(self, group):
        name, doors = f"Group {next(self.numbers)}", sorted(group.doors)
        return {"name": name, **vars(group), "doors": doors}

    @precondition(lambda self: len(self.model.groups) < 4)
    @rule(doors=st.lists(picks, max_size=2), hours=hours, rests=st.booleans())
    def add_group(self, doors, hours, rests):
        group = plain.Group({pick(self.model.doors, door) for door in doors}, hours, rests)
        self.model.groups[self.console.call("POST", "groups", self.rule_of(group))["id"]] = group

    @rule(which=picks, door=picks, hours=st.none() | hours)
    def change_group(self, which, door, hours):
        group = self.model.groups[id := pick(self.model.groups, which)]
        if hours:
            group.hours = hours
        else:
            group.doors ^= {pick(self.model.doors, door)}
        self.console.call("PUT", f"groups/{id}", self.rule_of(group))

    @precondition(lambda self: len(self.model.groups) > 1)
    @rule(which=picks)
    def delete_group(self, which):
        id = pick([id for id in self.model.groups if id != MEMBERS], which)
        self.console.call("DELETE", f"groups/{id}")
        del self.model.groups[id]
        for person in self.model.people.values():
            person.groups.discard(id)

    @rule(days=days)
    def add_or_remove_holiday(self, days):
        if (day := self.day(days)) in self.model.holidays:
            self.console.call("DELETE", f"holidays/{day}")
        else:
            self.console.call("POST", "holidays", {"day": str(day)})
        self.model.holidays ^= {day}

    @rule(door=picks, days=st.integers(0, 3))
    def make_pass(self, door, days):
        door, ends = pick(self.model.doors, door), self.day(days)
        period = {"starts": str(self.day(-2)), "ends": str(ends)}
        made = self.console.call("POST", "passes", {"name": "Guest", "doors": [door], **period})
        self.model.passes[made["id"]] = plain.Pass(made["code"], {door}, ends)
        self.ever_issued[(("pass", made["code"]),)] = made["id"]

    @precondition(lambda self: self.model.passes)
    @rule(which=picks)
    def withdraw_pass(self, which):
        id = pick(self.model.passes, which)
        self.console.call("DELETE", f"passes/{id}")
        self.model.passes[id].withdrawn = True

    # Pages that stay open while all else goes on

    @rule(who=picks)
    def open_a_persons_page(self, who):
        id = pick(self.model.people, who)
        self.open_forms.append((id, self.browser.form(f"/people/{id}")))

    @rule(which=picks)
    def open_a_groups_page(self, which):
        self.open_forms.append(
            (None, self.browser.form(f"/access/{pick(self.model.groups, which)}"))
        )

    @precondition(lambda self: self.open_forms)
    @rule(name=picks)
    def correct_the_name_in_every_old_page(self, name):
        while self.open_forms:
            id, form = self.open_forms.pop()
            typed = self.free_name(name) if id else f"Group {next(self.numbers)}"
            statuses = {form.send(name=typed).status_code for _ in range(2)}
            assert statuses in ({303}, {401}, {404}, {409})  # saved, signed out, gone, in conflict
            if id in self.model.people:
                self.model.people[id].name = self.console.get(f"people/{id}")["name"]

    @rule(who=picks, group=picks, door=picks, days=days, name=picks)
    def edit_behind_open_pages(self, who, group, door, days, name):
        """By chance alone, an edit and an old page would seldom meet on one record."""
        self.open_a_persons_page(who)
        self.open_a_groups_page(group)
        self.join_or_leave(who, group)
        self.set_end(who, days)
        self.change_group(group, door, None)
        self.correct_the_name_in_every_old_page(name)

    # Doors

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
        new = InProcessDoor(self.console, self.folder / str(next(self.numbers)), id=old.id)
        self.doors[self.doors.index(old)], self.replaced = new, [old]
        old.is_cut_off = False
        if not self.console.clock.known:
            new.become_pi()  # a PC would be believed, and nothing could correct it

    # Time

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

    # Backups

    @rule()
    def back_up(self):
        path = self.folder / f"{next(self.numbers)}.zip"
        path.write_bytes(self.console.api.post("backup").content)
        self.backups.append((path, deepcopy(self.model), list(self.doors)))

    @rule(which=picks, is_lost=st.booleans())
    def restore(self, which, is_lost):
        """If the site is lost, only its doors can tell what has changed since the backup."""
        path, earlier, devices = pick(self.backups, which)
        is_lost &= devices == self.doors and not any(door.is_cut_off for door in devices)
        self.console.close()
        if is_lost:
            shutil.rmtree(self.console.root)
            self.backups, self.replaced = [(path, earlier, devices)], []
        backups.restore(path, self.console.root, self.console.clock)
        self.console.start()
        self.browser = self.console.owner()
        for door in self.doors:
            door.sync()
        self.owes_memory = {door.id for door in self.doors if door.is_cut_off}
        self.take_the_sites_word(earlier)

    @rule(who=picks, door=picks, hours=hours, is_lost=st.booleans())
    def tighten_and_restore(self, who, door, hours, is_lost):
        self.back_up()
        self.replace_card(who)
        self.ask_for_card_and_pin(door, hours)
        self.sync()
        self.restore(len(self.backups) - 1, is_lost)

    def take_the_sites_word(self, earlier):
        """A restore may keep more or less, so the model is read again. Nobody may have gained."""
        before, get = self.model, self.console.get
        self.model = after = plain.Site(doors=deepcopy(before.doors))
        after.holidays = {date.fromisoformat(each["day"]) for each in get("holidays")}
        for each in get("groups"):
            rests = each["rests_on_holidays"]
            after.groups[each["id"]] = plain.Group(set(each["doors"]), each["hours"], rests)
        for each in get("people"):
            known = earlier.people[each["id"]]
            after.people[each["id"]] = plain.Person(
                each["name"],
                set(each["groups"]),
                known.pin if each["has_pin"] else None,
                known.card if each["cards"] else None,
                each["revoked"],
                each["ends"] and date.fromisoformat(each["ends"]),
            )
        for each in get("passes"):
            after.passes[each["id"]] = given = deepcopy(earlier.passes[each["id"]])
            given.withdrawn = each["state"] == "withdrawn"
        for each in get("doors"):
            after.doors[each["id"]].locked_down = each["locked_down"]
            after.doors[each["id"]].card_and_pin = each["modes"].get("card_and_pin", [])
        for door, hour in itertools.product(after.doors, range(8 * 24)):
            then = self.now + timedelta(hours=hour)
            assert after.ways_in(door, then) <= before.ways_in(door, then)

    # What must hold after every move

    def sync(self):
        for door in (*self.replaced, *self.doors):
            door.sync()
            if door.id in self.owes_memory and door in self.doors and not door.is_cut_off:
                self.owes_memory.remove(door.id)
                self.take_the_sites_word(self.model)
                return self.sync()

    def ways_in(self, door):
        rules, now = door.setup.rules, door.clock.known_time()
        assert now in (None, self.now) or door.is_cut_off
        return {way for way in self.ever_issued if opens(rules, way, now)}

    @invariant()
    def doors_and_pages_agree_with_the_model(self):
        self.sync()
        for id, person in self.model.people.items():
            self.names_ever[id].add(person.name)
        for old in self.replaced:
            assert not self.ways_in(old)
        answers = {id: self.console.get(f"people/{id}/access") for id in self.model.people}
        for door in self.doors:
            ways, should = self.ways_in(door), self.model.ways_in(door.id, self.now)
            if door.is_cut_off:
                self.check_that_pages_admit_the_lag(door, ways - should)
                continue
            assert door.state["in_sync"]
            assert not ways - should
            if door.clock.known_time():
                assert {self.ever_issued[way] for way in should - ways} <= self.namesakes(door)
            for id, answer in answers.items():
                (here,) = (each for each in answer if each["door_id"] == door.id)
                assert here["allowed"] == any(self.ever_issued[way] == id for way in ways)

    def namesakes(self, door):
        """Return whom a door may take for someone whom it refused, erased and added again."""
        refused = set().union(*(self.names_ever[id] for id in self.model.doors[door.id].refuses))
        return {id for id, names in self.names_ever.items() if names & refused}

    def check_that_pages_admit_the_lag(self, door, extra):
        if not extra or door.clock.known_time() != self.now:
            return
        assert not door.state["has_rules"]
        assert f'class="urgent"><a href="/doors/{door.id}"' in self.browser.page("/")
        for id in {self.ever_issued[way] for way in extra} & self.model.people.keys():
            assert "Every door refuses" not in words_on(self.browser.page(f"/people/{id}"))


TestTwoDoors = TwoDoors.TestCase
TestTwoDoors.settings = settings(
    max_examples=12,
    stateful_step_count=30,
    phases=[Phase.generate],  # shrinking would take minutes
    suppress_health_check=list(HealthCheck),
)
