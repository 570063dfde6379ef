"""Backing up and restoring."""

import itertools
import shutil
from copy import deepcopy
from datetime import date, timedelta

from hypothesis import strategies as st
from hypothesis.stateful import rule

from console.seams import plain_model as plain
from console.seams.two_doors import TwoDoors, hours, pick, picks
from facevote_console.backup import backups


class BackupMoves(TwoDoors):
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
