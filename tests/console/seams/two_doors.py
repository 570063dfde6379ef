"""A console with two doors beside the plain model, and what must hold after every move."""

import itertools
import random
import shutil
import tempfile
from collections import defaultdict
from datetime import timedelta
from functools import cache
from pathlib import Path

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant

from console.seams import plain_model as plain
from console.seams.restored_model import after_a_restore
from consoles import words_on
from facevote_access.credentials import Key
from facevote_access.decide import Context, decide
from facevote_access.keys import key_digest
from in_process import InProcessConsole
from in_process_door import InProcessDoor

NAMES = ["Ada", "Bob", "Cleo", "Dev", "Eve", "Fay", "Gus"]
FACILITY = 12  # of every card

picks = st.integers(0, 11)  # each stands for one of however many things there are
hours = st.sampled_from([[span] for span in plain.HOURS])
days = st.integers(-1, 3)
chances = st.integers(0, 2**16).map(random.Random)  # for a move with very many choices
digest = cache(key_digest)


def pick(things, number):
    return list(things)[number % len(things)]


def spelt(card, spelling):
    """Return a card's number in one of the ways in which it is printed."""
    facility, number = divmod(int(card), 2**16)
    return pick([card, f"{facility}:{number}", hex(int(card))], spelling)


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
        self.doors = [self.new_door(self.folder / name, name) for name in ("Front", "Vault")]
        front, vault = (door.id for door in self.doors)
        self.model = plain.Site(doors={front: plain.Door(), vault: plain.Door()})
        self.model.groups[plain.MEMBERS] = plain.Group({front}, ["always"])
        self.ever_issued = {}  # whose each way in was, however long ago
        self.office = {}  # the name that its list has for each number, however long ago
        self.backups, self.open_forms, self.replaced = [], [], []
        self.names_ever = defaultdict(set)  # by id
        self.owes_memory = set()  # doors that have not called since a restore

    def new_door(self, *arguments, **more):
        return InProcessDoor(self.console, *arguments, **more)

    def teardown(self):
        self.console.close()
        shutil.rmtree(self.folder)

    @property
    def has_room(self):
        return len(self.model.people) < len(NAMES) - 1

    @property
    def now(self):
        return self.console.time.now

    def day(self, days):
        return self.now.date() + timedelta(days)

    def free_name(self, number):
        taken = {person.name for person in self.model.people.values()}
        return pick([name for name in NAMES if name not in taken], number)

    def rule_of(self, group):
        name, doors = f"Group {next(self.numbers)}", sorted(group.doors)
        return {"name": name, **vars(group), "doors": doors}

    def make_group(self, group):
        self.model.groups[self.console.call("POST", "groups", self.rule_of(group))["id"]] = group

    def new_card(self):
        return str(FACILITY * 2**16 + next(self.numbers))

    def give_card(self, id, spelling=0):
        person = self.model.people[id]
        person.card, person.has_listed_card = self.new_card(), False
        self.console.call("POST", f"people/{id}/cards", {"number": spelt(person.card, spelling)})
        self.note_keys(id)

    def note_keys(self, id):
        self.ever_issued |= dict.fromkeys(plain.ways_of(self.model.people[id]), id)

    def sync(self):
        for door in (*self.replaced, *self.doors):
            door.sync()
            if door.id in self.owes_memory and door in self.doors and not door.is_cut_off:
                self.owes_memory.remove(door.id)
                self.model = after_a_restore(self.console, self.model, self.model)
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
