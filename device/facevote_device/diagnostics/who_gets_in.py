"""Who gets in at a door, when, and with what, in plain words."""

from collections.abc import Iterator
from datetime import datetime, time, timedelta, tzinfo

from facevote.summary import plural
from facevote_access.decide import REASONS
from facevote_access.keys import chance_in_a_day
from facevote_access.redaction import name_hash
from facevote_access.rules import Rules
from facevote_access.terms import EARLIEST, LATEST, Terms
from facevote_device.rules.by_id import revoked_ids
from facevote_device.rules.own_policy import OwnPolicyReader
from facevote_device.rules.rulebook import Setup
from facevote_device.settings.mistakes import mentions
from facevote_device.settings.policy import named_terms, usual_terms
from facevote_device.settings.schema import Settings
from facevote_device.state.folder import DoorState
from facevote_device.state.members import Members
from facevote_device.state.own_keys import OwnHolder
from facevote_device.state.roster import Known, Roster
from facevote_models.names import name_key, suggestion

NOBODY_YET = "In the console, give this door to a group, or pair it again if it was unpaired."
BY_COMMAND = "never: revoked by facevote revoke"


def describe_members(setup: Setup, own: OwnPolicyReader, now: datetime | None) -> Iterator[str]:
    """Yield a line for each member, and for each name in the settings that needs a word."""
    recognizer, rules = setup.recognizer, setup.rules
    heading = f"Model {recognizer.path} has {plural(len(recognizer.people), 'person', 'people')}"
    if faceless := len(rules.names) - len(recognizer.people):
        heading += f", and the door {faceless:,} more with no face"
    yield f"{heading}:"
    members = own.memory.members if rules.site else None
    if members:
        revoked = revoked_ids(members, own.revocations)
        yield "  (By the last rules that reached this door. `facevote doctor` checks the link.)"
        if not rules.names:
            yield f"  Nobody. {NOBODY_YET}"
    else:
        revoked = {name for name in rules.names if name_hash(name) in own.revocations.names}
    absent = set(map(name_key, setup.settings.access.absent))
    for id, name in rules.names.items():
        (terms,) = rules.own.terms_of(id)
        if id in revoked:
            yield f"  {name}: {BY_COMMAND}"
        elif terms.refusal and name_key(name) in absent:
            yield f"  {name}: never: listed as absent"
        else:
            yield f"  {name}: {_access(rules, id, now)}"
    for name in dict.fromkeys(name for _, name in mentions(setup.settings)):
        if members:
            yield from _whom_it_means(name, members, rules)
        else:
            yield from _where_they_went(name, own.memory.roster, rules)


def _access(rules: Rules, id: str, now: datetime | None) -> str:
    (terms,) = rules.own.terms_of(id)
    own, code = in_words(terms, rules.own.zone), rules.objection(rules.names[id], now)
    verdict = f"not now: {REASONS[code]}" if code else "gets in now"
    if terms.refusal:
        return own
    if not rules.site:
        return own if terms.is_unlimited else f"{own} ({verdict})"
    options = "; or ".join(in_words(each, rules.site.zone) for each in rules.site.terms_of(id))
    if terms.is_unlimited:
        return f"by the console, {options} ({verdict})"
    return f"by the console, {options}; and by the settings, {own} ({verdict})"


def _whom_it_means(name: str, members: Members, rules: Rules) -> Iterator[str]:
    binding = members.bindings[name_hash(name)]
    meant = rules.names.get(binding.id or "")
    limited = sorted(f'"{rules.names[id]}"' for id in binding.maybe if id in rules.names)
    if meant and name_key(meant) != name_key(name):
        yield f'"{name}" in the settings is now called "{meant}", and keeps those rules.'
    elif not meant and not limited:
        yield f'The settings also name "{name}", whom the console does not give this door.'
    if limited:
        yield (
            f'"{name}" in the settings may mean {" or ".join(limited)}, so its rules can only '
            "limit them. Name each person as they are called now."
        )


def _where_they_went(name: str, roster: Roster, rules: Rules) -> Iterator[str]:
    if name in rules.ids or name_key(name) in map(name_key, rules.ids):
        return
    admitted = [each for each, (terms,) in rules.own.people.items() if not terms.refusal]
    aliases = roster.get(name_hash(name), Known()).aliases
    if heirs := [each for each in admitted if name_hash(each) in aliases]:
        hint = f': "{heirs[0]}" has their photos now, and none of their rules'
    else:
        hint = suggestion(name, admitted)
    yield f'The settings also name "{name}", who is not in the model{hint}.'


def describe_keys(setup: Setup, state: DoorState) -> Iterator[str]:
    """Yield the modes, and at a door with no console, who has which keys."""
    modes = (each for policy in setup.rules.policies for each in policy.modes.items())
    for mode, hours in dict.fromkeys((mode, str(hours)) for mode, hours in modes):
        factors = mode.replace("_", " ").replace("pin", "PIN")
        yield f"It needs {factors}, and takes no pass: {hours}."
    own = None if setup.rules.site else state.keys()
    if not own:
        return
    for holder in own.holders:
        has_left = holder.has_face and not setup.recognizer.enrolled(holder.name)
        ending = ", void since they left the model." if has_left else "."
        yield f"{holder.name} has {', '.join(_held(holder))}{ending}"
    if chance := chance_in_a_day(x for holder in own.holders for x in holder.lengths.values()):
        yield f"A day of guessing finds a PIN once in {round(1 / chance):,}."


def _held(holder: OwnHolder) -> Iterator[str]:
    if holder.pin:
        yield "a PIN"
    if holder.duress:
        yield "a duress PIN"
    yield from (f'a card with the label "{label}"' for label in holder.cards.values())


def describe_named(settings: Settings, state: DoorState) -> Iterator[str]:
    """Yield what can be said with no model."""
    yield "No name was checked, since this door has not run yet: name its --model."
    named, revoked, zone = named_terms(settings), state.revoked(), settings.access.zone
    for name in {name_key(name): name for _, name in mentions(settings)}.values():
        if name_hash(name) not in revoked:
            yield f"  {name}: {in_words(named[name_hash(name)], zone)}"
    yield from (f"  {name}: {BY_COMMAND}" for name in revoked.values() if name)
    yield f"  Anyone else in the model: {in_words(usual_terms(settings), zone)}"


def in_words(terms: Terms, zone: tzinfo | None) -> str:
    if terms.refusal:
        return f"never: {REASONS[terms.refusal]}"
    words = str(terms.hours)
    if terms.holidays:
        words += ", except on holidays"
    if terms.starts != EARLIEST:
        words += f", from {terms.starts.astimezone(zone):%Y-%m-%d %H:%M}"
    if terms.expires == LATEST:
        return words
    end = terms.expires.astimezone(zone)
    if end.time() == time():
        return f"{words}, until the end of {end - timedelta(days=1):%Y-%m-%d}"
    return f"{words}, until {end:%Y-%m-%d %H:%M}"
