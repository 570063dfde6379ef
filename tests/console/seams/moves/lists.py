"""The office's lists, which go on naming people whom the site has revoked, renamed or erased."""

import csv
import io
from datetime import date

from hypothesis.stateful import precondition, rule

from console.seams.plain_lists import List, Row
from console.seams.two_doors import NAMES, TwoDoors, chances, pick, picks, spelt
from imports import Import
from listing import everything, imported, send

COLUMNS = ["enabled", "ends", "groups", "card"]


class ListMoves(TwoDoors):
    preview = None  # a list, with the form that applies it

    def make_up_a_list(self, chance):
        here = {person.number: person for person in self.model.people.values()}
        numbers = [number for number in self.office if chance.random() < 0.8]
        if self.has_room and chance.random() < 0.5:
            numbers.append(joiner := f"E{next(self.numbers)}")
            self.office[joiner] = chance.choice(NAMES)  # often a namesake
        if not here.keys() >= {*numbers}:
            # A joiner is passed over if they may be a missing person who was revoked by hand.
            numbers += [x for x in here if here[x].revoked == "hand" and x not in numbers]
        columns = [column for column in COLUMNS if chance.random() < 0.7]
        rows = [self.make_up_a_row(chance, x, here.get(x), columns) for x in numbers or here]
        self.rename_doubtful_joiners(rows, here)
        chance.shuffle(rows)
        leavers = chance.choice(["nobody", "listed", "everyone"])
        return List(columns, rows, leavers, widens_dates=chance.random() < 0.15)

    def rename_doubtful_joiners(self, rows, here):
        """Every question is answered with "the same", which is untrue of these namesakes."""
        listed = {row.number for row in rows}
        names = {
            name.split(" (")[0]
            for id, x in self.model.people.items()
            if x.revoked == "hand" or x.ends or x.number not in listed
            for name in (x.name, self.office[x.number], *self.names_ever[id])
        }
        for row in rows:
            is_joiner = row.number not in here and row.number not in self.model.erased
            if is_joiner and row.name in names:
                row.name = self.office[row.number] = f"Joiner {row.number}"

    def make_up_a_row(self, chance, number, person, columns):
        if chance.random() < 0.15:
            self.office[number] = f"{chance.choice(NAMES)} {chance.choice(['Lee', 'Tan'])}"
        cards = [person.card, *sorted(person.taken_cards)] if person else []
        cells = {
            "enabled": chance.choice([True, True, True, False, None]),
            "ends": chance.choice([None, date.max, date.max, self.day(chance.randint(-1, 3))]),
            "groups": chance.choice([None, {chance.choice(list(self.model.groups))}]),
            "card": chance.choice([*cards, self.new_card()]),
        }
        return Row(number, self.office[number], **{column: cells[column] for column in columns})

    def as_saved(self, people, chance):
        group_names = {group["id"]: group["name"] for group in self.console.get("groups")}
        columns, file = ["id", "name", *people.columns], io.StringIO()
        delimiter, dates = chance.choice(",;\t"), chance.choice(["%Y-%m-%d", "%d.%m.%Y"])
        writer = csv.DictWriter(file, columns, extrasaction="ignore", delimiter=delimiter)
        writer.writeheader()
        for row in people.rows:
            cells = {
                "id": row.number,
                "name": row.name,
                "enabled": {True: "yes", False: "no"}.get(row.enabled),
                "ends": "never" if row.ends == date.max else row.ends and row.ends.strftime(dates),
                "groups": row.groups and ", ".join(map(group_names.get, row.groups)),
                "card": row.card and spelt(row.card, chance.randrange(3)),
            }
            writer.writerow(cells)
        return file.getvalue()

    def follow(self, people):
        """Do to the model what this list has done to the site."""
        shown = {each["external_id"]: each for each in self.console.get("people")}
        people.apply(self.model, {number: each["id"] for number, each in shown.items()})
        assert shown.keys() == {person.number for person in self.model.people.values()}
        for id, person in self.model.people.items():
            each = shown[person.number]
            assert (each["id"], each["revoked"]) == (id, bool(person.revoked))
            assert each["ends"] == (person.ends and str(person.ends))
            assert set(each["groups"]) == person.groups
            assert each["cards"] == bool(person.card)
            person.name = each["name"]
            self.note_keys(id)

    @rule(chance=chances)
    def send_a_list_twice(self, chance):
        people = self.make_up_a_list(chance)
        text, before = self.as_saved(people, chance), everything(self.console)
        choices = {"leavers": people.leavers, "widens_dates": people.widens_dates}
        choices |= {"ends_many": True, "same": list(self.model.people), "date_order": "day_first"}
        choices["fewer_limits"] = True
        imported(self.console, text, dry_run=True, **choices)
        assert everything(self.console) == before
        imported(self.console, text, **choices)
        self.follow(people)
        after = everything(self.console)
        imported(self.console, text, **choices)
        assert everything(self.console) == after

    @rule(which=picks)
    def list_someone_who_is_shut_out_by_name_alone(self, which):
        """It is a name that the site still knows, and that nobody else has had."""
        people = self.model.people
        theirs = {x.name for x in people.values() if x.revoked == "hand"}
        theirs |= set(self.model.erased.values())
        others = [id for id, person in people.items() if person.revoked != "hand"]
        others_names = {self.office[people[id].number] for id in others}
        others_names.update(name.split(" (")[0] for id in others for name in self.names_ever[id])
        if names := sorted(theirs - others_names - {people[id].name for id in others}):
            response = send(self.console, f"name,enabled\n{pick(names, which)},yes")
            assert response.status_code in (200, 400)  # it may ask whose the row is
            self.follow(List([], []))
            for (id,) in self.console.sql("SELECT id FROM people WHERE listed_name > ''"):
                assert people[id].is_listed or people[id].revoked == "hand"
                people[id].is_listed = True

    @rule(chance=chances)
    def preview_a_list(self, chance):
        people = self.make_up_a_list(chance)
        answers = {f"same-{id}": "yes" for id in self.model.people}
        answers |= {"leavers": people.leavers, "date_order": "day_first"}
        answers["widens_dates"] = ["on"] if people.widens_dates else []
        flow = Import(self.browser, self.as_saved(people, chance)).until("apply", **answers)
        self.preview = people, flow.form("apply")

    @precondition(lambda self: self.preview)
    @rule()
    def apply_the_preview_however_late(self):
        (people, form), self.preview = self.preview, None
        before = everything(self.console)
        response = form.send(ends_many="1", fewer_limits="1")
        assert response.status_code in (303, 401)
        if response.headers.get("location") == "/people":
            self.follow(people)
        else:
            assert everything(self.console) == before
