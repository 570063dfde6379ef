"""Groups, which say who may use which doors and when, and the holidays that they may rest on."""

import json
from datetime import date

from msgspec import Struct

from facevote_console.db.database import Row
from facevote_console.errors import Conflict, Refused
from facevote_console.limits import MAX_GROUPS, MAX_HOLIDAYS
from facevote_console.people.people import USUAL_GROUP
from facevote_console.site.checks import (
    check_count,
    checked_hours,
    checked_period,
    clean_name,
    free_name,
)
from facevote_console.site.core import Actor, Site


class Rule(Struct, forbid_unknown_fields=True, kw_only=True):
    name: str
    doors: list[str]
    hours: list[str]  # as in door.toml, such as "Mon-Fri 08:00-18:00" or "always"
    starts: str | None = None
    ends: str | None = None
    rests_on_holidays: bool = False


class Group(Rule, kw_only=True):
    id: int
    owner: str | None  # the person whose own hours these are
    members: int


SELECT = """
    SELECT groups.*, people.name AS whose,
    (SELECT json_group_array(door) FROM admissions WHERE grp = groups.id) AS doors,
    (SELECT count(*) FROM memberships WHERE grp = groups.id) AS members
    FROM groups LEFT JOIN people ON people.id = owner
"""


def _group(row: Row) -> Group:
    return Group(
        name=row["name"] or f"Own hours of {row['whose']}",
        doors=json.loads(row["doors"]),
        hours=json.loads(row["hours"]),
        rests_on_holidays=bool(row["rests_on_holidays"]),
        **{key: row[key] for key in ("id", "owner", "members", "starts", "ends")},
    )


def get(site: Site, id: int) -> Group:
    with site.db.read():
        site.row("groups", id)
        return _group(site.db.all(f"{SELECT} WHERE groups.id = ?", id)[0])


def every(site: Site) -> list[Group]:
    order = f"groups.id != {USUAL_GROUP}, owner NOT NULL, groups.key, people.key"
    return [*map(_group, site.db.all(f"{SELECT} ORDER BY {order}"))]


def add(site: Site, by: Actor, rule: Rule, owner: str | None = None) -> int:
    """With an `owner`, it is that person's own hours, and has no name."""
    with site.db.write():
        check_count(site, "groups", MAX_GROUPS, "groups")
        id = site.db.insert("groups", hours="[]", owner=owner and site.row("people", owner)["id"])
        if owner:
            site.db.insert("memberships", person=owner, grp=id)
        _store(site, by, id, rule, "added")
    return id


def change(site: Site, by: Actor, id: int, rule: Rule) -> None:
    with site.db.write():
        _store(site, by, id, rule, "changed")


def _store(site: Site, by: Actor, id: int, rule: Rule, verb: str) -> None:
    old = get(site, id)
    hours = checked_hours(rule.hours)
    site.db.update(
        "groups",
        id,
        hours=json.dumps(rule.hours),
        rests_on_holidays=rule.rests_on_holidays,
        **({} if old.owner else free_name(site, "groups", rule.name, id)),
        **checked_period(site, rule.starts, rule.ends),
    )
    doors = [site.row("doors", door) for door in dict.fromkeys(rule.doors)]
    site.db.run("DELETE FROM admissions WHERE grp = ?", id)
    for door in doors:
        if door["state"] == "unpaired":
            raise Conflict(f"{door['name']} is unpaired.", "doors")
        site.db.insert("admissions", door=door["id"], grp=id)
    detail = f"{', '.join(door['name'] for door in doors) or 'no door'}; {hours}"
    detail += "".join(f"; {x} {y}" for x, y in (("from", rule.starts), ("to", rule.ends)) if y)
    detail += "; not on holidays" * rule.rests_on_holidays
    _record(site, by, get(site, id), verb, detail, set(rule.doors) != set(old.doors))


def remove(site: Site, by: Actor, id: int) -> None:
    with site.db.write():
        if (group := get(site, id)).id == USUAL_GROUP:
            raise Conflict("New people join this group, so it stays. You can take its doors away.")
        site.db.run("DELETE FROM groups WHERE id = ?", id)
        _record(site, by, group, "deleted", "", True)


def _record(site: Site, by: Actor, group: Group, verb: str, detail: str, has_moved: bool) -> None:
    what = f"{verb} the own hours of {{}}" if group.owner else f"{verb} a group"
    detail = ": ".join(filter(None, ["" if group.owner else group.name, detail]))
    matters = group.members > 0 and verb != "added"
    retrain = has_moved and group.members > 0
    site.record_sentence(by, what, group.owner, detail=detail, retrain=retrain, shuts_out=matters)


def holidays(site: Site) -> list[tuple[date, str]]:
    return [(date.fromisoformat(day), name) for day, name in site.db.all("SELECT * FROM holidays")]


def add_holidays(site: Site, by: Actor, name: str, first: date, last: date) -> None:
    if not 0 <= (days := (last - first).days) <= 366:
        raise Refused("The last day must follow the first, within a year.", "last")
    name = clean_name(name or "Holiday")
    with site.db.write():
        for day in range(first.toordinal(), last.toordinal() + 1):
            check_count(site, "holidays", MAX_HOLIDAYS, "holidays")
            site.db.run("REPLACE INTO holidays VALUES (?, ?)", str(date.fromordinal(day)), name)
        site.record_sentence(
            by, "added a holiday", detail=f"{name}, {first}" + f" to {last}" * bool(days)
        )


def remove_holiday(site: Site, by: Actor, day: date) -> None:
    with site.db.write():
        if site.db.run("DELETE FROM holidays WHERE day = ?", str(day)).rowcount:
            site.record_sentence(by, "removed a holiday", detail=str(day))
