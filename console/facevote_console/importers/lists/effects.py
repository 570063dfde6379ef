"""Who gains and who loses at each door, if a list is applied."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import cache
from typing import NamedTuple

from facevote_access.compare import compare
from facevote_access.policy import Policy
from facevote_access.protocol import Member, Permit, Revision
from facevote_access.revisions import site_policy
from facevote_console.importers.lists.outcome import DoorEffect
from facevote_console.importers.lists.roster import Record, Roster
from facevote_console.importers.lists.updating import Step
from facevote_console.site.revision_parts import parse_period


class Access(NamedTuple):
    """What decides when someone gets in. Thousands of people share a few of these."""

    groups: tuple[int, ...] = ()
    revoked: bool = False
    starts: str | None = None
    ends: str | None = None

    def within(self, groups: frozenset[int]) -> "Access":
        return self._replace(groups=tuple(x for x in self.groups if x in groups))


Move = tuple[Access, Access]  # before and after


class Effects(NamedTuple):
    doors: list[DoorEffect]
    ending: int  # how many lose all their access


def effects_of(roster: Roster, steps: Sequence[Step], now: datetime) -> Effects:
    names: defaultdict[Move, list[str]] = defaultdict(list)
    for step in steps:
        before, after = _access(step.old), _access(step.new)
        if before != after:
            names[before, after].append(step.new.name)
    # A door sees only its own groups, so many moves look the same from there.
    seen = {
        groups: {move: (move[0].within(groups), move[1].within(groups)) for move in names}
        for groups in set(map(frozenset, roster.permits.values()))
    }
    gains, losses = _compared(roster, {x for moves in seen.values() for x in moves.values()}, now)

    @cache
    def who(groups: frozenset[int], among: frozenset[Move]) -> list[str]:
        return sorted(
            x for move, here in seen[groups].items() if here in among for x in names[move]
        )

    doors = []
    for id, name in sorted(roster.door_names.items(), key=lambda door: door[1]):
        if groups := frozenset(roster.permits.get(id, ())):
            doors.append(DoorEffect(id, name, who(groups, gains), who(groups, losses)))
    admitted = _admitted(roster, {access for move in names for access in move}, now)
    ended = (move for move in names if move[0] in admitted and move[1] not in admitted)
    return Effects([x for x in doors if x.gains or x.losses], sum(len(names[x]) for x in ended))


def count_admitted(roster: Roster, now: datetime) -> int:
    """Return how many people have any access now, or still to come."""
    everyone = [_access(person) for person in roster.people.values()]
    admitted = _admitted(roster, set(everyone), now)
    return sum(access in admitted for access in everyone)


def _access(person: Record | None) -> Access:
    return Access(person.groups, person.revoked, person.starts, person.ends) if person else Access()


def _admitted(roster: Roster, accesses: set[Access], now: datetime) -> set[Access]:
    gains, _ = _compared(roster, {(Access(), access) for access in accesses}, now)
    return {after for _, after in gains}


def _compared(
    roster: Roster, moves: Iterable[Move], now: datetime
) -> tuple[frozenset[Move], frozenset[Move]]:
    """Return the moves by which someone gains, and those by which someone loses."""
    by_id = {str(at): move for at, move in enumerate(moves) if move[0] != move[1]}
    before, after = (_policy(roster, {id: x[side] for id, x in by_id.items()}) for side in (0, 1))
    gained, lost = compare(before, after, now)
    return frozenset(by_id[id] for id in gained.people), frozenset(by_id[id] for id in lost.people)


def _policy(roster: Roster, people: dict[str, Access]) -> Policy:
    permits = {id: permit for door in roster.permits.values() for id, permit in door.items()}
    if not permits:  # until a site has a door, any group counts as access
        permits = dict.fromkeys(roster.group_names, Permit(("always",)))
    period = cache(lambda starts, ends: parse_period(starts, ends, roster.zone))
    members = [
        Member(id, "", x.groups, x.revoked, *period(x.starts, x.ends)) for id, x in people.items()
    ]
    return site_policy(
        Revision(
            "",
            roster.zone.key,
            permits=permits,
            members=members,
            holidays=roster.holidays,
            erased=[],
            erased_names=[],
            model=None,
            keeps_snapshots=False,
        )
    )
