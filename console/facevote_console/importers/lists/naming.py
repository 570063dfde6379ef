"""What a list's people are to be called. Names are unique, so namesakes are told apart."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count

from facevote_console.importers.lists.findings import Match
from facevote_console.importers.lists.likeness import is_partial, is_within_their_name
from facevote_console.importers.lists.outcome import Note
from facevote_console.importers.lists.roster import Roster
from facevote_console.limits import MAX_NAME
from facevote_console.people.identities import Mark
from facevote_console.people.name_keys import in_any_order, loose_key, spelling_key

LONGEST_LABEL = 40  # letters of an external id that go into a name


def with_whole_names(matches: Sequence[Match]) -> tuple[list[Match], list[Note]]:
    """Give each row that has only part of a name its person's own, so that it renames nobody."""
    whole, notes = [], []
    for row, person in matches:
        if not (person and is_partial(row, person)):
            whole.append(Match(row, person))
            continue
        if row.name_key != loose_key(person.name) and not is_within_their_name(row, person):
            sentence = f"This is only part of a name, so they are still called {person.name}."
            notes.append(Note(row.line, row.label, "partial-name", sentence))
        name = person.listed_name or person.name
        named = row._replace(entry=row.entry._replace(name=name), name_key=loose_key(name))
        whole.append(Match(named, person))
    return whole, notes


def new_names(roster: Roster, matches: Sequence[Match]) -> dict[int, str]:
    """Return, by line, the name of each newcomer and of each person whose name changes."""
    moving = [match for match in matches if _takes_name(roster, match)]
    if not moving:
        return {}
    freed = {match.person.id for match in moving if match.person}
    taken = {spelling_key(x.name) for x in roster.people.values() if x.id not in freed}
    keys = [spelling_key(match.row.label) for match in moving]
    shared = taken | {key.rpartition(" (")[0] for key in taken if key.endswith(")")}
    plain = {key for key, times in Counter(keys).items() if times == 1 and key not in shared}
    taken |= plain
    names = {}
    numbers: dict[str, Iterator[int]] = {}
    for match, key in zip(moving, keys):
        name = match.row.label
        if key not in plain:
            numbers.setdefault(key, count(2 if key in taken else 1))
            name = next(x for x in _told_apart(match, numbers[key]) if spelling_key(x) not in taken)
            taken.add(spelling_key(name))
        names[match.row.line] = name
    return names


def _takes_name(roster: Roster, match: Match) -> bool:
    """A name that was changed here stays, until a list itself has another for them."""
    row, person = match
    if person is None:
        return True
    if not row.name_key:
        return False
    if row.name_key == loose_key(person.name):
        is_a_folders = "_" in person.name and person.listed_name is None
        return is_a_folders and "_" not in row.label
    if person.listed_name and row.name_key == loose_key(person.listed_name):
        return False
    if loose_key(person.name).startswith(f"{row.name_key} ("):
        return False
    is_former = Mark("name", row.name_key) in roster.former_marks.get(person.id, ())
    is_by_id = bool(row.id_key and person.external_id)
    if not is_by_id and in_any_order(row.name_key) == in_any_order(loose_key(person.name)):
        return False
    return not is_former or (is_by_id and person.listed_name is not None)


def _told_apart(match: Match, numbers: Iterator[int]) -> Iterator[str]:
    """Yield names for a namesake: with their id if they have one, and then with a number."""
    row, person = match
    if external_id := row.entry.external_id or (person and person.external_id):
        yield _labelled(row.label, external_id[-LONGEST_LABEL:])
    for number in numbers:
        yield _labelled(row.label, str(number))


def _labelled(name: str, label: str) -> str:
    ending = f" ({label.strip()})"
    return name[: MAX_NAME - len(ending)].rstrip() + ending
