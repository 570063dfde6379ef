"""What a list does to people's cards. A new card in someone's cell replaces all their others."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from facevote_access.card_digests import HashedCard
from facevote_access.card_index import StoredCard
from facevote_access.cards import AmbiguousCard, Card
from facevote_console.errors import Conflict
from facevote_console.importers.lists.checking import Row
from facevote_console.importers.lists.entries import Mistake
from facevote_console.importers.lists.likeness import has_their_email, shares_a_word
from facevote_console.importers.lists.listed_cards import ListedCards
from facevote_console.importers.lists.outcome import CardQuestion, Note, NoteCode
from facevote_console.importers.lists.roster import Roster
from facevote_console.people.card_changes import CardChange, SiteCards
from facevote_console.site.core import Site


@dataclass
class CardPlan:
    changes: dict[str, CardChange] = field(default_factory=dict)  # by person, like `known`
    known: dict[str, set[str]] = field(default_factory=dict)  # only where it changes
    understood: dict[int, list[str]] = field(default_factory=dict)  # by line
    notes: list[Note] = field(default_factory=list)
    mistakes: list[Mistake] = field(default_factory=list)
    question: CardQuestion | None = None
    passed_from: set[str] = field(default_factory=set)  # the leavers whose cards others get
    holders: set[str] = field(default_factory=set)  # who keep access, and a card of another's row

    def note(self, row: Row, code: NoteCode, sentence: str) -> None:
        self.notes.append(Note(row.line, row.label, code, sentence))


def plan_cards(
    site: Site, roster: Roster, rows: Mapping[str, Row], listed: ListedCards, left: set[str]
) -> CardPlan:
    """`rows` are by the id of their person. `left` are those who will be revoked, or have ended."""
    plan, hashed = CardPlan(), listed.hashed
    wanted = _read(plan, rows, listed)
    if not wanted:
        return plan
    stored, given = SiteCards(site), {}
    for person, cards in _claims(plan, rows, wanted, left, stored, hashed).items():
        known = roster.known_cards.get(person, set())
        given[person] = [x for x in cards if not _was_taken(stored, person, hashed[x], known)]
        if len(given[person]) < len(cards):
            sentence = "Their card was taken away by hand, so the list does not give it back."
            plan.note(rows[person], "card-taken", sentence)
        try:
            _change(plan, stored, person, [hashed[card] for card in given[person]], known)
        except Conflict as error:
            plan.mistakes.append(Mistake(rows[person].line, None, str(error)))
    released = {card.id for change in plan.changes.values() for card in change.removed}
    for person, cards in given.items():
        for card in cards:
            for rival in _rivals(stored, hashed[card], person):
                if rival.id not in released:
                    _pass_on(plan, roster, rows[person], card, rival, rival.holder in left)
    return plan


def _read(plan: CardPlan, rows: Mapping[str, Row], listed: ListedCards) -> dict[str, list[Card]]:
    wanted: dict[str, list[Card]] = {}
    for person, row in rows.items():
        for text in row.entry.cards or ():
            card = listed.read[text]
            if isinstance(card, AmbiguousCard):
                plan.question = plan.question or CardQuestion(row.line, text, card.meanings)
            elif not isinstance(card, Card):
                plan.mistakes.append(Mistake(row.line, None, f"“{text[:70]}”: {card}."))
            else:
                wanted.setdefault(person, []).append(card)
                plan.understood.setdefault(row.line, []).append(card.understood)
    return wanted


def _claims(
    plan: CardPlan,
    rows: Mapping[str, Row],
    wanted: Mapping[str, list[Card]],
    left: set[str],
    stored: SiteCards,
    hashed: Mapping[Card, HashedCard],
) -> dict[str, list[Card]]:
    """Return each card for one person only. A leaver's row may still name one that they gave up."""
    times = Counter(number for cards in wanted.values() for number in {x.number for x in cards})
    claims: dict[str, list[Card]] = {}
    lines: dict[str, int] = {}  # by the card's number
    for person, cards in wanted.items():
        row = rows[person]
        for card in cards:
            if person in left and (times[card.number] > 1 or stored.rival(hashed[card], person)):
                sentence = "They have no access, so the list gives them no card that another has."
                plan.note(row, "card-not-theirs", sentence)
            elif (line := lines.setdefault(card.number, row.line)) != row.line:
                sentence = f"Line {line} also has the card “{card.typed}”."
                plan.mistakes.append(Mistake(row.line, None, sentence))
            else:
                claims.setdefault(person, []).append(card)
    return claims


def _rivals(stored: SiteCards, card: HashedCard, person: str) -> list[StoredCard]:
    """An earlier release may have stored one card for several people."""
    if not stored.rival(card, person):
        return []
    return [x for x in (*stored.same(card), *stored.alike(card)) if x.holder != person]


def _pass_on(
    plan: CardPlan, roster: Roster, row: Row, card: Card, held: StoredCard, has_left: bool
) -> None:
    """Take a card from a leaver for the person of this row, or else say why it stays."""
    holder = roster.people.get(held.holder)
    # Someone who was revoked by hand may be in the list again, under a name that is like theirs.
    may_be_them = holder and (shares_a_word(row, holder) or has_their_email(row, holder))
    if not (holder and has_left) or (holder.is_revoked_by_hand and may_be_them):
        sentence = f"{holder.name if holder else 'Someone'} has the card “{card.typed}”"
        if has_left:
            sentence += ", and was revoked by hand. If this is someone else, take it away"
        else:
            sentence += (
                ", and still has access. Have the list say that they have left, or take it away"
            )
            plan.holders.add(held.holder)
        plan.mistakes.append(Mistake(row.line, None, f"{sentence} on their page."))
        return
    removed = plan.changes.setdefault(holder.id, CardChange()).removed
    if held not in removed:
        removed.append(held)
    known = plan.known.get(holder.id, roster.known_cards.get(holder.id, set()))
    plan.known[holder.id] = known - _digests(held)
    plan.passed_from.add(holder.id)
    sentence = f"They get the card of {holder.name}, who has no access once this list is imported."
    plan.note(row, "card-passed", sentence)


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
