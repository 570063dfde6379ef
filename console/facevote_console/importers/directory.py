"""Finding whom the name of a folder or a file may stand for, among a site's people and a list's."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from facevote_access.redaction import name_hash
from facevote_console.db.tables.people import PEOPLE
from facevote_console.importers.lists.outcome import Preview
from facevote_console.importers.spellings import as_name, name_spellings
from facevote_console.people.identities import Erased, Mark, MarkKind, former_marks, mark
from facevote_console.site.core import Site
from facevote_models.names import visible_key

KINDS: tuple[MarkKind, ...] = ("name", "external_id", "email")


class Known(NamedTuple):
    key: str  # their id or, for a list's newcomer, their line
    id: str | None
    name: str
    listed_name: str | None
    external_id: str | None
    email: str | None
    ends: str | None
    revoked: bool
    declined: bool
    has_consent: bool
    door_name: str | None  # the hash of the name that a door or a folder has known them by


class Found(NamedTuple):
    now: list[Known]  # whose name, id or address it is
    formerly: list[Known]  # others, whose it was
    is_by_name: bool
    was_erased: bool


class Everyone(NamedTuple):
    """A site's people at one moment, and what it remembers of them."""

    people: dict[str, Known]
    former: dict[str, set[Mark]]
    erased: Erased

    def after(self, preview: Preview) -> "Everyone":
        """Return them as a list would leave them."""
        people, former = dict(self.people), dict(self.former)
        for row in preview.people:
            old = None if row.is_new else people.get(row.id or "")
            new = Known(
                key=old.key if old else f"line {row.line}",
                door_name=old.door_name if old else None,
                **{field: getattr(row, field) for field in Known._fields[1:-1]},
            )
            people[new.key] = new
            if old and old != new:
                former[old.key] = former.get(old.key, set()) | (_marks(old) - _marks(new))
        for leaver in preview.leavers:
            if leaver.id in people:
                people[leaver.id] = people[leaver.id]._replace(revoked=True)
        return Everyone(people, former, self.erased)


def everyone(site: Site) -> Everyone:
    columns = PEOPLE.c[
        "id", "name", "listed_name", "external_id", "email", "ends", "revoked", "declined"
    ]
    with site.db.read():
        people = {}
        for *values, consent, door_name in site.db.scan(
            *columns, PEOPLE.c.consent, PEOPLE.c.former
        ):
            person = Known._make([values[0], *values, bool(consent), door_name])
            people[person.key] = person
        return Everyone(people, former_marks(site), Erased(site))


def _marks(person: Known) -> set[Mark]:
    return {mark(kind, text) for kind in KINDS if (text := getattr(person, kind))}


Index = defaultdict[object, set[str]]  # people's keys


class Directory:
    """Finds people by any spelling of what they are, or were, known by."""

    def __init__(self, everyone: Everyone) -> None:
        self.people, self._erased = everyone.people, everyone.erased
        self._by_name: Index = defaultdict(set)
        self._by_id: Index = defaultdict(set)  # or by address
        self._by_former: Index = defaultdict(set)
        for person in self.people.values():
            self._add(person)
        for key, marks in everyone.former.items():
            for each in marks:
                for spelling in name_spellings(each.key) if each.kind == "name" else [each]:
                    self._by_former[spelling].add(key)

    def _add(self, person: Known) -> None:
        for spelling in name_spellings(person.name):
            self._by_name[spelling].add(person.key)
        if person.listed_name not in (None, person.name):  # they were renamed, or have a namesake
            for spelling in name_spellings(person.listed_name or ""):
                self._by_former[spelling].add(person.key)
        if person.external_id:
            self._by_id[mark("external_id", person.external_id)].add(person.key)
        if person.email:
            self._by_id[mark("email", person.email)].add(person.key)
        if person.door_name:
            self._by_former[person.door_name].add(person.key)

    def find(self, text: str) -> Found:
        """Return everyone whom this may stand for. By name, that includes their namesakes."""
        spellings, marks = name_spellings(text), [mark("external_id", text), mark("email", text)]
        by_id = _look_up(self._by_id, marks) or self._by_id_with_name(spellings)
        now = by_id | _look_up(self._by_name, spellings)
        formerly = _look_up(self._by_former, [*spellings, *marks, name_hash(text)]) - now
        if not by_id:
            now = self._with_namesakes(text, now)
        was_erased = any(map(self._erased.knows, {text, as_name(text), *spellings}))
        return Found(self._sorted(now), self._sorted(formerly - now), not by_id, was_erased)

    def find_by_parts(self, text: str) -> Found:
        """Return whom `E123 Pat Temp` stands for, if its id and its name are not one person's."""
        keys, was_erased = set(), False
        for id, name in _ids_and_names(name_spellings(text)):
            with_id, called = self._with_id(id), self._ever_called({name})
            is_id_erased, is_name_erased = self._erased.knows(id), self._erased.knows(name)
            if (with_id or is_id_erased) and (called or is_name_erased):
                keys |= with_id | called
                was_erased |= is_id_erased or is_name_erased
            elif is_name_erased and any(map(str.isdecimal, id)):
                was_erased = True  # they may have had no id here
        return Found(self._sorted(keys), [], False, was_erased)

    def in_other_order(self, text: str) -> list[Known]:
        """Return those whose name this would be, if its first word came last."""
        spellings = map(str.split, name_spellings(text))
        turned = [" ".join([*rest, first]) for first, *rest in spellings]
        return self._sorted(_look_up(self._by_name, turned))

    def _by_id_with_name(self, spellings: set[str]) -> set[str]:
        """Find someone by `E123 Pat Temp` or `Pat Temp (E123)`, if both parts are theirs."""
        found = set()
        for id, name in _ids_and_names(spellings):
            found |= self._with_id(id) & self._ever_called({name})
        return found

    def _with_id(self, id: str) -> set[str]:
        return _look_up(self._by_id, [mark("external_id", id)])

    def _ever_called(self, spellings: set[str]) -> set[str]:
        return _look_up(self._by_name, spellings) | _look_up(self._by_former, spellings)

    def _with_namesakes(self, text: str, keys: set[str]) -> set[str]:
        for key in list(keys):
            if listed_name := self.people[key].listed_name:
                called_so = self._sorted(self._ever_called(name_spellings(listed_name)))
                keys |= {each.key for each in called_so if each.listed_name == listed_name}
        # José and Jose, who each came from a folder of their own, are still told apart by it.
        people = self._sorted(keys)
        theirs = {each.key for each in people if each.door_name == name_hash(text)}
        spelt_so = {
            each.key
            for each in people
            if visible_key(text) in (visible_key(each.name), visible_key(each.listed_name or ""))
        }
        if theirs and theirs == spelt_so and all(each.door_name for each in people):
            return theirs
        return keys

    def _sorted(self, keys: set[str]) -> list[Known]:
        people = [self.people[key] for key in keys if key in self.people]
        return sorted(people, key=lambda person: person.name)


def _ids_and_names(spellings: set[str]) -> Iterator[tuple[str, str]]:
    """Yield each way to read these as an id before or after a name."""
    for words in map(str.split, spellings):
        if len(words) > 1:
            yield words[0], " ".join(words[1:])
            yield words[-1], " ".join(words[:-1])


def _look_up(index: Index, keys: Iterable[object]) -> set[str]:
    return {person for key in keys for person in index.get(key, ())}
