"""Adding people, changing them, and inviting them to enrol."""

from collections.abc import Collection
from typing import Any

from msgspec import UNSET, Struct, UnsetType
from sqlalchemy import delete, insert

from facevote_console.auth.links import make_link
from facevote_console.changes import people as kinds
from facevote_console.changes.learnt import LEARNING_DECLINED
from facevote_console.db.tables.access import GROUPS, MEMBERSHIPS
from facevote_console.db.tables.auth import LINKS
from facevote_console.db.tables.people import PEOPLE
from facevote_console.db.tables.site import CHANGES
from facevote_console.errors import Refused
from facevote_console.people import consents, learnt
from facevote_console.people.people import USUAL_GROUP, Person, get, record_consent
from facevote_console.people.unique_columns import free_external_id_columns, free_name_columns
from facevote_console.site import repeats
from facevote_console.site.checks import (
    check_count,
    checked_period,
    clean_email,
    is_wider,
)
from facevote_console.site.core import Actor, Site, new_id
from facevote_console.site.repeats import Limit
from facevote_console.site.since import refuse_if_changed
from facevote_models.schema import MAX_PEOPLE


class PersonChange(Struct, forbid_unknown_fields=True):
    name: str | UnsetType = UNSET
    revoked: bool | UnsetType = UNSET
    starts: str | UnsetType | None = UNSET
    ends: str | UnsetType | None = UNSET
    groups: list[int] | UnsetType = UNSET
    external_id: str | UnsetType | None = UNSET
    email: str | UnsetType | None = UNSET
    learns: bool | UnsetType = UNSET


def add(
    site: Site,
    by: Actor,
    name: str,
    consent: str | None,
    groups: Collection[int] = (USUAL_GROUP,),
    starts: str | None = None,
    ends: str | None = None,
    external_id: str | None = None,
    email: str | None = None,
) -> str:
    """Add someone, and return their id. `consent` says how they agreed to photos, if they have."""
    id, now = new_id(), site.clock.stamp()
    with site.db.write():
        check_count(site, PEOPLE, MAX_PEOPLE, "people")
        names, period = free_name_columns(site, name, id), checked_period(site, starts, ends)
        consented = now if consent else None
        site.db.insert(
            PEOPLE,
            id=id,
            consent=consent,
            consented=consented,
            created=now,
            email=clean_email(email),
            given_starts=period["starts"],
            given_ends=period["ends"],
            **free_external_id_columns(site, external_id, id),
            **names,
            **period,
        )
        if consent:
            consents.keep_words(site, [id], consent)
        joined = _join(site, id, groups)
        site.record(by, kinds.PERSON_ADDED, person=id, after=joined | period)
    return id


def change(site: Site, by: Actor, id: str, wanted: PersonChange, consent: str = "") -> None:
    """Change the fields that are set, all or none. `consent` says how they have just given it."""
    with site.db.write():
        old = get(site, id)
        if wanted.revoked is not UNSET and wanted.revoked != old.revoked:
            _set_revoked(site, by, id, wanted.revoked)
        elif wanted.revoked is True:
            repeats.note(site, Limit("revoked", id))
            site.db.update(PEOPLE, id, list_revocation=None)  # now no list can lift it
        if wanted.name is not UNSET and wanted.name != old.name:
            _rename(site, by, old, wanted.name)
        if wanted.starts is not UNSET or wanted.ends is not UNSET:
            _set_dates(site, by, old, wanted)
        if wanted.groups is not UNSET and set(wanted.groups) != set(old.groups):
            _set_groups(site, by, old, wanted.groups)
        if wanted.external_id is not UNSET:
            _set_external_id(site, by, old, wanted.external_id)
        if wanted.email is not UNSET:
            _set_email(site, by, old, wanted.email)
        if wanted.learns is not UNSET:
            learnt.set_learns(site, by, id, wanted.learns)
        if consent:
            record_consent(site, by, id, consent)


def let_back_in(site: Site, by: Actor, id: str, since: str) -> None:
    """End the revocation that a page showed, and no later one. `since` is that page's token."""
    with site.db.write():
        if get(site, id).revoked:
            sentence = "They have been revoked again since this page was opened."
            is_switch = CHANGES.c.kind.in_(
                [kinds.PERSON_REVOKED.name, kinds.PERSON_LET_BACK_IN.name]
            )
            is_theirs, limit = CHANGES.c.person == id, Limit("revoked", id)
            refuse_if_changed(site, since, sentence, is_theirs, is_switch, limit=limit)
            _set_revoked(site, by, id, False)


