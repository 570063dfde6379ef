"""Access: groups, their hours, holidays, and asking who can get in."""

from datetime import UTC, date, datetime

from litestar.params import FromPath

from facevote.summary import first_of
from facevote_access.hours import DAYS
from facevote_console.access import access_check, groups, weeks
from facevote_console.access.groups import Rule
from facevote_console.doors import doors
from facevote_console.errors import Refused
from facevote_console.people import people
from facevote_console.people.people import USUAL_GROUP, PersonChange
from facevote_console.web.rendering import Page, done, show
from facevote_console.web.request import ConsoleRequest
from facevote_console.web.routes import action, page

PER_PAGE = 30


@page("/access", "viewer")
def access(request: ConsoleRequest) -> Page:
    site, question, offset = request.site, {}, request.number("offset")
    if request.text("person"):
        try:
            who, at = (
                people.named(site, request.text("person")),
                request.moment("at") or datetime.now(UTC),
            )
            question = {"who": who, "at": at, "answers": access_check.ask(site, who["id"], at)}
        except Refused as error:
            question = {"problem": str(error)}
    every, today = groups.every(site), datetime.now(site.zone)
    return show(
        request,
        "access",
        200,
        groups=every[offset : offset + PER_PAGE],
        total=len(every),
        offset=offset,
        per_page=PER_PAGE,
        door_names=dict(map(tuple, site.db.all("SELECT id, name FROM doors"))),
        holidays=[each for each in groups.holidays(site) if each[0] >= today.date()],
        names=people.some_names(site),
        now=f"{today:%Y-%m-%dT%H:%M}",
        timezone=site.preferences.timezone,
        **question,
    )


@page("/access/new", "manager")
def new_group(request: ConsoleRequest) -> Page:
    owner = people.get(request.site, whose) if (whose := request.text("owner")) else None
    return _editor(request, Rule(name="", doors=[], hours=["Mon-Fri 08:00-18:00"]), owner=owner)


@page("/access/{id:int}", "viewer")
def group(request: ConsoleRequest, id: FromPath[int]) -> Page:
    found = groups.get(request.site, id)
    owner = people.get(request.site, found.owner) if found.owner else None
    members = people.search(request.site, group=id, limit=12)[0]
    return _editor(request, found, owner=owner, members=members, is_usual=id == USUAL_GROUP)


def _editor(request: ConsoleRequest, group: Rule, **more: object) -> Page:
    site = request.site
    usable = [door for door in doors.every(site) if door.state != "unpaired"]
    known = {"names": people.some_names(site), "timezone": site.preferences.timezone}
    return show(request, "group", 200, group=group, doors=usable, **known, **more)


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
    owner = request.text("owner") or None
    id = groups.add(request.site, request.actor, _rule(request), owner)
    return done(request, f"/access/{id}", "Saved." + " Now add its people, below." * (not owner))


@action("/access/{id:int}", "manager")
def change_group(request: ConsoleRequest, id: FromPath[int]) -> Page:
    groups.change(request.site, request.actor, id, _rule(request))
    return done(request, f"/access/{id}", "Saved.")


@action("/access/{id:int}/members", "manager")
def change_members(request: ConsoleRequest, id: FromPath[int]) -> Page:
    site, is_leaving = request.site, bool(request.text("leave"))
    with site.db.write():
        person = people.get(
            site, request.text("leave") or people.named(site, request.text("person"))["id"]
        )
        theirs = set(person.groups) - {id} if is_leaving else {*person.groups, id}
        people.change(site, request.actor, person.id, PersonChange(groups=list(theirs)))
    others = [groups.get(site, each).name for each in theirs - {id}]
    also = f" They also get the doors and hours of {first_of(others, 3)}." * bool(
        others and not is_leaving
    )
    return done(
        request, f"/access/{id}", f"{person.name} has {'left' if is_leaving else 'joined'}.{also}"
    )


@action("/access/{id:int}/delete", "manager")
def delete_group(request: ConsoleRequest, id: FromPath[int]) -> Page:
    groups.remove(request.site, request.actor, id)
    return done(request, "/access", "The group is deleted.")


def _day(request: ConsoleRequest, name: str) -> date:
    try:
        return date.fromisoformat(request.text(name))
    except ValueError:
        raise Refused("Choose a day.", name) from None


@action("/holidays", "manager")
def add_holiday(request: ConsoleRequest) -> Page:
    first = _day(request, "first")
    last = _day(request, "last") if request.text("last") else first
    groups.add_holidays(request.site, request.actor, request.text("name"), first, last)
    is_used = any(group.rests_on_holidays for group in groups.every(request.site))
    hint = " No group is closed on holidays yet: tick that in each one that is." * (not is_used)
    return done(request, "/access", f"The holiday is added.{hint}")


@action("/holidays/delete", "manager")
def delete_holiday(request: ConsoleRequest) -> Page:
    groups.remove_holiday(request.site, request.actor, _day(request, "day"))
    return done(request, "/access", "The holiday is removed.")
