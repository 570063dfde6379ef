"""Previewing a list, and applying it whole."""

import dataclasses
from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from facevote_console.errors import Conflict
from facevote_console.importers.lists import lost_cards, wording
from facevote_console.importers.lists.choices import Choices
from facevote_console.importers.lists.describing import describe
from facevote_console.importers.lists.outcome import NotReady, Outdated, Preview
from facevote_console.importers.lists.planning import Plan, make_plan
from facevote_console.importers.lists.roster import Record, Roster
from facevote_console.importers.lists.source import Source, read_source, remember_columns
from facevote_console.importers.lists.writing import Writing
from facevote_console.site.core import Actor, Site

ATTEMPTS = 5  # at planning, while others keep changing the site


def preview(site: Site, path: Path, choices: Choices) -> Preview:
    """Say what the list would do. It raises `Refused` only if the file holds no list."""
    source = read_source(site, path, choices)
    return describe(source, _checked_plan(site, source, choices), site.clock.now())


def apply(
    site: Site,
    by: Actor,
    path: Path,
    choices: Choices,
    previewed: str | None = None,
    then: Callable[[Preview], None] | None = None,
) -> Preview:
    """Do all that the list says or nothing, and return what was done, with the newcomers' ids.

    It raises `NotReady`, or `Outdated` if the result would not have the fingerprint `previewed`.
    `then` runs in the same write. Call this outside any write, since the planning takes seconds.
    """
    source = read_source(site, path, choices)
    for _ in range(ATTEMPTS):
        plan = _checked_plan(site, source, choices)
        result = describe(source, plan, site.clock.now())
        if previewed is not None and result.fingerprint != previewed:
            raise Outdated(result)
        refuse_unless_ready(result)
        if lacking := wording.to_confirm(result, choices):
            asked = (f"{sentence} Confirm it with {name}." for name, sentence in lacking.items())
            raise NotReady(" ".join(["Nothing was imported.", *asked]), result)
        for listed, step in zip(result.people, plan.steps):
            listed.id = step.new.id
        writing = Writing(site, by, plan)
        with site.db.write():
            switched = _switched_since(plan, Roster.read(site))
            if switched is None:
                continue
            writing.keep_revocations(switched)
            writing.store()
            remember_columns(site, source.confirmed)
            if then:
                then(result)
        return result
    raise Conflict("The site's people kept changing, so nothing was imported. Try again.")


def refuse_unless_ready(result: Preview) -> None:
    if not result.is_ready:
        raise NotReady(wording.problems(result), result)


def _checked_plan(site: Site, source: Source, choices: Choices) -> Plan:
    plan = make_plan(site, source, choices)
    plan.mistakes += lost_cards.still_held(site, source, plan)
    return plan


def _switched_since(plan: Plan, now: Roster) -> list[Record] | None:
    """Return who has been revoked or let back in by hand, or None if the plan no longer holds.

    Such a change can count as coming just after the list, so it does not hold the list up.
    """
    planned = plan.roster
    if now.people.keys() != planned.people.keys():
        return None
    if dataclasses.replace(now, people=planned.people) != planned:
        return None
    switched = [person for id, person in now.people.items() if person != planned.people[id]]
    for person in switched:
        if person != replace(
            planned.people[person.id], revoked=person.revoked, list_revocation=None
        ):
            return None
        if not person.revoked and person.id in plan.shut_out:
            return None
    return switched
