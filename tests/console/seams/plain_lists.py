"""What a list with ids does, said as plainly as it can be. It shares no code with the product."""

from dataclasses import dataclass
from datetime import date

from console.seams.plain_model import MEMBERS, Person, is_later


@dataclass
class Row:
    """A cell is None if it is blank, or if its column is missing."""

    number: str
    name: str
    enabled: bool | None = None
    ends: date | None = None  # `date.max` is "never"
    groups: set[int] | None = None
    card: str | None = None


@dataclass
class List:
    columns: list[str]  # beside the id and the name
    rows: list[Row]
    leavers: str = "nobody"
    widens_dates: bool = False

    def apply(self, site, ids):
        """`ids` has, by number, the id that the console gave each newcomer."""
        missing = {person.number: person for person in site.people.values()}
        for row in self.rows:
            if row.number in missing:
                self.update(missing.pop(row.number), row)
            elif row.number not in site.erased:
                site.people[ids[row.number]] = self.newcomer(row)
        for person in missing.values():
            if self.leavers == "everyone" or (self.leavers == "listed" and person.is_listed):
                person.revoked = person.revoked or "missing"

    def newcomer(self, row):
        person = Person(row.name, row.number, set() if "groups" in self.columns else {MEMBERS})
        if self.has_blank_status(row):
            person.revoked = "marked"
        self.update(person, row)
        return person

    def has_blank_status(self, row):
        return "enabled" in self.columns and row.enabled is None

    def update(self, person, row):
        person.is_listed = True
        if person.revoked != "hand":
            person.revoked = self.revocation(person, row)
        if row.groups is not None:
            person.groups = set(row.groups)
        if row.ends:
            self.set_end(person, None if row.ends == date.max else row.ends)
        if row.card and row.card not in person.taken_cards:
            person.card, person.has_listed_card = row.card, True
        elif row.card and person.has_listed_card:
            person.card = None  # the list no longer has the one that it gave

    def revocation(self, person, row):
        if row.enabled is not None:
            return None if row.enabled else "marked"
        is_back = self.leavers != "nobody" and not self.has_blank_status(row)
        return None if person.revoked == "missing" and is_back else person.revoked

    def set_end(self, person, end):
        if self.widens_dates or not (person.is_cut_short and is_later(end, person.ends)):
            person.ends = person.longest_end = end
