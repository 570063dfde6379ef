"""Working out all that a list does to a site. Nothing here writes."""

from dataclasses import dataclass, field

from msgspec.structs import replace

from facevote_console.importers.lists.cards import CardPlan, plan_cards
from facevote_console.importers.lists.checking import Checker
from facevote_console.importers.lists.choices import Choices
from facevote_console.importers.lists.entries import Mistake
from facevote_console.importers.lists.identifying import Identifier
from facevote_console.importers.lists.listed_cards import ListedCards
from facevote_console.importers.lists.meanings import Meaning
from facevote_console.importers.lists.naming import new_names, with_whole_names
from facevote_console.importers.lists.outcome import Doubt, Note
from facevote_console.importers.lists.roster import Record, Roster
from facevote_console.importers.lists.source import Source
from facevote_console.importers.lists.updating import Step, Updater
from facevote_console.site.core import Site
from facevote_models.schema import MAX_PEOPLE


@dataclass
class Plan:
    roster: Roster
    # One for each row, also if it changes nothing, and then for the missing who change.
    steps: list[Step]
    cards: CardPlan
    mistakes: list[Mistake]
    doubts: list[Doubt]
    notes: list[Note]
    shut_out: set[str]  # the ids of those who are to be revoked, whether or not they are already
    staying: list[Record] = field(default_factory=list)  # they are missing, and have not left
    unused_answers: list[str] = field(default_factory=list)

    @property
    def awaits_leavers(self) -> bool:
        """Say whether a row has the card of someone who is missing, and may have left."""
        return any(person.id in self.cards.holders for person in self.staying)


def make_plan(site: Site, source: Source, choices: Choices) -> Plan:
    roster, now = Roster.read(site), site.clock.now()
    checker = Checker(roster, source)
    rows = checker.rows()
    listed_cards = ListedCards(site, rows, choices.card_formats)
    found = Identifier(roster, rows, listed_cards, choices.same_person, now).found
    matches, name_notes = with_whole_names(found.matches)
    names = new_names(roster, matches)
    updater = Updater(roster, choices, now, source.has(Meaning.GROUPS))
    steps, rows_by_person = [], {}
    for row, person in matches:
        has_lost_id = person is not None and person.id in found.displaced
        steps.append(step := updater.step(row, person, names.get(row.line), has_lost_id))
        rows_by_person[step.new.id] = row
    mistakes = [*source.mistakes, *checker.mistakes, *found.mistakes]
    plan = Plan(
        roster,
        steps,
        CardPlan(),
        [*mistakes, *_beyond_the_site(roster, steps, choices)],
        found.doubts,
        [*_lost_limit_notes(source, steps), *found.notes, *name_notes, *updater.notes],
        {id for id, row in rows_by_person.items() if row.entry.barred},
        unused_answers=found.unused_answers,
    )
    for person in sorted(roster.people.values(), key=lambda person: person.name):
        if person.id not in rows_by_person:
            _plan_for_missing(plan, person, choices, person.id in found.displaced)
    if listed_cards.read:
        _add_cards(plan, plan_cards(site, roster, rows_by_person, listed_cards, _left(site, plan)))
    plan.notes.sort(key=lambda note: note.line)
    return plan


def _lost_limit_notes(source: Source, steps: list[Step]) -> list[Note]:
    """Name whoever is added or let back in, if the list has lost a column that limits."""
    if not source.lost_limits:
        return []
    lost = " or ".join(source.lost_limits)
    sentence = f"Unlike an earlier list, this one has no {lost} column to limit them."
    return [
        Note(line, new.name, "limit-missing", sentence)
        for line, old, new in steps
        if line is not None and (old is None or old.revoked) and not new.revoked
    ]


def _left(site: Site, plan: Plan) -> set[str]:
    """Return who is revoked or has ended, once the list is applied."""
    people = plan.roster.people | {step.new.id: step.new for step in plan.steps}
    left = {id for id, person in people.items() if person.revoked}
    if site.clock.is_known():
        zone, now = plan.roster.zone, site.clock.now()
        by_end = {person.ends: person for person in people.values()}  # thousands share a few
        passed = {end for end, person in by_end.items() if person.has_ended(zone, now)}
        left.update(id for id, person in people.items() if person.ends in passed)
    return left


def _add_cards(plan: Plan, cards: CardPlan) -> None:
    plan.cards = cards
    plan.mistakes += cards.mistakes
    plan.notes += cards.notes
    plan.shut_out |= cards.passed_from
    for id in sorted(cards.passed_from - {step.new.id for step in plan.steps}):
        plan.steps.append(Step(None, plan.roster.people[id], plan.roster.people[id]))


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
