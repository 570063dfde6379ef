"""Withdrawals and leavers, through lists, restores and months, beside a plain model."""

import shutil
import tempfile
from copy import deepcopy
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from console.seams.runs import lengths, run
from consoles import ADA, BEN, photo
from facevote_console.jobs import Jobs
from in_process import InProcessConsole
from in_process_door import InProcessDoor
from listing import imported
from restores import WITNESSES, back_up, restore

FACES = {"Ada": ADA, "Ben": BEN}
NOTICE, LEAVER_DAYS = timedelta(14), timedelta(30)
names = st.sampled_from(list(FACES))


@dataclass
class Person:
    id: str
    pin: str
    has_face: bool = True
    has_withdrawn: bool = False
    is_revoked: bool = False
    is_kept: bool = False
    due: datetime | None = None  # the face goes by itself no sooner


class Faces(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.console = console = InProcessConsole(self.folder / "site")
        console.call("PATCH", "settings", {"leaver_days": LEAVER_DAYS.days})
        self.people, self.receipts, self.is_unchecked = {}, {}, False
        for name, face in FACES.items():
            id = console.add(name, face, photos=(1, 2))
            self.people[name] = Person(id, console.call("POST", f"people/{id}/pin", {})["pin"])
        self.door = InProcessDoor(console, self.folder / "front")
        self.back_up()

    def teardown(self):
        self.console.close()
        shutil.rmtree(self.folder)

    def has_photos(self, person):
        return bool(self.console.get(f"people/{person.id}")["photos"])

    def put_off(self, person, wait):
        person.due = max(person.due or self.console.time.now, self.console.time.now + wait)

    @rule(name=names)
    def withdraw(self, name):
        person = self.people[name]
        if not person.has_withdrawn:
            self.console.call("DELETE", f"people/{person.id}/face")
            person.has_face, person.has_withdrawn = False, True

    @rule(name=names, agrees_again=st.booleans())
    def offer_photos(self, name, agrees_again):
        """A script that always says that they agree brings no face back, and nor does a list."""
        person, api = self.people[name], self.console.api
        if agrees_again and person.has_withdrawn:
            self.console.call("POST", f"people/{person.id}/consents")
            person.has_withdrawn = False
        status = 409 if person.has_withdrawn else 200
        imported(self.console, f"name,consent\n{name},yes")
        assert api.patch(f"people/{person.id}", json={"consent": True}).status_code == status
        for number in () if person.has_face else (1, 2):
            file = "photo.png", photo(FACES[name], number)
            assert (
                api.post(f"people/{person.id}/photos", files={"file": file}).status_code == status
            )
        person.has_face = not person.has_withdrawn

    @rule(name=names, by_list=st.booleans())
    def leave_or_come_back(self, name, by_list):
        person = self.people[name]
        person.is_revoked = not person.is_revoked
        person.due = self.console.time.now + LEAVER_DAYS if person.is_revoked else None
        if by_list and person.is_revoked:
            imported(self.console, f"name,enabled\n{name},no")
        else:
            self.console.change(person.id, revoked=person.is_revoked)

    @rule(name=names)
    def keep_or_stop_keeping(self, name):
        person = self.people[name]
        if person.is_revoked and person.has_face and not self.is_unchecked:
            person.is_kept = not person.is_kept
            self.console.call(
                "PUT" if person.is_kept else "DELETE", f"leavers/{person.id}/keep", {}
            )
            self.put_off(person, NOTICE)

    @rule(name=names, by_list=st.booleans(), is_kept=st.booleans())
    def leave_and_wait(self, name, by_list, is_kept):
        """By chance alone, a leaver would seldom stay away for long enough."""
        if not self.people[name].is_revoked:
            self.leave_or_come_back(name, by_list)
        if is_kept:
            self.keep_or_stop_keeping(name)
        self.days_pass(60)

    @rule(name=names)
    def erase_now(self, name):
        person = self.people[name]
        if self.console.api.post(f"leavers/{person.id}/erase").is_success:
            assert person.is_revoked
            person.has_face = False

    @rule(days=st.sampled_from([13, 29, 60]))
    def days_pass(self, days):
        """Sixty are enough for any leaver's days and notice."""
        for step in (0, *[1] * days):
            self.console.time.advance(days=step)
            Jobs(self.console.site).follow_leavers()
            for person in self.people.values():
                if person.has_face and person.is_revoked and not self.has_photos(person):
                    assert self.console.time.now >= person.due
                    assert not (person.is_kept or self.is_unchecked)
                    person.has_face = False
                    self.console.train()
        if days == 60 and not self.is_unchecked:
            leavers = [x for x in self.people.values() if x.is_revoked and not x.is_kept]
            assert not any(person.has_face for person in leavers)

    @rule()
    def back_up(self):
        self.backup = back_up(self.console), deepcopy(self.people)

    @rule(witness=st.sampled_from(WITNESSES))
    def restore(self, witness):
        path, earlier = self.backup
        restore(self.console, path, witness)
        self.door.sync()
        self.is_unchecked = True
        for name, person in self.people.items():
            was = earlier[name]
            has_photos = self.has_photos(person)
            assert has_photos <= (person.has_face and was.has_face)
            person.has_face = has_photos
            has_withdrawn = not self.console.get(f"people/{person.id}")["consent"]
            assert has_withdrawn >= person.has_withdrawn
            person.has_withdrawn = has_withdrawn
            person.is_revoked |= was.is_revoked
            person.is_kept = was.is_kept if witness == "the door" else person.is_kept

    @precondition(lambda self: self.is_unchecked)
    @rule()
    def check_the_restore(self):
        self.console.owner().form("/restore", "/restore/checked").save()
        self.is_unchecked = False

    @invariant()
    def the_site_and_its_door_have_the_right_faces(self):
        self.door.sync()
        for name, person in self.people.items():
            assert self.has_photos(person) == person.has_face
            assert bool(self.door.setup.recognizer.enrolled(name)) == person.has_face
            assert self.door.present(pin=person.pin) == ("revoked" if person.is_revoked else "pin")


@lengths(quick=3, slow=6)
def test_a_face_goes_when_it_should_and_stays_away(examples):
    run(Faces, examples, steps=12)
