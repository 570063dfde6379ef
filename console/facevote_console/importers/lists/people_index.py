"""A site's people, by each thing that they are or were known by."""

from collections import defaultdict

from facevote_console.importers.lists.checking import Row
from facevote_console.importers.lists.roster import Record, Roster
from facevote_console.people.identities import Mark, door_names, mark


class PeopleIndex:
    def __init__(self, roster: Roster) -> None:
        self.now: defaultdict[Mark, list[Record]] = defaultdict(list)
        self.once: defaultdict[Mark | str, list[Record]] = defaultdict(list)
        self.by_id: dict[str, Record] = {}  # by the key of their external id
        self.revoked_by_email: defaultdict[str, list[Record]] = defaultdict(list)  # by hand
        for person in roster.people.values():
            self._add(person, roster.former_marks.get(person.id, set()))

    def _add(self, person: Record, former: set[Mark]) -> None:
        marks = {mark("name", person.name), mark("name", person.listed_name or person.name)}
        if person.external_id:
            marks.add(id := mark("external_id", person.external_id))
            self.by_id[id.key] = person
        if person.email:
            marks.add(mark("email", person.email))
        for each in marks:
            self.now[each].append(person)
        for each in former - marks:
            self.once[each].append(person)
        if person.former:
            self.once[person.former].append(person)
        if person.is_revoked_by_hand:
            for email in (x.key for x in marks | former if x.kind == "email"):
                self.revoked_by_email[email].append(person)

    def named(self, row: Row) -> list[Record]:
        return self.now[Mark("name", row.name_key)]

    def once_named(self, row: Row) -> list[Record]:
        keys: list[Mark | str] = [Mark("name", row.name_key), *door_names(row.label)]
        return [person for key in keys for person in self.once.get(key, ())]
