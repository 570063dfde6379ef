"""Working out all that a list does to a site. Nothing here writes."""

from dataclasses import dataclass, field

from msgspec.structs import replace

from facevote_console.importers.lists.cards import CardPlan, plan_cards
from facevote_console.importers.lists.checking import Checker
from facevote_console.importers.lists.choices import Choices
from facevote_console.importers.lists.entries import Mistake
from facevote_console.importers.lists.identifying import Identifier
from facevote_console.importers.lists.meanings import Meaning
from facevote_console.importers.lists.naming import new_names
from facevote_console.importers.lists.outcome import Doubt, Note
from facevote_console.importers.lists.roster import Record, Roster
from facevote_console.importers.lists.source import Source
from facevote_console.importers.lists.updating import Step, Updater
from facevote_console.site.core import Site
from facevote_models.schema import MAX_PEOPLE


@dataclass
class Plan:
    roster: Roster
    steps: list[
        Step
    ]  # one for each row, also if it changes nothing, and for the missing who change
    cards: CardPlan
    mistakes: list[Mistake]
    doubts: list[Doubt]
    notes: list[Note]
    shut_out: set[str]  # the ids of those who are to be revoked, whether or not they are already
    staying: list[Record] = field(default_factory=list)  # they are missing, and have not left


def make_plan(site: Site, source: Source, choices: Choices) -> Plan:
    roster, now = Roster.read(site), site.clock.now()
    checker = Checker(roster)
    rows = checker.rows(source.sheet, source.reading.entries)
    found = Identifier(roster, rows, choices.same_person, now)
    names = new_names(roster, found.matches)
    updater = Updater(roster, choices, now, source.has(Meaning.GROUPS))
    steps, rows_by_person = [], {}
    for row, person in found.matches:
        has_lost_id = person is not None and person.id in found.displaced
        steps.append(step := updater.step(row, person, names.get(row.line), has_lost_id))
        rows_by_person[step.new.id] = row
    cards = plan_cards(site, roster, rows_by_person, choices.card_formats)
    mistakes = [*checker.mistakes, *found.mistakes, *cards.mistakes]
    plan = Plan(
        roster,
        steps,
        cards,
        [*source.mistakes, *mistakes, *_beyond_the_site(roster, steps, choices)],
        found.doubts,
        sorted([*found.notes, *updater.notes, *cards.notes], key=lambda note: note.line),
        {id for id, row in rows_by_person.items() if row.entry.barred},
    )
    for person in sorted(roster.people.values(), key=lambda person: person.name):
        if person.id not in rows_by_person:
            _plan_for_missing(plan, person, choices, person.id in found.displaced)
    return plan


def _plan_for_missing(plan: Plan, person: Record, choices: Choices, has_lost_id: bool) -> None:
    new = replace(person, external_id=None) if has_lost_id else person
    if choices.leavers == "everyone" or (choices.leavers == "listed" and person.listed_name):
        plan.shut_out.add(person.id)
        if not person.revoked:
            new = replace(new, revoked=True, list_revocation="missing")
    elif not person.revoked:
        plan.staying.append(person)
    if new != person:
        plan.steps.append(Step(None, person, new))


def _beyond_the_site(roster: Roster, steps: list[Step], choices: Choices) -> list[Mistake]:
    sentences = []
    added = [step.new for step in steps if step.old is None]
    if len(roster.people) + len(added) > MAX_PEOPLE:
        sentences.append(f"A site can have at most {MAX_PEOPLE:,} people.")
    if not all(map(roster.group_names.get, choices.groups)):
        sentences.append("A group that was chosen for newcomers is not there, or not any more.")
    return [Mistake(None, None, sentence) for sentence in sentences]
