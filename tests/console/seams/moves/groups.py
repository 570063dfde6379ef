"""Groups, holidays and passes."""

from hypothesis import strategies as st
from hypothesis.stateful import precondition, rule

from console.seams import plain_model as plain
from console.seams.two_doors import TwoDoors, days, hours, pick, picks


class GroupMoves(TwoDoors):
    @precondition(lambda self: len(self.model.groups) < 4)
    @rule(doors=st.lists(picks, max_size=2), hours=hours, rests=st.booleans())
    def add_group(self, doors, hours, rests):
        self.make_group(plain.Group({pick(self.model.doors, x) for x in doors}, hours, rests))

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
        id = pick([id for id in self.model.groups if id != plain.MEMBERS], which)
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
