"""Sightings, through approvals, new keys, forgetting and restores, beside a plain model."""

import shutil
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from console.seams.runs import lengths, run
from consoles import ADA
from facevote_console.errors import Conflict
from facevote_console.learning import approving
from facevote_console.people import keys, learnt
from facevote_console.site import preferences
from facevote_console.site.core import TERMINAL
from facevote_console.training import bars
from in_process import InProcessConsole
from in_process_door import InProcessDoor
from learnt_rows import kept
from restores import WITNESSES, back_up, restore
from sightings import cells_of, deliver, sighting, start_learning

LOSSES = ["new_pin", "forget", "decline", "switch_off"]


@dataclass
class Visit:
    kind: str
    has_ground: bool = True


class Learning(RuleBasedStateMachine):
    def __init__(self, networks):
        super().__init__()
        self.folder, self.networks = Path(tempfile.mkdtemp()), networks
        self.console = InProcessConsole(self.folder / "site")
        start_learning(self.console, networks)
        self.ada = self.console.add("Ada", ADA, [1])
        self.visits, self.held = {}, {}  # by id; and by a model's checksum, the ids in it
        self.door = InProcessDoor(self.console, self.folder / "front")
        self.is_willing = self.site_learns = True
        self.new_pin()
        self.backup = back_up(self.console)
        self.sync()

    def teardown(self):
        self.console.close()
        shutil.rmtree(self.folder)

    def lose_ground(self, *kinds):
        for visit in self.visits.values():
            visit.has_ground &= visit.kind not in (kinds or [visit.kind])

    @initialize()
    def lose_each_ground(self):
        """By chance alone, a door would seldom hold a sighting when its ground goes."""
        for loss in LOSSES:
            self.allow()
            self.sync()
            self.visit("key", 2)
            self.approve()
            self.sync()
            assert self.held[self.door.setup.recognizer.checksum]
            getattr(self, loss)()
            self.nothing_outlasts_its_ground()

    @rule(kind=st.sampled_from(["grant", "key", "offer"]), photo=st.integers(2, 4))
    def visit(self, kind, photo):
        cells, pin = cells_of(self.console, ADA, photo), self.pin if kind == "key" else None
        seen = sighting(self.door, self.ada, cells, kind, pin=pin)
        self.visits[seen.id] = Visit(kind, self.is_willing and self.site_learns)
        deliver(self.door, seen)

    @rule()
    def approve(self):
        for (id,) in self.console.sql("SELECT id FROM sightings WHERE state = 'pending'"):
            with suppress(Conflict):  # nothing is learnt of a face while it is withheld
                approving.approve(self.console.site, TERMINAL, id)

    @rule()
    def new_pin(self):
        self.pin = keys.give_pin(self.console.site, TERMINAL, self.ada, is_duress=False)
        self.lose_ground("key")

    @rule()
    def forget(self):
        learnt.forget(self.console.site, TERMINAL, self.ada, self.door.id)
        self.lose_ground()

    @rule()
    def decline(self):
        learnt.set_learns(self.console.site, TERMINAL, self.ada, False)
        self.is_willing = False
        self.lose_ground()

    @rule()
    def switch_off(self):
        preferences.change(self.console.site, TERMINAL, learns=False)
        self.site_learns = False
        self.lose_ground()

    @rule()
    def allow(self):
        learnt.set_learns(self.console.site, TERMINAL, self.ada, True)
        preferences.change(self.console.site, TERMINAL, learns=True)
        self.is_willing = self.site_learns = True

    @rule()
    def back_up(self):
        self.backup = back_up(self.console)

    @rule(witness=st.sampled_from(WITNESSES))
    def restore(self, witness):
        restore(self.console, self.backup, witness)
        self.console.site._networks = self.networks
        self.sync()
        ((is_willing,),) = self.console.sql("SELECT learns FROM people")
        assert is_willing <= self.is_willing
        assert self.console.site.preferences.learns <= self.site_learns

    @rule()
    def sync(self):
        for _ in range(2):
            self.door.sync(learns=True)
            bars.lift_where_confirmed(self.console.site)
        trained = self.console.sql("SELECT id FROM sightings WHERE is_trained")
        self.held.setdefault(self.door.setup.recognizer.checksum, {id for (id,) in trained})

    @invariant()
    def nothing_outlasts_its_ground(self):
        """The door takes its rules, but no new model."""
        groundless = {id for id, visit in self.visits.items() if not visit.has_ground}
        for _ in range(2):
            self.door._poll({"learns": True})
        setup = self.door.setup
        if self.held[setup.recognizer.checksum] & groundless:
            assert setup.rules.is_face_withheld("Ada")
        assert not kept(self.console) & groundless


@lengths(quick=1, slow=3)
def test_no_door_goes_by_a_sighting_that_has_lost_its_ground(examples, networks):
    run(lambda: Learning(networks), examples, steps=12)
