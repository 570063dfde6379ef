"""Someone gets in whenever any of their groups may, so one can make another's limit pointless."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from functools import cache, partial
from typing import NamedTuple

from facevote.summary import first_of
from facevote_access.compare import admits_more
from facevote_access.hours import parse_hours
from facevote_access.terms import EARLIEST, LATEST, Terms
from facevote_console.access import groups, holidays
from facevote_console.access.groups import Group
from facevote_console.errors import Conflict
from facevote_console.people import changing
from facevote_console.people.changing import PersonChange
from facevote_console.site.core import Actor, Site
from facevote_console.site.revision_parts import parse_period

KEEP, LEAVE = "keep", "leave"  # the answers to an overlap; any other asks for one
QUESTION = "Nothing is saved yet. Choose whether they keep both, and send this again."
# One of each weekday stands for the holidays that are yet to be added.
FUTURE_HOLIDAYS = frozenset(date(2999, 1, day) for day in range(1, 8))


class Overlap(NamedTuple):
    limited: Group
    wider: list[Group]  # at some door, these admit them whenever `limited` does, and more

    @property
    def ids(self) -> set[tuple[int, int]]:
        return {(self.limited.id, group.id) for group in self.wider}

    @property
    def effect(self) -> str:
        wider = first_of([f"“{group.name}”" for group in self.wider], 3)
        return (
            f"Through {wider} they get in at other times too, "
            f"so “{self.limited.name}” does not limit them."
        )


def terms_by_group(site: Site, among: Iterable[Group]) -> dict[int, Terms]:
    """Return when each of these groups admits its people from now on, by id."""
    zone = site.zone
    today = site.clock.now().astimezone(zone).date()
    closed_days = FUTURE_HOLIDAYS.union(day for day in holidays.days(site) if day >= today)
    terms = {}
    for group in among:
        starts, ends = parse_period(group.starts, group.ends, zone)
        terms[group.id] = Terms(
            parse_hours(tuple(group.hours)),
            starts or EARLIEST,
            ends or LATEST,
            holidays=closed_days if group.rests_on_holidays else frozenset(),
        )
    return terms


def among(site: Site, *combinations: Sequence[Group]) -> list[Overlap]:
    """Return the groups whose limits are pointless at some door, for people in these groups."""
    combined = [theirs for theirs in combinations if len(theirs) > 1]
    if not combined:
        return []
    terms = terms_by_group(site, {x.id: x for theirs in combined for x in theirs}.values())
    compare = cache(partial(admits_more, since=site.clock.now(), zone=site.zone))

    def exceeds(these: list[Group], those: list[Group]) -> bool:
        return compare(tuple(terms[x.id] for x in these), tuple(terms[x.id] for x in those))

    def wider_than(group: Group, rivals: list[Group]) -> list[Group]:
        if exceeds([group], rivals):
            return []
        # If no rival covers it alone, those that share its hours do so together.
        minutes = terms[group.id].hours.minutes
        covering = [x for x in rivals if not exceeds([group], [x])]
        sharing = [x for x in rivals if terms[x.id].hours.minutes & minutes]
        return [x for x in covering or sharing if exceeds([x], [group])]

    found = []
    for theirs in combined:
        for group in theirs:
            wider = {
                x.id: x for rivals in _rivals(group, theirs) for x in wider_than(group, rivals)
            }
            if wider:
                found.append(Overlap(group, list(wider.values())))
    return found


def _rivals(group: Group, theirs: Sequence[Group]) -> list[list[Group]]:
    """Return the other groups at each of its doors. If it has no door yet, any may be there."""
    others = [each for each in theirs if each is not group]
    if not group.doors:
        return [others]
    at_doors = ([each for each in others if door in each.doors] for door in group.doors)
    return list({tuple(each.id for each in rivals): rivals for rivals in at_doors}.values())


def _new(found: Sequence[Overlap], known: Sequence[Overlap]) -> list[Overlap]:
    accepted = {pair for overlap in known for pair in overlap.ids}
    return [overlap for overlap in found if overlap.ids - accepted]


def _question(finding: str) -> Conflict:
    return Conflict(f"{finding} {QUESTION}", "overlap")


def settle(site: Site, by: Actor, person: str, answer: str, known: Sequence[Overlap] = ()) -> None:
    """Inside a write, deal with this person's overlaps that are not `known`, as `answer` says.

    With no answer the write is refused, so that the page can ask.
    """
    theirs = groups.of(site, person)
    new = _new(among(site, theirs), known)
    if not new or answer == KEEP:
        return
    if answer != LEAVE:
        raise _question(new[0].effect)
    wider = {group.id for overlap in new for group in overlap.wider}
    kept = [group.id for group in theirs if group.id not in wider]
    changing.change(site, by, person, PersonChange(groups=kept))


def ask_before_joining(
    site: Site, group: int, combinations: Iterable[Sequence[int]], answer: str
) -> None:
    """Refuse, unless there is an answer, if people in these groups would overlap with this one."""
    if answer in (KEEP, LEAVE):
        return
    by_id = {each.id: each for each in groups.every(site)}
    for ids in combinations:
        theirs = [by_id[id] for id in ids]
        if new := _new(among(site, [*theirs, by_id[group]]), among(site, theirs)):
            raise _question(new[0].effect)


@contextmanager
def settled(site: Site, by: Actor, person: str, answer: str) -> Iterator[None]:
    """Make the block one write, and `settle` the overlaps that it gives this person."""
    with site.db.write():
        known = among(site, groups.of(site, person))
        yield
        settle(site, by, person, answer, known)


@contextmanager
def accepted(site: Site, group: int, answer: str) -> Iterator[None]:
    """Make the block one write. Refuse it if it gives this group's people an overlap unasked."""
    with site.db.write():
        known = among(site, *groups.combinations_with(site, group))
        yield
        new = _new(among(site, *groups.combinations_with(site, group)), known)
        if new and answer != KEEP:
            raise _question(f"Some of its people are in other groups too. {new[0].effect}")
