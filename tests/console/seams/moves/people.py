"""What a manager does to one person."""

from bs4 import BeautifulSoup
from hypothesis import strategies as st
from hypothesis.stateful import precondition, rule

from console.seams import plain_model as plain
from console.seams.two_doors import TwoDoors, days, pick, picks
from consoles import Form, secret_on


class PeopleMoves(TwoDoors):
    @precondition(lambda self: self.has_room)
    @rule(name=picks, group=picks, spelling=picks)
    def add_person(self, name, group, spelling):
        name, group = self.free_name(name), pick(self.model.groups, group)
        self.office[number := f"E{next(self.numbers)}"] = name
        id = self.console.add(name, groups=[group], external_id=number)
        self.model.people[id] = person = plain.Person(name, number, {group})
        person.pin = self.console.call("POST", f"people/{id}/pin", {})["pin"]
        self.give_card(id, spelling)

    @rule(who=picks, name=picks)
    def rename(self, who, name):
        id, name = pick(self.model.people, who), self.free_name(name)
        self.console.change(id, name=name)
        self.model.people[id].name = name

    @rule(who=picks)
    def revoke_or_let_back_in(self, who):
        person = self.model.people[id := pick(self.model.people, who)]
        person.revoked = None if person.revoked else "hand"
        self.console.change(id, revoked=bool(person.revoked))

    @rule(who=picks)
    def revoke_again_behind_an_old_page(self, who):
        """The first revocation may be a list's."""
        person = self.model.people[id := pick(self.model.people, who)]
        if not person.revoked:
            self.console.change(id, revoked=True)
        page = BeautifulSoup(self.browser.page(f"/people/{id}"), "html.parser")
        let_back_in = Form(self.browser, page.select_one("form:has([name=undo])"))
        self.console.change(id, revoked=True)
        person.revoked = "hand"
        assert let_back_in.send().status_code == 409

    @rule(who=picks, days=st.none() | days)
    def set_end(self, who, days):
        person = self.model.people[id := pick(self.model.people, who)]
        person.set_end_by_hand(None if days is None else self.day(days))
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

    @precondition(lambda self: len(self.model.people) > 1)
    @rule(who=picks)
    def erase(self, who):
        id = pick(self.model.people, who)
        self.console.call("DELETE", f"people/{id}")
        self.model.erase(id)
