"""What a manager does to one person."""

from hypothesis import strategies as st
from hypothesis.stateful import precondition, rule

from console.seams import plain_model as plain
from console.seams.two_doors import MEMBERS, NAMES, TwoDoors, days, pick, picks
from consoles import secret_on
from imports import import_list


class PeopleMoves(TwoDoors):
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
