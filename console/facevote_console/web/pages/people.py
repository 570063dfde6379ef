"""People: the list, adding someone, and each person's own page."""

from functools import partial

from litestar import Response
from litestar.params import FromPath
from litestar.response import Stream

from facevote.summary import plural
from facevote_access.keys import pin_length
from facevote_console.access import groups
from facevote_console.doors import doors
from facevote_console.errors import Refused
from facevote_console.history import history
from facevote_console.notifications import attention
from facevote_console.people import keys, people, photos
from facevote_console.people.people import PersonChange
from facevote_console.people.photos import Outcome
from facevote_console.privacy import erasing
from facevote_console.training import training
from facevote_console.web.rendering import Page, done, show
from facevote_console.web.request import ConsoleRequest
from facevote_console.web.routes import action, download, jpeg, page

PER_PAGE = 50


@page("/people", "viewer")
def everyone(request: ConsoleRequest) -> Page:
    site, offset = request.site, request.number("offset")
    wanted = request.text("q"), request.text("only"), request.number("group")
    found, total = people.search(site, *wanted, PER_PAGE, offset)
    return show(
        request,
        "people",
        people=found,
        pictures={person.id: photos.first(site, person.id) for person in found},
        total=total,
        offset=offset,
        per_page=PER_PAGE,
        groups={group.id: group for group in groups.every(site)},
    )


@page("/people/new", "manager")
def new_person(request: ConsoleRequest) -> Page:
    shared = [group for group in groups.every(request.site) if not group.owner]
    return show(request, "person_new", groups=shared)


@action("/people", "manager", takes_files=True)
def add_person(request: ConsoleRequest) -> Page:
    site, by, uploads = request.site, request.actor, request.uploads()
    is_invited, has_agreed = request.text("how") == "link", bool(request.text("consent"))
    if request.text("how") == "none":
        uploads, has_agreed = [], False
    elif not (is_invited or has_agreed):
        raise Refused("Confirm that they have agreed, or send them a link instead.", "consent")
    request.console.jobs.expects_photos = bool(uploads)
    period = request.day_and_time("starts"), request.day_and_time("ends")
    consent = people.confirmed_by(by) if has_agreed and not is_invited else None
    id = people.add(site, by, request.text("name"), consent, request.numbers("groups"), *period)
    if is_invited:
        return _invited(request, id)
    if not consent:
        return done(request, f"/people/{id}", "Added. Now give them a PIN or a card.")
    try:
        return _added(request, id, photos.add(site, by, id, uploads) if uploads else [])
    except Refused as error:  # the person is there, so sending the form again would not help
        return done(request, f"/people/{id}", f"Added, but without photos. {error}", is_bad=True)


def _added(request: ConsoleRequest, id: str, outcomes: list[Outcome]) -> Page:
    kept = sum(bool(each.id) for each in outcomes)
    message = (
        f"Kept {kept} of {plural(len(outcomes), 'file')}." if outcomes else "Added. Now add photos."
    )
    return done(
        request, f"/people/{id}", message, outcomes=outcomes, is_bad=bool(outcomes and not kept)
    )


def _invited(request: ConsoleRequest, id: str) -> Page:
    link = f"{request.origin}/enrol/{people.invite(request.site, request.actor, id)}"
    return done(request, f"/people/{id}", invitation=link)


@page("/people/{id:str}", "viewer")
def person(request: ConsoleRequest, id: FromPath[str]) -> Page:
    site = request.site
    who, every = people.get(site, id), groups.every(site)
    own_doors = {door for group in every if group.id in who.groups for door in group.doors}
    return show(
        request,
        "person",
        person=who,
        row=site.row("people", id),
        photos=photos.of(site, id),
        keys=keys.of(site, id),
        shown=keys.shown_cards(site),
        pin_length=pin_length(site.db.value("SELECT count(*) FROM people")),
        groups=[group for group in every if group.owner in (None, id)],
        doors=[door for door in doors.every(site) if door.id in own_doors],
        visits=history.events(site, history.Filter("visit", person=id), 5),
        findings=list(attention.findings(site, id)),
        training=training.state(site),
    )


@action("/people/{id:str}", "manager")
def change_person(request: ConsoleRequest, id: FromPath[str]) -> Page:
    period = {name: request.day_and_time(name) for name in ("starts", "ends")}
    wanted = PersonChange(request.text("name"), groups=request.numbers("groups"), **period)  # type: ignore[arg-type]
    people.change(request.site, request.actor, id, wanted)
    return done(request, f"/people/{id}", "Saved.")


@action("/people/{id:str}/revoke", "manager")
def revoke(request: ConsoleRequest, id: FromPath[str]) -> Page:
    is_revoked = not request.text("undo")
    people.change(request.site, request.actor, id, PersonChange(revoked=is_revoked))
    return done(request, f"/people/{id}", "Revoked." if is_revoked else "Their access is back.")


@action("/people/{id:str}/photos", "manager", takes_files=True)
def add_photos(request: ConsoleRequest, id: FromPath[str]) -> Page:
    site, by = request.site, request.actor
    request.console.jobs.expects_photos = True
    if request.text("consent"):
        people.record_consent(site, by, id, people.confirmed_by(by))
    return _added(request, id, photos.add(site, by, id, request.uploads()))


@action("/people/{id:str}/invite", "manager")
def invite(request: ConsoleRequest, id: FromPath[str]) -> Page:
    return _invited(request, id)


@action("/people/{id:str}/pending", "manager")
def decide_pending(request: ConsoleRequest, id: FromPath[str]) -> Page:
    approve = request.text("answer") == "approve"
    photos.decide_pending(request.site, request.actor, id, request.texts("photos"), approve)
    return done(request, f"/people/{id}", "Approved." if approve else "Declined, and deleted.")


@action("/people/{id:str}/export", "manager")
def export(request: ConsoleRequest, id: FromPath[str]) -> Stream:
    write = partial(erasing.export, request.site, request.actor, id)
    return download(request.site, "person.zip", "application/zip", write)


@action("/people/{id:str}/erase", "manager")
def erase(request: ConsoleRequest, id: FromPath[str]) -> Page:
    count = erasing.erase(request.site, request.actor, id)
    left = (
        f" {plural(count, 'backup')} made since they were added may still hold them: delete those."
        * bool(count)
    )
    return done(
        request, "/people", f"Erased. Each door erases them as soon as it is connected.{left}"
    )


@page("/photos/{id:str}", "viewer")
def photo(request: ConsoleRequest, id: FromPath[str]) -> Response[bytes]:
    return jpeg(photos.thumbnail(request.site, id))


@action("/photos/{id:str}/delete", "manager")
def delete_photo(request: ConsoleRequest, id: FromPath[str]) -> Page:
    person = photos.remove(request.site, request.actor, id)
    return done(request, f"/people/{person}" if person else "/review", "The photo is deleted.")
