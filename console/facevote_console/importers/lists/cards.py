"""What a list does to people's cards. A new card in someone's cell replaces all their others."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from facevote_access.card_digests import HashedCard
from facevote_access.card_index import StoredCard
from facevote_access.cards import AmbiguousCard, Card, Format, read_cards
from facevote_console.errors import Conflict
from facevote_console.importers.lists.checking import Row
from facevote_console.importers.lists.entries import Mistake
from facevote_console.importers.lists.outcome import CardQuestion, Note
from facevote_console.importers.lists.roster import Roster
from facevote_console.people.card_changes import CardChange, SiteCards, hash_cards
from facevote_console.site.core import Site


@dataclass
class CardPlan:
    changes: dict[str, CardChange] = field(default_factory=dict)  # by person, like `known`
    known: dict[str, set[str]] = field(default_factory=dict)  # only where it changes
    understood: dict[int, list[str]] = field(default_factory=dict)  # by line
    notes: list[Note] = field(default_factory=list)
    mistakes: list[Mistake] = field(default_factory=list)
    question: CardQuestion | None = None


def plan_cards(
    site: Site, roster: Roster, rows: Mapping[str, Row], formats: Sequence[Format]
) -> CardPlan:
    """`rows` are by the id of their person. Call it outside any write, since hashing is slow."""
    plan = CardPlan()
    wanted = _read(plan, {id: row for id, row in rows.items() if row.entry.cards}, formats)
    if not wanted:
        return plan
    hashed = hash_cards(site, (card for cards in wanted.values() for card in cards))
    stored = SiteCards(site)
    given = {}
    for person, cards in wanted.items():
        known = roster.known_cards.get(person, set())
        given[person] = [x for x in cards if not _was_taken(stored, person, hashed[x], known)]
        if len(given[person]) < len(cards):
            sentence = "Their card was taken away by hand, so the list does not give it back."
            plan.notes.append(Note(rows[person].line, rows[person].label, "card-taken", sentence))
        try:
            _change(plan, stored, person, [hashed[card] for card in given[person]], known)
        except Conflict as error:
            plan.mistakes.append(Mistake(rows[person].line, None, str(error)))
    released = {card.id for change in plan.changes.values() for card in change.removed}
    for person, cards in given.items():
        for card in cards:
            rival = stored.rival(hashed[card], person)
            if rival and rival.id not in released:
                holder = roster.people.get(rival.holder)
                sentence = f"{holder.name if holder else 'Someone'} has the card “{card.typed}”."
                plan.mistakes.append(Mistake(rows[person].line, None, sentence))
    return plan


def _read(
    plan: CardPlan, rows: Mapping[str, Row], formats: Sequence[Format]
) -> dict[str, list[Card]]:
    read = read_cards((text for row in rows.values() for text in row.entry.cards or ()), formats)
    wanted: dict[str, list[Card]] = {}
    lines: dict[str, int] = {}  # by the card's number
    for person, row in rows.items():
        for text in row.entry.cards or ():
            card = read[text]
            if isinstance(card, AmbiguousCard):
                plan.question = plan.question or CardQuestion(row.line, text, card.meanings)
            elif not isinstance(card, Card):
                plan.mistakes.append(Mistake(row.line, None, f"“{text[:70]}”: {card}."))
            elif (line := lines.setdefault(card.number, row.line)) != row.line:
                sentence = f"Line {line} also has the card “{card.typed}”."
                plan.mistakes.append(Mistake(row.line, None, sentence))
            else:
                wanted.setdefault(person, []).append(card)
                plan.understood.setdefault(row.line, []).append(card.understood)
    return wanted


def _was_taken(stored: SiteCards, person: str, card: HashedCard, known: set[str]) -> bool:
    if known.isdisjoint((*card.digests, *card.also, *card.maybe)):
        return False
    return all(each.holder != person for each in (*stored.same(card), *stored.alike(card)))


def _change(
    plan: CardPlan, stored: SiteCards, person: str, cards: list[HashedCard], known: set[str]
) -> None:
    change = stored.change(person, cards, replaces=True)
    if not change.added:  # nothing is replaced, so a card that was given by hand stays
        change.removed = [card for card in change.removed if _digests(card) & known]
    if change:
        plan.changes[person] = change
    now_known = known.difference(*map(_digests, change.removed)).union(*map(_digests, cards))
    if now_known != known:
        plan.known[person] = now_known


def _digests(card: StoredCard | HashedCard) -> set[str]:
    return {digest for digest in card.digests if digest}
