"""Pages that stay open while all else goes on."""

from hypothesis.stateful import precondition, rule

from console.seams.two_doors import TwoDoors, pick, picks


class OldPageMoves(TwoDoors):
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
