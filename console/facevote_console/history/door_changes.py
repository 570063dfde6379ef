"""Which changes bear on a door: those to the door itself, and those to who may use it."""

from typing import Any

from sqlalchemy import (
    ColumnElement,
    FromClause,
    Select,
    Text,
    and_,
    bindparam,
    exists,
    func,
    or_,
    select,
    union,
)

from facevote_console.changes import access, backup, people
from facevote_console.changes.settings import SETTINGS_CHANGED
from facevote_console.db.tables.access import ADMISSIONS, GROUPS, MEMBERSHIPS
from facevote_console.db.tables.site import CHANGES

DOOR = bindparam("door", type_=Text)
EARLIER = CHANGES.alias("earlier")
HOLIDAY_KINDS = access.HOLIDAY_ADDED.name, access.HOLIDAY_REMOVED.name
NOT_ABOUT_ACCESS = (
    people.PERSON_RENAMED.name,
    people.PERSON_EXTERNAL_ID_CHANGED.name,
    people.PERSON_EMAIL_CHANGED.name,
    people.PERSON_INVITED.name,
    people.PERSON_EXPORTED.name,
)


def _listed(fields: ColumnElement[Any], name: str) -> Select[Any]:
    """Select the items of the list `name`, in a change's `before` or `after`."""
    return select(func.json_each(fields, f"$.{name}").table_valued("value").c.value)


def _lists_door(changes: FromClause) -> ColumnElement[bool]:
    return or_(*(DOOR.in_(_listed(changes.c[side], "doors")) for side in ("before", "after")))


def _has_group(
    fields: ColumnElement[Any], groups: Select[Any], unless_in: ColumnElement[Any] | None = None
) -> ColumnElement[bool]:
    listed = func.json_each(fields, "$.groups").table_valued("value")
    found = exists().select_from(listed).where(listed.c.value.in_(groups))
    if unless_in is not None:
        found = found.where(listed.c.value.not_in(_listed(unless_in, "groups")))
    return found


def bears_on_door() -> ColumnElement[bool]:
    """Return a condition on CHANGES, with the parameter `door`.

    Groups and people count if they have ever had the door, so that their past is not lost.
    """
    groups = select(
        union(
            select(ADMISSIONS.c.grp).where(ADMISSIONS.c.door == DOOR),
            select(EARLIER.c.grp).where(EARLIER.c.grp.is_not(None), _lists_door(EARLIER)),
        ).cte("its_groups")
    )
    users = union(
        select(MEMBERSHIPS.c.person).where(MEMBERSHIPS.c.grp.in_(groups)),
        select(EARLIER.c.person).where(_has_group(EARLIER.c.before, groups)),
        select(EARLIER.c.person).where(EARLIER.c.grp.in_(groups)),
    )
    passes = select(EARLIER.c.subject).where(EARLIER.c.subject.is_not(None), _lists_door(EARLIER))
    before, after, kind = CHANGES.c.before, CHANGES.c.after, CHANGES.c.kind
    is_of_a_user = and_(
        CHANGES.c.door.is_(None),
        CHANGES.c.grp.is_(None),
        kind.not_in((*NOT_ABOUT_ACCESS, people.PERSON_GROUPS_CHANGED.name)),
        CHANGES.c.person.in_(users),
    )
    # Where a change lists the group's doors, that list says more than the group's id.
    is_of_a_group = and_(CHANGES.c.grp.in_(groups), func.json_type(after, "$.doors").is_(None))
    keeps_holidays = exists().where(GROUPS.c.id.in_(groups), GROUPS.c.rests_on_holidays)
    is_of_the_site = or_(
        kind == people.PERSON_ERASED.name,  # nothing is left to say which doors they had
        kind == backup.BACKUP_RESTORED.name,
        and_(kind.in_(HOLIDAY_KINDS), keeps_holidays),
        and_(kind == SETTINGS_CHANGED.name, func.json_type(after, "$.timezone").is_not(None)),
    )
    added = select(func.min(EARLIER.c.id)).where(EARLIER.c.door == DOOR).scalar_subquery()
    return or_(
        CHANGES.c.door == DOOR,
        _lists_door(CHANGES),
        CHANGES.c.subject.in_(passes),
        _has_group(after, groups, unless_in=before),
        _has_group(before, groups, unless_in=after),
        is_of_a_user,
        and_(is_of_a_group, CHANGES.c.door.is_(None)),
        and_(is_of_the_site, CHANGES.c.id > added),
    )
