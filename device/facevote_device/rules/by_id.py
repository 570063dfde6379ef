"""Each member's own terms at a door with a console, where rules follow people through renames.

A name means whoever had it when it was written. Where that is unclear, its rules limit everyone
whom it may mean, and give none of them anything.
"""

from collections import defaultdict
from collections.abc import Collection, Container, Mapping
from dataclasses import replace

from facevote_access.hours import ALL_WEEK, parse_hours, week_in_words
from facevote_access.terms import Terms
from facevote_device.rules.by_name import note_restricted
from facevote_device.settings.policy import named_digests, named_terms, usual_terms
from facevote_device.settings.schema import Settings
from facevote_device.state.members import Binding, Members
from facevote_device.state.revocations import Revocations, RevokedId
from facevote_device.state.roster import Roster


def unbound_revocations(members: Members, revocations: Revocations) -> frozenset[RevokedId]:
    """Return an id for each revoked name that has none yet, if anyone has had that name."""
    bound = {revoked.name for revoked in revocations.ids if revoked.id in members.people}
    unbound = revocations.names.keys() - bound
    return frozenset(RevokedId(x, members.holders[x]) for x in unbound if x in members.holders)


def revoked_ids(members: Members, revocations: Revocations) -> set[str]:
    """Return everyone whom `facevote revoke` refuses."""
    ids = {revoked.id for revoked in revocations.ids | unbound_revocations(members, revocations)}
    if not (ids or revocations.names):
        return set()
    return {
        id
        for id, person in members.people.items()
        if id in ids
        or not person.predecessors.isdisjoint(ids)
        or not person.aliases.isdisjoint(revocations.names)
    }


def bind_names(members: Members, settings: Settings, present: Container[str]) -> None:
    """Note whom each name in the settings means. `present` has the ids of today's members."""
    digests, before = named_digests(settings), members.bindings
    edited = {name for name in digests if name not in before or before[name].says != digests[name]}
    named_anew = {members.holders[name] for name in edited if name in members.holders}
    members.bindings = {
        name: _bind(before.get(name), says, members.holders.get(name), named_anew, present)
        for name, says in digests.items()
    }


def _bind(
    old: Binding | None,
    says: str,
    holder: str | None,
    named_anew: set[str],
    present: Container[str],
) -> Binding:
    """`holder` has the name now, and `named_anew` have just been named as they are called now."""
    if old is None or holder is None or not (old.id or old.maybe):
        return Binding(says, holder)
    if old.says == says and old.id:
        if old.id != holder and old.id in named_anew:  # the name may have been left for its holder
            return Binding(says, old.id, old.maybe | {holder})
        return Binding(says, old.id, old.maybe - named_anew)
    if old.says == says and old.maybe.isdisjoint(named_anew):
        return old
    others = {id for id in (old.id, *old.maybe) if id and id != holder and id not in named_anew}
    if any(id in present for id in others):
        return Binding(says, None, others | {holder})
    return Binding(says, holder, others)


def terms_by_id(
    members: Members, names: Mapping[str, str], settings: Settings, roster: Roster
) -> dict[str, Terms]:
    """Return what the settings give everyone that the door has had. `names` are today's, by id."""
    usual, named = usual_terms(settings), named_terms(settings)
    restricted = note_restricted(roster, settings, named, names.values())
    given: dict[str, list[Terms]] = defaultdict(list)
    limits: dict[str, list[Terms]] = defaultdict(list)
    for name, binding in members.bindings.items():
        if binding.id:
            given[binding.id].append(named[name])
        for id in binding.maybe:
            limits[id].append(named[name])

    def terms(id: str) -> Terms:
        person = members.people[id]
        if not (id in given or id in limits or person.aliases or person.predecessors):
            return usual
        if id not in given and person.aliases & restricted:
            return replace(usual, refusal="renamed")
        every = [*given.get(id, [usual]), *limits.get(id, [])]
        for other in person.predecessors:
            every += [*given.get(other, []), *limits.get(other, [])]
        return _strictest(every)

    return {id: terms(id) for id in members.people}


def _strictest(every: Collection[Terms]) -> Terms:
    """Return the terms that admit someone only when all of these do."""
    if len(every) == 1:
        return next(iter(every))
    minutes = ALL_WEEK
    for terms in every:
        minutes &= terms.hours.minutes
    return Terms(
        parse_hours(tuple(week_in_words(minutes))),
        max(terms.starts for terms in every),
        min(terms.expires for terms in every),
        next((terms.refusal for terms in every if terms.refusal), None),
    )
