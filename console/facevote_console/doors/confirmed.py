"""What a door has not yet received: the rules that it may be obeying, beside today's."""

import operator
from collections.abc import Iterable
from datetime import datetime
from itertools import takewhile
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import msgspec
from sqlalchemy import func, select

from facevote_access.compare import Excess, compare
from facevote_access.policy import Policy
from facevote_access.protocol import Member, Revision
from facevote_access.revisions import site_policy
from facevote_access.terms import EARLIEST
from facevote_console.changes.doors import DOOR_UNPAIRED
from facevote_console.db.tables.site import CHANGES
from facevote_console.doors import doors
from facevote_console.doors.doors import Door
from facevote_console.site.core import Site
from facevote_console.site.snapshot import SiteSnapshot

WATCHED_FOR = 7 * 86400  # seconds; an unpaired door that stays silent so long is taken to be gone
RECOMPARED_EVERY = 60  # seconds, since what has ended meanwhile is no longer a difference


class Lag(NamedTuple):
    """How a door may differ from today's rules. Each part is empty unless it is known."""

    too_much: Excess  # what it still allows
    too_little: Excess  # what it does not yet allow
    unerased: frozenset[str]  # ids of the people and passes that it has yet to erase
    is_known: bool  # if not, it may allow anything that it once did


class _Undecoded(Revision):
    members: list[msgspec.Raw]  # type: ignore[assignment]


# Now asks every second, so each answer is kept while its snapshot is the latest.
_lags: WeakKeyDictionary[SiteSnapshot, dict[str, tuple[object, Lag]]] = WeakKeyDictionary()


def lag(site: Site, door: Door) -> Lag | None:
    """Return how a door lags, or None if it does not, or has been given no rules at all."""
    if door.has_rules or door.state == "waiting":
        return None
    snapshot = site.revisions.current()
    held = site.revisions.holdings.of(door.id)
    if snapshot.doors[door.id]["must_reconcile"]:  # it may have rules from after the backup
        held = {"": None}
    if not held:
        return None
    question = tuple(held), site.clock.stamp() // RECOMPARED_EVERY, site.clock.is_known()
    answers = _lags.setdefault(snapshot, {})
    if door.id not in answers or answers[door.id][0] != question:
        since = site.clock.now() if site.clock.is_known() else EARLIEST
        answers[door.id] = question, _lag(held.values(), snapshot.issue(door.id).data, since)
    return answers[door.id][1]


def is_watched(site: Site, door: Door) -> bool:
    """Say whether a door is in use, or was unpaired so lately that it may be running yet."""
    if door.state != "unpaired":
        return True
    its_unpairing = CHANGES.c.door == door.id, CHANGES.c.kind == DOOR_UNPAIRED.name
    unpaired = site.db.scalar(select(func.max(CHANGES.c.stamp)).where(*its_unpairing))
    return unpaired is not None and site.clock.stamp() - unpaired < WATCHED_FOR


def still_admitting(site: Site, person_id: str) -> list[Door]:
    """Return the doors that may admit this person at more times, or by more keys, than today.

    A door whose rules are unknown is among them, since nothing says that it refuses.
    """
    return [
        door
        for door, behind in _lagging(site)
        if not behind.is_known
        or person_id in behind.too_much.people
        or person_id in behind.too_much.keys.values()
    ]


def still_accepting(site: Site, pass_id: str) -> list[Door]:
    """Return the doors that may take this pass when they should not. Unknown ones are included."""
    return [
        door
        for door, behind in _lagging(site)
        if not behind.is_known or pass_id in behind.too_much.passes
    ]


def _lagging(site: Site) -> Iterable[tuple[Door, Lag]]:
    for door in doors.every(site):
        if not door.has_rules and is_watched(site, door) and (behind := lag(site, door)):
            yield door, behind


def _lag(held: Iterable[bytes | None], wanted: bytes, since: datetime) -> Lag:
    today = msgspec.msgpack.decode(wanted, type=_Undecoded)
    too_much, too_little, unerased, is_known = [], [], set[str](), True
    for data in held:
        if data is None:
            is_known = False
            continue
        theirs = msgspec.msgpack.decode(data, type=_Undecoded)
        difference = compare(*_policies(theirs, today), since)
        too_much.append(difference.lost)
        too_little.append(difference.gained)
        unerased |= set(today.erased) - set(theirs.erased)
    return Lag(_any_of(too_much), _any_of(too_little), frozenset(unerased), is_known)


def _policies(first: _Undecoded, second: _Undecoded) -> tuple[Policy, Policy]:
    """Compile two revisions. Members who cannot differ are left out, which is most of the work."""
    firsts, seconds = first.members, second.members
    if all(getattr(first, x) == getattr(second, x) for x in ("permits", "holidays", "timezone")):
        firsts, seconds = _between_equal_ends(firsts, seconds)
        alike = set(map(bytes, firsts)) & set(map(bytes, seconds))
        firsts = [member for member in firsts if bytes(member) not in alike]
        seconds = [member for member in seconds if bytes(member) not in alike]
    decode = msgspec.msgpack.Decoder(Member).decode

    def compiled(revision: _Undecoded, members: list[msgspec.Raw]) -> Policy:
        return site_policy(msgspec.structs.replace(revision, members=list(map(decode, members))))

    return compiled(first, firsts), compiled(second, seconds)


def _between_equal_ends(first: list[Any], second: list[Any]) -> tuple[list[Any], list[Any]]:
    """Return both lists without the items that they begin with and end with alike."""

    def count_alike(ours: Iterable[Any], theirs: Iterable[Any]) -> int:
        return sum(takewhile(bool, map(operator.eq, ours, theirs)))

    head = count_alike(first, second)
    first, second = first[head:], second[head:]
    tail = count_alike(reversed(first), reversed(second))
    return first[: len(first) - tail], second[: len(second) - tail]


def _any_of(excesses: list[Excess]) -> Excess:
    return Excess(
        people=list(dict.fromkeys(id for each in excesses for id in each.people)),
        keys={digest: holder for each in excesses for digest, holder in each.keys.items()},
        passes=list(dict.fromkeys(id for each in excesses for id in each.passes)),
        modes=list(dict.fromkeys(mode for each in excesses for mode in each.modes)),
        lacks_lock_down=any(each.lacks_lock_down for each in excesses),
        infrared_with_pin=any(each.infrared_with_pin for each in excesses),
        infrared_face=any(each.infrared_face for each in excesses),
        opening=list(dict.fromkeys(way for each in excesses for way in each.opening)),
    )