def let_doors_learn(site: Site, by: Actor, id: str, since: str) -> None:
    """End the refusal to be learnt that a page showed, and no later one."""
    with site.db.write():
        if not get(site, id).learns:
            sentence = "They have declined again since this page was opened."
            is_refusal = CHANGES.c.person == id, CHANGES.c.kind == LEARNING_DECLINED.name
            refuse_if_changed(site, since, sentence, *is_refusal)
            learnt.set_learns(site, by, id, True)


def _set_revoked(site: Site, by: Actor, id: str, is_revoked: bool) -> None:
    site.db.update(PEOPLE, id, revoked=is_revoked, held=False, list_revocation=None)
    if is_revoked:
        site.db.execute(delete(LINKS).where(LINKS.c.person == id))
    kind = kinds.PERSON_REVOKED if is_revoked else kinds.PERSON_LET_BACK_IN
    before, after = {"revoked": not is_revoked}, {"revoked": is_revoked}
    site.record(by, kind, person=id, before=before, after=after)


def _rename(site: Site, by: Actor, old: Person, name: str) -> None:
    names = free_name_columns(site, name, old.id)
    if names["name"] != old.name:
        site.db.update(PEOPLE, old.id, **names)
        site.record(
            by,
            kinds.PERSON_RENAMED,
            person=old.id,
            before={"name": old.name},
            after={"name": names["name"]},
            retrain=old.photos > 0,
        )


def _set_external_id(site: Site, by: Actor, old: Person, text: str | None) -> None:
    columns = free_external_id_columns(site, text, old.id)
    before, after = {"external_id": old.external_id}, {"external_id": columns["external_id"]}
    if after != before:
        site.db.update(PEOPLE, old.id, **columns)
        site.record(by, kinds.PERSON_EXTERNAL_ID_CHANGED, person=old.id, before=before, after=after)


def _set_email(site: Site, by: Actor, old: Person, text: str | None) -> None:
    before, after = {"email": old.email}, {"email": clean_email(text)}
    if after != before:
        site.db.update(PEOPLE, old.id, **after)
        site.record(by, kinds.PERSON_EMAIL_CHANGED, person=old.id, before=before, after=after)


def _set_dates(site: Site, by: Actor, old: Person, wanted: PersonChange) -> None:
    before = {"starts": old.starts, "ends": old.ends}
    after = checked_period(
        site,
        old.starts if wanted.starts is UNSET else wanted.starts,
        old.ends if wanted.ends is UNSET else wanted.ends,
    )
    if after != before:
        site.db.update(PEOPLE, old.id, **after, **_wider_than_given(site, old.id, after))
        site.record(by, kinds.PERSON_DATES_CHANGED, person=old.id, before=before, after=after)


def _wider_than_given(site: Site, id: str, period: dict[str, str | None]) -> dict[str, str | None]:
    """Return the given dates that these widen, so that narrowing them later holds against lists."""
    row, columns = site.row(PEOPLE, id), {}
    for field, date in period.items():
        if is_wider(site.zone, date, row[f"given_{field}"], is_end=field == "ends"):
            columns[f"given_{field}"] = date
    return columns


def _set_groups(site: Site, by: Actor, old: Person, groups: Collection[int]) -> None:
    site.db.execute(delete(MEMBERSHIPS).where(MEMBERSHIPS.c.person == old.id))
    site.record(
        by,
        kinds.PERSON_GROUPS_CHANGED,
        person=old.id,
        before={"groups": old.groups},
        after=_join(site, old.id, groups),
        retrain=old.photos > 0,
    )


def _join(site: Site, id: str, groups: Collection[int]) -> dict[str, Any]:
    """Put someone in these groups, and return what a change stores of them."""
    rows = [site.row(GROUPS, group) for group in sorted(set(groups))]
    if any(row["owner"] not in (None, id) for row in rows):
        raise Refused("Those are another person's own hours.", "groups")
    if rows:
        site.db.execute(insert(MEMBERSHIPS), [{"person": id, "grp": row["id"]} for row in rows])
    names = [row["name"] or "their own hours" for row in rows]
    return {"groups": [row["id"] for row in rows], "group_names": names}


def invite(site: Site, by: Actor, id: str) -> str:
    """Return the secret of a new link with which they enrol themselves."""
    with site.db.write():
        site.row(PEOPLE, id)
        site.record(by, kinds.PERSON_INVITED, person=id)
        return make_link(site, "enrol", person=id, by=by)
