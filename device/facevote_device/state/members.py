"""Everyone that a door's console has ever given it, by id, with the names that they have had.

Like the roster, it holds hashes of names and never a name.
"""

from collections.abc import Container, Mapping

from msgspec import Struct, field

from facevote_access.protocol import OwnRules
from facevote_access.redaction import name_hash
from facevote_device.state.roster import Known, Roster, link


class Person(Struct, omit_defaults=True, gc=False):
    """A new id may be an old face, so it takes on the limits of whoever it may be."""

    name: str
    has_face: bool = False  # they have been in this door's model
    aliases: frozenset[str] = frozenset()  # their names from before the door knew ids
    predecessors: frozenset[str] = frozenset()  # ids that left with their name or photos


class Binding(Struct, omit_defaults=True):
    """Whom one name in the settings means."""

    says: str  # the digest of what the settings say of that name
    id: str | None = None
    maybe: set[str] = field(default_factory=set)  # ids that it limits, and gives nothing


class Members(Struct):
    site: str  # ids mean nothing at another
    people: dict[str, Person] = field(default_factory=dict)  # by id
    holders: dict[str, str] = field(default_factory=dict)  # the id that has or last had each name
    bindings: dict[str, Binding] = field(default_factory=dict)  # by name
    own: OwnRules | None = None  # the door's own rules, when they were last known

    def meet(self, names: Mapping[str, str], faces: Container[str], roster: Roster) -> None:
        """Take in today's names, by id. `faces` has the ids that are in the model."""
        hashes = {id: name_hash(name) for id, name in names.items()}
        for id, hashed in hashes.items():
            if hashed not in roster:
                roster[hashed] = Known()
            if id in self.people:
                self._note_name(id, hashed, roster)
        # Renames come first, so that nobody is taken for someone who is here under a new name.
        for id, hashed in hashes.items():
            is_new = id not in self.people
            if is_new:
                self.people[id] = Person(hashed)
            person = self.people[id]
            if is_new or (id in faces and not person.has_face):
                self._inherit(person, roster[hashed].aliases, names)
                person.has_face = id in faces
        self.holders |= {hashed: id for id, hashed in hashes.items()}

    def _note_name(self, id: str, hashed: str, roster: Roster) -> None:
        person = self.people[id]
        if person.name != hashed:
            link(roster, person.name, hashed)  # it counts if the door ever leaves this site
        person.name, self.holders[hashed] = hashed, id

    def _inherit(self, person: Person, aliases: set[str], present: Container[str]) -> None:
        person.aliases |= {name for name in aliases if name not in self.holders}
        for name in (person.name, *aliases):
            holder = self.holders.get(name)
            if holder is not None and holder not in present:
                person.predecessors |= {holder, *self.people[holder].predecessors}
                person.aliases |= self.people[holder].aliases
