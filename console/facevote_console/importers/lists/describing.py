"""Turning a plan into the preview that people read."""

import hashlib
from collections.abc import Iterator
from datetime import datetime

import msgspec

from facevote.summary import first_of, plural
from facevote_console.importers.lists.effects import count_admitted, effects_of
from facevote_console.importers.lists.outcome import Changed, Listed, Missing, Preview
from facevote_console.importers.lists.planning import Plan
from facevote_console.importers.lists.roster import Record
from facevote_console.importers.lists.source import Source
from facevote_console.importers.lists.status_words import effect
from facevote_console.importers.lists.updating import Step
from facevote_models.names import printable

# A list ends many if it ends ALWAYS_MANY, or else at least FEW who are over this share of all.
FEW, ALWAYS_MANY, USUAL_SHARE = 5, 50, 0.1
WORDS = {"starts": "start", "ends": "end", "external_id": "id", "email": "e-mail address"}


def describe(source: Source, plan: Plan, now: datetime) -> Preview:
    if question := source.sheet.encoding_question:  # Any mistake may come of misread letters.
        return Preview(columns=source.columns, encoding_question=question)
    preview = Preview(
        columns=source.columns,
        remarks=[*source.sheet.notes, *_unread_columns(source), *_chosen_readings(source)],
        mistakes=sorted(dict.fromkeys(plan.mistakes), key=lambda mistake: mistake.line or 0),
        status_words=source.status_words,
        date_question=source.reading.date_question,
        card_question=plan.cards.question,
        doubts=sorted(plan.doubts, key=lambda doubt: doubt.line),
        awaits_leavers=plan.awaits_leavers,
    )
    if not preview.is_ready:
        return preview
    for step in plan.steps:
        line, old, new = step
        if line is not None:
            preview.people.append(_listed(plan, line, step))
        if old and line is None and new.revoked and not old.revoked:
            preview.leavers.append(Missing(new.id, new.name))
        elif old and (changes := dict(_changes(plan, old, new))):
            preview.changed.append(Changed(line, new.id, new.name, [*changes], [*changes.values()]))
    preview.remarks += _unused_answers(plan)
    preview.joining = _joining(plan)
    preview.staying = [Missing(person.id, person.name) for person in plan.staying]
    preview.notes = plan.notes
    preview.doors, preview.ending = effects_of(plan.roster, plan.steps, now)
    preview.ends_many = preview.ending >= ALWAYS_MANY or (
        preview.ending >= FEW and preview.ending > USUAL_SHARE * count_admitted(plan.roster, now)
    )
    done = preview.people, preview.changed, preview.leavers, preview.notes, preview.doors
    preview.fingerprint = hashlib.sha256(msgspec.msgpack.encode(done)).hexdigest()[:32]
    return preview


def _unread_columns(source: Source) -> list[str]:
    unread = [f"“{x.heading[:60]}”" for x in source.columns if x.meaning is None and x.heading]
    return [f"Columns that were not read: {first_of(unread, 50)}."] if unread else []


def _chosen_readings(source: Source) -> Iterator[str]:
    for column in source.columns:
        if order := column.remembered_order:
            heading = column.heading[:60]
            yield f"The dates under “{heading}” are read with {order.words}, as was chosen before."
    for word in source.status_words:
        if word.lets_in is not None:
            yield f"“{word.text}” under “{word.column[:60]}” {effect(word.lets_in)}, as was chosen."


def _unused_answers(plan: Plan) -> Iterator[str]:
    for id in plan.unused_answers:
        if person := plan.roster.people.get(id):
            yield f"The answer about {person.name} was not used: no row was in doubt about them."
        else:
            yield (
                f"The answer about “{printable(id[:60])}” was not used: that is nobody's id in the "
                "console. An id from the list will not do."
            )


def _joining(plan: Plan) -> dict[str, list[str]]:
    joining: dict[str, list[str]] = {}
    for _, old, new in plan.steps:
        if old and old.groups != new.groups:
            for group in plan.roster.names_of(tuple(x for x in new.groups if x not in old.groups)):
                joining.setdefault(group, []).append(new.name)
    return joining


def _listed(plan: Plan, line: int, step: Step) -> Listed:
    person = step.new
    return Listed(
        line=line,
        id=step.old.id if step.old else None,
        name=person.name,
        listed_name=person.listed_name or person.name,
        external_id=person.external_id,
        email=person.email,
        groups=list(person.groups),
        starts=person.starts,
        ends=person.ends,
        revoked=person.revoked,
        has_consent=bool(person.consent),
        declined=person.declined,
        is_new=step.old is None,
        cards=plan.cards.understood.get(line, []),
    )


def _changes(plan: Plan, old: Record, new: Record) -> Iterator[tuple[str, str]]:
    """Yield each field that changes, with a phrase for it."""
    if new.name != old.name:
        yield "name", f"was called {old.name}"
    if new.revoked != old.revoked:
        yield "revoked", "is revoked" if new.revoked else "is let back in"
    if new.groups != old.groups:
        before, after = (", ".join(plan.roster.names_of(x.groups)) or "none" for x in (old, new))
        yield "groups", f"groups {after} (was {before})"
    for field, word in WORDS.items():
        if (after := getattr(new, field)) != (before := getattr(old, field)):
            yield field, f"{word} {after or 'none'} (was {before or 'none'})"
    if (new.consent, new.declined) != (old.consent, old.declined):
        yield "consent", "has agreed to photos" if new.consent else "does not agree to photos"
    if cards := plan.cards.changes.get(new.id):
        counts = {"gets": cards.added, "loses": cards.removed, "updates": cards.completed}
        phrases = [f"{verb} {plural(len(each), 'card')}" for verb, each in counts.items() if each]
        yield "cards", " and ".join(phrases)
