"""Access: groups, their hours, holidays, and asking who can get in."""

from datetime import date
from typing import Any

from litestar.params import FromPath

from facevote.summary import first_of
from facevote_access.hours import DAYS
from facevote_console.access import access_check, editing, groups, holidays, passes, standing, weeks
from facevote_console.access.groups import Rule
from facevote_console.doors import doors
from facevote_console.errors import Refused
from facevote_console.people import people
from facevote_console.people.people import USUAL_GROUP
from facevote_console.site.since import newest_change
from facevote_console.web.paging import paging
from facevote_console.web.rendering import Page, done, show
from facevote_console.web.request import ConsoleRequest
from facevote_console.web.routes import action, page

PER_PAGE = 30
OFFICE_HOURS = "Mon-Fri 08:00-18:00"


@page("/access", "viewer")
def access(request: ConsoleRequest) -> Page:
    site = request.site
    every, now = groups.every(site), site.clock.now().astimezone(site.zone)
    pages, every_holiday = paging(request, len(every), PER_PAGE), holidays.every(site)
    return show(
        request,
        "access",
        200,
        groups=every[pages["offset"] :][:PER_PAGE],
        since=newest_change(site),
        door_names=groups.door_names(site),
        holidays=[each for each in every_holiday if each.last >= now.date()],
        past_holidays=[each for each in every_holiday if each.last < now.date()],
        names=people.some_names(site),
        now=f"{now:%Y-%m-%dT%H:%M}" if site.clock.is_known() else "",
        timezone=site.preferences.timezone,
        **pages,
        **_question(request),
    )


def _question(request: ConsoleRequest) -> dict[str, Any]:
    if not request.text("person"):
        return {}
    site = request.site
    try:
        who = people.named(site, request.text("person"))
        at = request.moment("at")
        return {"who": who, "at": at, "answers": access_check.ask(site, who["id"], at)}
    except Refused as error:
        return {"problem": str(error)}


@page("/access/new", "manager")
def new_group(request: ConsoleRequest) -> Page:
    site, rule = request.site, Rule(name="", doors=[], hours=[OFFICE_HOURS])
    if not request.text("owner"):
        return _editor(request, rule)
    owner = people.get(site, request.text("owner"))
    # `like` names the groups that they had before their own page was saved.
    like = request.numbers("like") or owner.groups
    their_doors = [door for group in groups.every(site) if group.id in like for door in group.doors]
    rule.doors = their_doors or passes.usual_doors(site)
    return _editor(request, rule, owner=owner, theirs=groups.of(site, owner.id))


@page("/access/{id:int}", "viewer")
def group(request: ConsoleRequest, id: FromPath[int]) -> Page:
    site = request.site
    found = groups.get(site, id)
    if found.owner:
        theirs = [each for each in groups.of(site, found.owner) if each.id != id]
        return _editor(request, found, owner=people.get(site, found.owner), theirs=theirs)
    members, _ = people.search(site, group=id, limit=12)
    refused = standing.refused_by_doors(site, members, groups.every(site))
    return _editor(request, found, members=members, refused=refused, is_usual=id == USUAL_GROUP)


def _editor(request: ConsoleRequest, group: Rule, **more: object) -> Page:
    site = request.site
    return show(
        request,
        "group",
        200,
        group=group,
        opened=editing.group_as_shown(site, group),
        has_night_shift=weeks.has_night_shift(group.hours),
        doors=[door for door in doors.every(site) if door.state != "unpaired"],
        names=people.some_names(site),
        timezone=site.preferences.timezone,
        **more,
    )


def _rule(request: ConsoleRequest) -> Rule:
    return Rule(
        name=request.text("name"),
        doors=request.texts("doors"),
        hours=weeks.read_week({day: request.text(day) for day in DAYS}),
        starts=request.day_and_time("starts"),
        ends=request.day_and_time("ends"),
        rests_on_holidays=bool(request.text("rests")),
    )


@action("/access", "manager")
def add_group(request: ConsoleRequest) -> Page:
    owner, overlap = request.text("owner") or None, request.text("overlap")
    id = editing.add_group(request.site, request.actor, _rule(request), owner, overlap)
    return done(
        request, f"/access/{id}", "Saved." if owner else "Saved. Now add its people, below."
    )


@action("/access/{id:int}", "manager")
def change_group(request: ConsoleRequest, id: FromPath[int]) -> Page:
    site, opened = request.site, request.opened()
    editing.edit_group(site, request.actor, id, opened, _rule(request), request.text("overlap"))
    return done(request, f"/access/{id}", "Saved.")


@action("/access/{id:int}/members", "manager")
def change_members(request: ConsoleRequest, id: FromPath[int]) -> Page:
    site, by = request.site, request.actor
    if request.text("leave"):
        person = editing.leave(site, by, id, request.text("leave"))
        return done(request, f"/access/{id}", f"{person.name} has left.")
    who = people.named(site, request.text("person"))
    person = editing.join(site, by, id, who["id"], request.text("overlap"))
    if id not in person.groups:
        message = f"{person.name} has not joined, since this is the wider group."
        return done(request, f"/access/{id}", message, is_bad=True)
    message = f"{person.name} has joined."
    if others := [each.name for each in groups.of(site, person.id) if each.id != id]:
        message += f" They also get the doors and hours of {first_of(others, 3)}."
    return done(request, f"/access/{id}", message)


@action("/access/{id:int}/delete", "manager")
def delete_group(request: ConsoleRequest, id: FromPath[int]) -> Page:
    if owner := groups.remove(request.site, request.actor, id).owner:
        return done(request, f"/people/{owner}", "Their own hours are deleted.")
    return done(request, "/access", "The group is deleted.")


def _days(request: ConsoleRequest) -> tuple[date, date]:
    """Return a holiday's first and last day. With no last, it is one day long."""

    def day(name: str) -> date:
        try:
            return date.fromisoformat(request.text(name))
        except ValueError:
            raise Refused("Choose a day.", name) from None

    return day("first"), day("last" if request.text("last") else "first")


@action("/holidays", "manager")
def add_holiday(request: ConsoleRequest) -> Page:
    holidays.add(request.site, request.actor, request.text("name"), *_days(request))
    message = "The holiday is added."
    if not any(group.rests_on_holidays for group in groups.every(request.site)):
        message += " No group is closed on holidays yet: tick that in each one that is."
    return done(request, "/access", message)


@action("/holidays/delete", "manager")
def delete_holiday(request: ConsoleRequest) -> Page:
    name, since = request.text("name") or None, request.text("_since")
    holidays.remove(request.site, request.actor, *_days(request), name, since)
    return done(request, "/access", "The holiday is removed.")
