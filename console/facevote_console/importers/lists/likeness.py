"""Whether a row that has someone's id or address, and another name, can be taken for theirs."""

import re
from datetime import datetime

from facevote_access.moments import parse_moment
from facevote_console.importers.lists.checking import Row
from facevote_console.importers.lists.roster import Record, Roster
from facevote_console.people.identities import Mark, loose_key
from facevote_models.names import visible_key

# Strangers share these, as they do initials.
TITLES = {"mr", "mrs", "ms", "miss", "dr", "prof", "jr", "sr"}
PARTICLES = {"van", "von", "der", "den", "del", "de", "da", "di", "la", "el", "al", "bin", "ibn"}


def is_sure_by_id(roster: Roster, row: Row, person: Record, now: datetime) -> bool:
    """Say whether this is a rename, and not an id that has been given to someone else."""
    if _is_their_name(roster, row, person):
        return True
    has_nothing, shares_a_word = not roster.would_hand_on(person), _shares_a_word(row, person)
    has_ended = person.ends and parse_moment(person.ends, roster.zone, is_end=True) <= now
    if person.revoked or has_ended:  # that is when an id is most often used again
        return shares_a_word and (has_nothing or has_their_email(row, person))
    has_other_email = row.email_key and person.email and not has_their_email(row, person)
    return has_nothing or _has_first_name(row, person) or (shares_a_word and not has_other_email)


def is_sure_by_email(roster: Roster, row: Row, person: Record) -> bool:
    """Relatives share an address and a last name, so only a first name will do."""
    return _is_their_name(roster, row, person) or _has_first_name(row, person)


def has_their_email(row: Row, person: Record) -> bool:
    return person.email is not None and visible_key(person.email) == row.email_key


def _is_their_name(roster: Roster, row: Row, person: Record) -> bool:
    if not row.name_key or row.name_key in map(loose_key, _names(person)):
        return True
    return Mark("name", row.name_key) in roster.former_marks.get(person.id, ())


def _shares_a_word(row: Row, person: Record) -> bool:
    ours = set(_words(row.label))
    return any(not ours.isdisjoint(_words(name)) for name in _names(person))


def _has_first_name(row: Row, person: Record) -> bool:
    """The same words in another order count too."""
    ours = _words(row.label)
    spellings = [_words(name) for name in _names(person)] if ours else []
    return any(ours[:1] == theirs[:1] or sorted(ours) == sorted(theirs) for theirs in spellings)


def _names(person: Record) -> tuple[str, str]:
    return person.listed_name or person.name, person.name


def _words(name: str) -> list[str]:
    """Return the words that tell people apart, the first name first, also of `Lee, Ada`."""
    last, _, first = loose_key(name).rpartition(",")
    words = [word for word in re.findall(r"\w\w+", f"{first} {last}") if word not in TITLES]
    return words[:1] + [word for word in words[1:] if word not in PARTICLES]
