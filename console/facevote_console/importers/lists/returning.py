"""Keeping a new row from bringing back someone who was erased."""

from collections.abc import Sequence

from facevote_console.importers.lists.checking import Row
from facevote_console.importers.lists.listed_cards import ListedCards
from facevote_console.importers.lists.outcome import Note
from facevote_console.importers.lists.roster import Roster


def as_erased(roster: Roster, cards: ListedCards, row: Row, earlier: Sequence[Row]) -> Note | None:
    """Return why the row is passed over, if it or an earlier one may be an erased person's."""
    for each in (row, *earlier):
        if sentence := _why_erased(roster, cards, each):
            return Note(row.line, each.label, "erased", sentence)
    return None


def _why_erased(roster: Roster, cards: ListedCards, row: Row) -> str | None:
    entry, erased = row.entry, roster.erased
    has_card = erased.had_card(entry.name, entry.email, cards.digests(row))
    if not (has_card or erased.may_be(entry.name, entry.external_id, entry.email)):
        return None
    who = f"someone who was {_fate(roster)}"
    if erased.had_id(entry.external_id):
        return (
            f"The id “{entry.external_id}” was that of {who}, so they are not added. "
            "If they are to come in, add them by hand, with that id."
        )
    return f"They may be {who}. If they are to come in, add them by hand."


def _fate(roster: Roster) -> str:
    """A restore remembers some revoked people in the same way as the erased."""
    return "erased (or revoked before a restore)" if roster.was_restored else "erased"


def like_erased(roster: Roster, row: Row) -> Note | None:
    """Return a warning, if a newcomer has the name or the address of someone who was erased."""
    if not roster.erased.had(row.entry.name, row.entry.email):
        return None
    shared = "name" if roster.erased.had(row.entry.name, None) else "e-mail address"
    sentence = (
        f"Someone who was {_fate(roster)} had this {shared} and another id. "
        "They are added as a new person. If they are the same, take out their row."
    )
    return Note(row.line, row.label, "erased-name", sentence)
