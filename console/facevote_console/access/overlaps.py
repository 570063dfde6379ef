"""Someone gets in whenever any of their groups may, so one can make another's limit pointless."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from facevote.summary import first_of
from facevote_access.compare import admits_more
from facevote_access.hours import parse_hours
from facevote_access.moments import parse_moment
from facevote_access.terms import EARLIEST, LATEST, Terms
from facevote_console.access import groups, holidays
from facevote_console.access.groups import Group
from facevote_console.errors import Conflict
from facevote_console.people import people
from facevote_console.people.people import PersonChange
from facevote_console.site.core import Actor, Site

KEEP, LEAVE = "keep", "leave"  # the answers to an overlap; any other asks for one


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


def terms_by_group(site: Site, among: Sequence[Group]) -> dict[int, Terms]:
    """Return when each of these groups admits its people, by id."""
    zone = site.zone
    # The last day stands for the holidays that are yet to be added.
    closed_days = frozenset([*holidays.days(site), LATEST.date().replace(year=2999)])
    return {
        group.id: Terms(
            parse_hours(tuple(group.hours)),
            parse_moment(group.starts, zone) if group.starts else EARLIEST,
            parse_moment(group.ends, zone, is_end=True) if group.ends else LATEST,
            holidays=closed_days if group.rests_on_holidays else frozenset(),
        )
        for group in among
    }


def among(site: Site, theirs: Sequence[Group]) -> list[Overlap]:
    """Return each of one person's groups whose limits the others make pointless at some door."""
    if len(theirs) < 2:
        return []
    terms, now, zone = terms_by_group(site, theirs), site.clock.now(), site.zone

    def exceeds(these: list[Group], those: list[Group]) -> bool:
        ours, others = (tuple(terms[x.id] for x in side) for side in (these, those))
        return admits_more(ours, others, now, zone)

    found = []
    for group in theirs:
        wider: dict[int, Group] = {}
        for rivals in _rivals(group, theirs):
            if not exceeds([group], rivals):
                wider |= {x.id: x for x in rivals if exceeds([x], [group])}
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


def settle(site: Site, by: Actor, person: str, answer: str, known: Sequence[Overlap] = ()) -> None:
    """Inside a write, deal with this person's overlaps that are not `known`, as `answer` says.

    With no answer the write is refused, so that the page can ask.
    """
    theirs = groups.of(site, person)
    accepted = {pair for overlap in known for pair in overlap.ids}
    new = [overlap for overlap in among(site, theirs) if overlap.ids - accepted]
    if not new or answer == KEEP:
        return
    if answer != LEAVE:
        advice = "Nothing is saved yet. Choose whether they keep both, and send this again."
        raise Conflict(f"{new[0].effect} {advice}", "overlap")
    wider = {group.id for overlap in new for group in overlap.wider}
    kept = [group.id for group in theirs if group.id not in wider]
    people.change(site, by, person, PersonChange(groups=kept))


@contextmanager
def settled(site: Site, by: Actor, person: str | None, answer: str) -> Iterator[None]:
    """Make the block one write, and `settle` the overlaps that it gives this person, if any."""
    with site.db.write():
        known = among(site, groups.of(site, person)) if person else []
        yield
        if person:
            settle(site, by, person, answer, known)
