"""Whether a row that has someone's id or address, and another name, can be taken for theirs."""

import re
from datetime import datetime

from facevote_access.moments import parse_moment
from facevote_console.importers.lists.checking import Row
from facevote_console.importers.lists.listed_cards import ListedCards
from facevote_console.importers.lists.roster import Record, Roster
from facevote_console.people.identities import Mark
from facevote_console.people.name_keys import loose_key, words
from facevote_models.names import visible_key


class Likeness:
    def __init__(self, roster: Roster, cards: ListedCards, now: datetime) -> None:
        self._roster, self._cards, self._now = roster, cards, now

    def is_sure_by_id(self, row: Row, person: Record) -> bool:
        """Say whether this is a rename, and not an id that has been given to someone else."""
        if is_their_name(self._roster, row, person):
            return True
        has_left = person.revoked or person.has_ended(self._roster.zone, self._now)
        if not self._roster.would_hand_on(person):
            return not has_left or shares_a_word(row, person)
        if self._contradicts(row, person):
            return False
        if _is_part_of_their_name(row, person):
            return True
        if has_left:  # that is when an id is most often used again
            return shares_a_word(row, person) and has_their_email(row, person)
        is_confirmed = has_their_email(row, person) or self._has_their_card(row, person)
        return _has_first_name(row, person) or (shares_a_word(row, person) and is_confirmed)

    def is_sure_by_email(self, row: Row, person: Record) -> bool:
        """Relatives share an address and a last name, so another first name will not do."""
        if is_their_name(self._roster, row, person):
            return True
        if self._roster.would_hand_on(person) and self._contradicts(row, person):
            return False
        return _has_first_name(row, person) or _is_part_of_their_name(row, person)

    def _contradicts(self, row: Row, person: Record) -> bool:
        """Say whether anything beside the name suggests that the row is someone else's."""
        has_cards = row.entry.cards and person.id in self._roster.cards
        if has_cards and not self._has_their_card(row, person):
            return True
        has_other_email = row.email_key and person.email and not has_their_email(row, person)
        if has_other_email and not _email_follows_name(row, person):
            return True
        return self._starts_later(row, person)

    def _has_their_card(self, row: Row, person: Record) -> bool:
        return not self._cards.digests(row).isdisjoint(self._roster.cards.get(person.id, ()))

    def _starts_later(self, row: Row, person: Record) -> bool:
        """Someone who has no start began when they were added."""
        if not row.entry.starts:
            return False
        start = parse_moment(row.entry.starts, self._roster.zone)
        if person.starts:
            return start > parse_moment(person.starts, self._roster.zone)
        return start.timestamp() > (person.created or 0)


def is_partial(row: Row, person: Record) -> bool:
    """Say whether the row has too little of a name to rename them."""
    if row.has_partial_name:
        return True
    return " " not in row.name_key and _is_part_of_their_name(row, person)


def is_within_their_name(row: Row, person: Record) -> bool:
    ours = set(words(row.label))
    return bool(ours) and any(ours <= set(words(name)) for name in _names(person))


def has_their_email(row: Row, person: Record) -> bool:
    return person.email is not None and visible_key(person.email) == row.email_key


def is_their_name(roster: Roster, row: Row, person: Record) -> bool:
    if not row.name_key or row.name_key in map(loose_key, _names(person)):
        return True
    return Mark("name", row.name_key) in roster.former_marks.get(person.id, ())


def _is_part_of_their_name(row: Row, person: Record) -> bool:
    is_short = row.has_partial_name or " " not in row.name_key
    is_whole = row.name_key == loose_key(person.name)
    return bool(row.name_key) and is_short and not is_whole and is_within_their_name(row, person)


def _email_follows_name(row: Row, person: Record) -> bool:
    """Say whether the row's address holds a word that is new in their name."""
    new = set(words(row.label)).difference(*map(words, _names(person)))
    mailbox = _without_umlauts(loose_key(row.email_key.partition("@")[0]))
    return any(_without_umlauts(word) in mailbox for word in new)


def _without_umlauts(key: str) -> str:
    """An address spells Müller as mueller, or as muller."""
    return re.sub("(?<=[aou])e", "", key)


def shares_a_word(row: Row, person: Record) -> bool:
    ours = set(words(row.label))
    return any(not ours.isdisjoint(words(name)) for name in _names(person))


def _has_first_name(row: Row, person: Record) -> bool:
    """The same words in another order count too."""
    ours = words(row.label)
    spellings = [words(name) for name in _names(person)] if ours else []
    return any(ours[:1] == theirs[:1] or sorted(ours) == sorted(theirs) for theirs in spellings)


def _names(person: Record) -> tuple[str, str]:
    return person.listed_name or person.name, person.name
