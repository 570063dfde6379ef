"""Storing a plan, with a typed change for each thing that it does to each person."""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import Select, delete, update

from facevote_console.changes import people as kinds
from facevote_console.changes.kind import Kind
from facevote_console.db.bulk import among, insert_many, store_many
from facevote_console.db.tables.access import MEMBERSHIPS
from facevote_console.db.tables.auth import LINKS
from facevote_console.db.tables.people import KNOWN_CARDS, PEOPLE
from facevote_console.importers.lists.planning import Plan
from facevote_console.importers.lists.roster import BY_A_LIST, Record, Roster
from facevote_console.people import card_changes, consents
from facevote_console.people.people import confirmed_in_an_import
from facevote_console.people.unique_columns import name_columns
from facevote_console.site.checks import external_key
from facevote_console.site.core import Actor, Site
from facevote_console.site.many_changes import Change, record_many

AS_PLANNED = (
    *("id", "external_id", "email", "listed_name", "starts", "ends", "given_starts", "given_ends"),
    *("revoked", "list_revocation", "declined"),
)
BY_FIELD = {
    "name": kinds.PERSON_RENAMED,
    "external_id": kinds.PERSON_EXTERNAL_ID_CHANGED,
    "email": kinds.PERSON_EMAIL_CHANGED,
    "declined": kinds.CONSENT_DECLINED,
}


class Writing:
    """Makes all the rows before the write begins, so that a revocation has little to wait for."""

    def __init__(self, site: Site, by: Actor, plan: Plan) -> None:
        self._site, self._by, self._plan = site, by, plan
        self._how = confirmed_in_an_import(by)
        steps = [(old, new) for _, old, new in plan.steps if new != old]
        now = site.clock.stamp()
        self._rows = {new.id: _row(new, now) for _, new in steps}
        self._changes = [
            x for old, new in steps for x in _changes(plan.roster, old, new, self._how)
        ]
        self._regrouped = [new for old, new in steps if not old or old.groups != new.groups]
        self._agreeing = [new.id for old, new in steps if new.consent and not (old and old.consent)]

    def keep_revocations(self, people: list[Record]) -> None:
        """Leave these people's revocations as they have been set by hand since the planning."""
        for person in people:
            self._rows.get(person.id, {}).update(revoked=person.revoked, list_revocation=None)
        ids, switches = {x.id for x in people}, (kinds.PERSON_REVOKED, kinds.PERSON_LET_BACK_IN)
        self._changes = [x for x in self._changes if x.person not in ids or x.kind not in switches]

    def store(self) -> None:
        """Call it inside a write."""
        site = self._site
        self._store_people()
        self._store_groups()
        site.db.execute(delete(LINKS).where(LINKS.c.person.in_(self._whose(kinds.PERSON_REVOKED))))
        in_models = kinds.PERSON_RENAMED, kinds.PERSON_GROUPS_CHANGED
        with_photos = self._plan.roster.with_photos
        retrain = any(x.person in with_photos and x.kind in in_models for x in self._changes)
        record_many(site, self._by, self._changes, retrain)
        self._store_cards()

    def _whose(self, *wanted: Kind) -> Select[Any]:
        return among(change.person for change in self._changes if change.kind in wanted)

    def _store_people(self) -> None:
        site = self._site
        # Two people may swap names or ids, so each first gives up the keys that must be unique.
        moving = self._whose(kinds.PERSON_RENAMED, kinds.PERSON_EXTERNAL_ID_CHANGED)
        freed = {"key": "\n" + PEOPLE.c.id, "external_key": None}
        site.db.execute(update(PEOPLE).where(PEOPLE.c.id.in_(moving)).values(freed))
        store_many(site.db, PEOPLE, list(self._rows.values()), keeping=["created"])
        agreed = {"consent": self._how, "consented": site.clock.stamp()}
        site.db.execute(update(PEOPLE).where(PEOPLE.c.id.in_(among(self._agreeing))).values(agreed))
        consents.keep_words(site, self._agreeing, self._how)

    def _store_groups(self) -> None:
        db, theirs = self._site.db, among(person.id for person in self._regrouped)
        db.execute(delete(MEMBERSHIPS).where(MEMBERSHIPS.c.person.in_(theirs)))
        rows = [{"person": x.id, "grp": group} for x in self._regrouped for group in x.groups]
        insert_many(db, MEMBERSHIPS, rows)

    def _store_cards(self) -> None:
        site, cards = self._site, self._plan.cards
        card_changes.store(site, self._by, list(cards.changes.values()))
        site.db.execute(delete(KNOWN_CARDS).where(KNOWN_CARDS.c.person.in_(among(cards.known))))
        rows = [{"person": id, "digest": x} for id, known in cards.known.items() for x in known]
        insert_many(site.db, KNOWN_CARDS, rows)


def _row(person: Record, now: float) -> dict[str, Any]:
    row = {name: getattr(person, name) for name in AS_PLANNED}
    key = person.external_id and external_key(person.external_id)
    return {**row, **name_columns(person.name), "external_key": key, "created": now}


def _changes(roster: Roster, old: Record | None, new: Record, how: str) -> Iterator[Change]:
    """Yield what `people.changing` would record, had it been done by hand."""
    groups = {"groups": new.groups, "group_names": roster.names_of(new.groups)}
    dates = {"starts": new.starts, "ends": new.ends}
    if old is None:
        yield Change(kinds.PERSON_ADDED, new.id, after=groups | dates)
    if new.revoked != bool(old and old.revoked):
        kind = kinds.PERSON_REVOKED if new.revoked else kinds.PERSON_LET_BACK_IN
        yield Change(kind, new.id, {"revoked": not new.revoked}, {"revoked": new.revoked})
    if old is None:
        return
    for field, kind in BY_FIELD.items():
        before, after = getattr(old, field), getattr(new, field)
        if after != before:
            yield Change(kind, new.id, {field: before}, {field: after})
    if (new.starts, new.ends) != (old.starts, old.ends):
        before = {"starts": old.starts, "ends": old.ends}
        yield Change(kinds.PERSON_DATES_CHANGED, new.id, before, dates)
    if new.groups != old.groups:
        after = groups | {BY_A_LIST: True}
        yield Change(kinds.PERSON_GROUPS_CHANGED, new.id, {"groups": old.groups}, after)
    if new.consent != old.consent:
        yield Change(kinds.CONSENT_RECORDED, new.id, after={"consent": how})
