"""Finding who has rejoined: a list bars them under an old id, and allows them under a new one."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime

from facevote_console.importers.lists.checking import Row
from facevote_console.importers.lists.listed_cards import ListedCards
from facevote_console.importers.lists.outcome import Note
from facevote_console.importers.lists.roster import Record, Roster
from facevote_console.people.identities import Mark, mark


def earlier_rows(
    roster: Roster, cards: ListedCards, rows: Sequence[Row], by_id: Mapping[str, Record]
) -> dict[int, list[Row]]:
    """Return, by the line of an allowed row, the barred rows that are the same person's.

    They have its name, and its address or card. Two people who are both here stay two.
    """
    barred = [row for row in rows if row.entry.barred and row.id_key and row.name_key]
    names = {row.name_key for row in barred}
    allowed: defaultdict[tuple[str, Mark], dict[int, Row]] = defaultdict(dict)
    for row in rows:
        is_allowed = not (row.entry.barred or row.entry.barred_if_new)
        if is_allowed and row.id_key and row.name_key in names:
            for each in _marks(roster, cards, row, None):
                allowed[row.name_key, each][row.line] = row
    if not allowed:
        return {}
    found = defaultdict(list)
    ids: dict[int, set[str]] = {}
    for old in barred:
        later: dict[int, Row] = {}
        for each in _marks(roster, cards, old, by_id.get(old.id_key)):
            later |= allowed.get((old.name_key, each), {})
        if len(later) != 1:
            continue
        (new,) = later.values()
        if new.entry.cards or not old.entry.lost_card:  # a lost card must not stay in use
            found[new.line].append(old)
            ids.setdefault(new.line, {new.id_key}).add(old.id_key)
    return {line: old for line, old in found.items() if sum(x in by_id for x in ids[line]) < 2}


def _marks(roster: Roster, cards: ListedCards, row: Row, person: Record | None) -> set[Mark]:
    """Return a row's address and cards. Where it has none, its person's count."""
    digests = cards.digests(row)
    email = row.entry.email
    if person:
        digests = digests or roster.cards.get(person.id, set())
        email = email or person.email
    marks = {Mark("card", digest) for digest in digests}
    return marks | {mark("email", email)} if email else marks


def as_earlier(old: Row, line: int) -> Note:
    sentence = f"This is an earlier id of the person in line {line}, so that line counts instead."
    return Note(old.line, old.label, "earlier-id", sentence)


def as_rejoined(roster: Roster, row: Row, old: Row, person: Record, now: datetime) -> Note:
    sentence = (
        f"They are taken for {person.name}, whom line {old.line} bars under the id "
        f"“{person.external_id}”, and who has the same address or card. They keep that person's "
        f"photos, PIN and history, and get the id “{row.entry.external_id}”."
    )
    if person.has_ended(roster.zone, now) and not (row.entry.ends or row.entry.never_ends):
        sentence += f" Their end stays {person.ends}, until you or a list gives another."
    return Note(row.line, row.label, "rejoined", sentence)
