"""Finding the rows that say that a card is lost or returned, while it would still open doors."""

from collections.abc import Iterator

from facevote_console.importers.lists.cells import quoted
from facevote_console.importers.lists.entries import Mistake
from facevote_console.importers.lists.planning import Plan
from facevote_console.importers.lists.source import Source
from facevote_console.people.card_changes import CardChange, SiteCards
from facevote_console.site.core import Site

NOT_GIVEN = ("card-taken", "card-not-theirs")  # notes on a card that the row names in vain


def still_held(site: Site, source: Source, plan: Plan) -> Iterator[Mistake]:
    """Yield a mistake for each such row whose person would keep a card that it does not name."""
    words = {entry.line: entry.lost_card for entry in source.reading.entries if entry.lost_card}
    if not words:
        return
    held = SiteCards(site).of
    not_given = {note.line for note in plan.cards.notes if note.code in NOT_GIVEN}
    for step in plan.steps:
        if step.line is None or step.line not in words:
            continue
        change = plan.cards.changes.get(step.new.id, CardChange())
        kept = len(held[step.new.id]) + len(change.added) - len(change.removed)
        named = set() if step.line in not_given else set(plan.cards.understood.get(step.line, ()))
        if kept > len(named):
            sentence = (
                f"The card is marked {quoted(words[step.line])}, but {step.new.name} still holds "
                "one. Take it away on their page. If it is a new card, write its number here."
            )
            yield Mistake(step.line, None, sentence)
