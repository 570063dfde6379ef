"""What the People page does to many people at once. Each form is sent twice."""

from hypothesis import strategies as st
from hypothesis.stateful import rule

from console.seams import plain_model as plain
from console.seams.two_doors import TwoDoors, days, pick, picks

several = st.lists(picks, min_size=1, max_size=3)


class SelectionMoves(TwoDoors):
    def selected(self, whom):
        ids = [pick(self.model.people, who) for who in whom]
        return {id: self.model.people[id] for id in ids}

    def confirm(self, verb, ids, **typed):
        ticked = "".join(f"&id={id}" for id in ids)
        form = self.browser.form(
            f"/people/selection?do={verb}{ticked}", f"/people/selection/{verb}"
        )
        for _ in range(2):
            form.save(**typed)

    @rule(whom=several)
    def revoke_many(self, whom):
        self.confirm("revoke", people := self.selected(whom))
        for person in people.values():
            person.revoked = "hand"

    @rule(whom=several, group=picks)
    def put_many_in_a_group(self, whom, group):
        group = pick(self.model.groups, group)
        self.confirm("join", people := self.selected(whom), group=group, overlap="keep")
        for person in people.values():
            person.groups.add(group)

    @rule(whom=several, days=days, extends=st.booleans())
    def give_many_an_end(self, whom, days, extends):
        people, end = self.selected(whom), self.day(days)
        extends &= any(person.ends for person in people.values())  # else the page has no such box
        self.confirm("end", people, ends=str(end), extend=["on"] if extends else [])
        for person in people.values():
            if extends or plain.is_later(person.ends, end):
                person.set_end_by_hand(end)

    @rule(whom=several)
    def erase_many(self, whom):
        if len(people := self.selected(whom)) < len(self.model.people):
            self.confirm("erase", people, count=len(people))
            for id in people:
                self.model.erase(id)
