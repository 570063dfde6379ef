"""Finding who has rejoined: a list bars them under an old id, and allows them under a new one."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime

from facevote_console.importers.lists.checking import Row
from facevote_console.importers.lists.listed_cards import ListedCards
from facevote_console.importers.lists.outcome import Note
from facevote_console.importers.lists.roster import Record, Roster


def earlier_rows(
    roster: Roster, cards: ListedCards, rows: Sequence[Row], by_id: Mapping[str, Record]
) -> dict[int, list[Row]]:
    """Return, by the line of an allowed row, the barred rows that are the same person's.

    They have its name and its card. An address is not enough, since a father and a son may share
    both a name and that. Two people who are both here stay two.
    """
    barred = [row for row in rows if row.entry.barred and row.id_key and row.name_key]
    names = {row.name_key for row in barred}
    allowed: defaultdict[tuple[str, str], dict[int, Row]] = defaultdict(dict)
    for row in rows:
        is_allowed = not (row.entry.barred or row.entry.barred_if_new)
        if is_allowed and row.id_key and row.name_key in names:
            for each in cards.digests(row):
                allowed[row.name_key, each][row.line] = row
    if not allowed:
        return {}
    found = defaultdict(list)
    ids: dict[int, set[str]] = {}
    for old in barred:
        later: dict[int, Row] = {}
        for each in _cards(roster, cards, old, by_id.get(old.id_key)):
            later |= allowed.get((old.name_key, each), {})
        if len(later) != 1:
            continue
        (new,) = later.values()
        if new.entry.cards or not old.entry.lost_card:  # a lost card must not stay in use
            found[new.line].append(old)
            ids.setdefault(new.line, {new.id_key}).add(old.id_key)
    return {line: old for line, old in found.items() if sum(x in by_id for x in ids[line]) < 2}


def _cards(roster: Roster, cards: ListedCards, row: Row, person: Record | None) -> set[str]:
    """Return the digests of a row's cards or, if it has none, of its person's."""
    return cards.digests(row) or (roster.cards.get(person.id, set()) if person else set())


def as_earlier(old: Row, line: int) -> Note:
    sentence = f"This is an earlier id of the person in line {line}, so that line counts instead."
    return Note(old.line, old.label, "earlier-id", sentence)


def as_rejoined(roster: Roster, row: Row, old: Row, person: Record, now: datetime) -> Note:
    sentence = (
        f"They are taken for {person.name}, who has the same card, and whose old id "
        f"“{person.external_id}” has no access in line {old.line}. They keep that person's "
        f"photos, PIN and history, and get the id “{row.entry.external_id}”."
    )
    if person.has_ended(roster.zone, now) and not (row.entry.ends or row.entry.never_ends):
        sentence += f" Their end stays {person.ends}, until you or a list gives another."
    return Note(row.line, row.label, "rejoined", sentence)
