"""The People page's selection: a page that confirms what is to be done, and then doing it."""

import io

from facevote.batch.spreadsheet import write_csv
from facevote.summary import plural
from facevote_console.access import groups, many_people
from facevote_console.errors import Refused
from facevote_console.limits import MAX_PRINTED_LINKS
from facevote_console.people import people
from facevote_console.privacy import erasing
from facevote_console.site.since import newest_change
from facevote_console.web.rendering import Page, done, is_only_this_computer, show
from facevote_console.web.request import ConsoleRequest
from facevote_console.web.routes import action, page
from facevote_models.schema import MAX_PEOPLE

VERBS = ("join", "end", "invite", "revoke", "erase")


@page("/people/selection", "manager")
def confirm(request: ConsoleRequest) -> Page:
    """Show who is selected. The form carries their ids, so nobody added later is touched."""
    site, verb, ids = request.site, request.text("do"), request.texts("id")
    if verb not in VERBS:
        raise Refused("Select people on the People page, and choose what to do.")
    if request.text("all"):
        wanted = request.text("q"), request.text("only"), request.number("group")
        found, _ = people.search(site, *wanted, MAX_PEOPLE)
        unticked = set(request.texts("but"))
        selected = [person for person in found if person.id not in unticked]
    else:
        selected = people.with_ids(site, ids)
    shared = [group for group in groups.every(site) if not group.owner]
    since = newest_change(site)
    return show(request, "selection", verb=verb, selected=selected, groups=shared, since=since)


@action("/people/selection/join", "manager")
def join(request: ConsoleRequest) -> Page:
    group, overlap = request.number("group"), request.text("overlap")
    if not group:
        raise Refused("Choose a group.", "group")
    count = many_people.join(request.site, request.actor, _ids(request), group, overlap)
    return done(request, "/people", f"The groups of {_people(count)} were saved.")


@action("/people/selection/end", "manager")
def set_end(request: ConsoleRequest) -> Page:
    ids, ends = _ids(request), request.day_and_time("ends")
    since = request.text("_since") if request.text("extend") else None
    count = many_people.set_end(request.site, request.actor, ids, ends, since)
    message = f"Set the end of {_people(count)}."
    if count < len(ids):
        message += f" Left as they were, since their access ends no later: {len(ids) - count:,}."
    return done(request, "/people", message)


@action("/people/selection/revoke", "manager")
def revoke(request: ConsoleRequest) -> Page:
    count = many_people.revoke(request.site, request.actor, _ids(request))
    message = f"Revoked {_people(count)}. Now names any door that has yet to hear of it."
    return done(request, "/people", message)


@action("/people/selection/erase", "manager")
def erase(request: ConsoleRequest) -> Page:
    ids = _ids(request)
    if request.text("count").strip().replace(",", "") != str(len(ids)):
        raise Refused(f"This would erase {_people(len(ids))}. Type that number.", "count")
    number = erasing.erase_many(request.site, request.actor, ids)
    return done(request, f"/receipts/{number}", "Erased.")


@action("/people/selection/invite", "manager")
def invite(request: ConsoleRequest) -> Page:
    ids = _ids(request)
    names = [person.name for person in many_people.chosen(request.site, ids)]
    links = [
        (each.name, each.email or "", f"{request.origin}/enrol/{each.secret}")
        for each in many_people.invite(request.site, request.actor, ids)
    ]
    file = io.BytesIO()
    write_csv(file, [("name", "email", "link"), *links])
    return done(
        request,
        "/people/invitations",
        links=links,
        file=file.getvalue(),
        left_out=sorted(set(names) - {name for name, _, _ in links}),
    )


@page("/people/invitations", "manager")
def invitations(request: ConsoleRequest) -> Page:
    is_local = is_only_this_computer(request.origin)
    return show(request, "invitations", is_local=is_local, most_printed=MAX_PRINTED_LINKS)


def _ids(request: ConsoleRequest) -> list[str]:
    """They come in one field, since a form may have only so many."""
    return list(dict.fromkeys(request.text("ids").split()))


def _people(count: int) -> str:
    return plural(count, "person", "people")
