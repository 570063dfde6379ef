"""Finding who has rejoined: a list bars them under an old id, and allows them under a new one."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime
from zoneinfo import ZoneInfo

from facevote_console.importers.lists.checking import Row
from facevote_console.importers.lists.listed_cards import ListedCards
from facevote_console.importers.lists.outcome import Note
from facevote_console.importers.lists.roster import Record, Roster
from facevote_console.people.people import has_passed
from facevote_console.site.typed_dates import typed_in_words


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
        if can_follow(new, old):
            found[new.line].append(old)
            ids.setdefault(new.line, {new.id_key}).add(old.id_key)
    return {line: old for line, old in found.items() if sum(x in by_id for x in ids[line]) < 2}


def has_left(row: Row, zone: ZoneInfo, now: datetime) -> bool:
    return bool(row.entry.barred) or has_passed(row.entry.ends, zone, now)


def can_follow(new: Row, old: Row) -> bool:
    """Say whether the old row can be set aside. A blank lifts no bar, and replaces no lost card."""
    is_blank = new.entry.barred_if_new and not new.entry.barred
    keeps_lost_card = old.entry.lost_card and not new.entry.cards
    return bool(new.id_key and old.id_key) and not (is_blank or keeps_lost_card)


def _cards(roster: Roster, cards: ListedCards, row: Row, person: Record | None) -> set[str]:
    """Return the digests of a row's cards or, if it has none, of its person's."""
    return cards.digests(row) or (roster.cards.get(person.id, set()) if person else set())


def as_earlier(old: Row, line: int) -> Note:
    sentence = f"This is an earlier id of the person in line {line}, so that line counts instead."
    return Note(old.line, old.label, "earlier-id", sentence)


def as_rejoined(row: Row, old: Row, person: Record, why: str) -> Note:
    sentence = (
        f"They are taken for {person.name}, {why}. The old id "
        f"“{person.external_id}” has no access in line {old.line}. They keep that person's "
        f"photos, PIN and history, and get the id “{row.entry.external_id}”."
    )
    return Note(row.line, row.label, "rejoined", sentence)


def old_end_note(roster: Roster, row: Row, old: Record, new: Record, now: datetime) -> Note | None:
    """A rejoiner looks allowed in every list, while their old end keeps them out."""
    if not new.ends or new.revoked or row.entry.ends or row.entry.never_ends:
        return None
    had_id = any(x.kind == "external_id" for x in roster.former_marks.get(old.id, ()))
    had_id |= old.external_id not in (None, new.external_id)
    if not (had_id and new.has_ended(roster.zone, now)):
        return None
    end = typed_in_words(new.ends, roster.zone, is_end=True)
    sentence = (
        f"They have a new id, but their old end stays: {end}. "
        "So no door opens for them. An end of “never” in their row lifts it"
    )
    sentence += ", if you let it replace one set by hand." if new.has_end_by_hand else "."
    return Note(row.line, row.label, "old-end", sentence)
