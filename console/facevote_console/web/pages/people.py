"""People: the list, adding someone, and each person's own page."""

from urllib.parse import urlencode

from litestar import Response
from litestar.params import FromPath

from facevote.summary import plural
from facevote_access.keys import pin_length
from facevote_console.access import editing, groups, overlaps, standing
from facevote_console.doors import doors
from facevote_console.errors import Refused
from facevote_console.history import history
from facevote_console.learning import enrolling, key_losses, waiting
from facevote_console.learning import overview as learning
from facevote_console.notifications import attention
from facevote_console.people import changing, consent_text, keys, pending_photos, people, photos
from facevote_console.people.changing import PersonChange
from facevote_console.people.photos import Outcome
from facevote_console.privacy import overview
from facevote_console.privacy.leavers import listing as leavers
from facevote_console.site.since import newest_change
from facevote_console.training import training
from facevote_console.web.paging import paging
from facevote_console.web.rendering import Page, done, is_only_this_computer, show
from facevote_console.web.request import ConsoleRequest
from facevote_console.web.routes import action, jpeg, page

PER_PAGE = 50


@page("/people", "viewer")
def everyone(request: ConsoleRequest) -> Page:
    site, offset = request.site, request.number("offset")
    wanted = request.text("q"), request.text("only"), request.number("group")
    found, total = people.search(site, *wanted, PER_PAGE, offset)
    pages = paging(request, total, PER_PAGE)
    if pages["offset"] != offset:
        found, _ = people.search(site, *wanted, PER_PAGE, pages["offset"])
    every_group = groups.every(site)
    return show(
        request,
        "people",
        200,
        people=found,
        ticked=set(request.texts("id")),  # on the pages that came before
        unticked=set(request.texts("but")),
        pictures={person.id: photos.first(site, person.id) for person in found},
        groups={group.id: group for group in every_group},
        refused=standing.refused_by_doors(site, found, every_group),
        **pages,
    )


@page("/people/new", "manager")
def new_person(request: ConsoleRequest) -> Page:
    shared = [group for group in groups.every(request.site) if not group.owner]
    return show(request, "person_new", groups=shared, words=consent_text.current(request.site))


def _period(request: ConsoleRequest) -> dict[str, str | None]:
    return {name: request.day_and_time(name) for name in ("starts", "ends")}


@action("/people", "manager", takes_files=True)
def add_person(request: ConsoleRequest) -> Page:
    site, by, how = request.site, request.actor, request.text("how")
    uploads, consent = [], None
    if how not in ("link", "none"):
        if not request.text("consent"):
            raise Refused("Confirm that they have agreed, or send them a link instead.", "consent")
        consent_text.as_shown(site, request.text("words"))
        uploads, consent = request.uploads(), people.confirmed_by(by)
    if uploads:
        request.console.jobs.expect_photos()
    name, chosen, overlap = request.text("name"), request.numbers("groups"), request.text("overlap")
    id = editing.add_person(site, by, name, consent, chosen, _period(request), overlap)
    if how == "link":
        return _invited(request, id)
    if how == "none":
        return done(request, f"/people/{id}", "Added. Now give them a PIN or a card.")
    if not uploads:
        return _added(request, id, [])
    try:
        return _added(request, id, photos.add(site, by, id, uploads))
    except Refused as error:  # the person is there, so sending the form again would not help
        return done(request, f"/people/{id}", f"Added, but without photos. {error}", is_bad=True)


def _added(request: ConsoleRequest, id: str, outcomes: list[Outcome]) -> Page:
    if not outcomes:
        return done(request, f"/people/{id}", "Added. Now add photos.")
    kept = len([each for each in outcomes if each.id])
    message = f"Kept {kept} of {plural(len(outcomes), 'file')}."
    return done(request, f"/people/{id}", message, outcomes=outcomes, is_bad=not kept)


def _invited(request: ConsoleRequest, id: str) -> Page:
    link = f"{request.origin}/enrol/{changing.invite(request.site, request.actor, id)}"
    return done(request, f"/people/{id}", invitation=link, is_local=is_only_this_computer(link))


@page("/people/{id:str}", "viewer")
def person(request: ConsoleRequest, id: FromPath[str]) -> Page:
    site = request.site
    who = people.get(site, id)
    choices = [group for group in groups.every(site) if group.owner in (None, id)]
    theirs = [group for group in choices if group.id in who.groups]
    return show(
        request,
        "person",
        person=who,
        since=newest_change(site),
        opened=editing.person_as_shown(site, who),
        row=people.stored(site, id),
        photos=photos.of(site, id),
        pending=pending_photos.of(site, id),
        keys=keys.of(site, id),
        key_losses=key_losses.of(site, id),
        enrolment=enrolling.of(site, id),
        shown=keys.shown_cards(site),
        pin_length=pin_length(people.count(site)),
        groups=choices,
        overlaps=overlaps.among(site, theirs),
        standing=standing.of(site, who, theirs),
        visits=history.events(site, history.Filter("visit", person=id), 5),
        findings=list(attention.findings(site, id)),
        training=training.state(site),
        privacy=overview.of(site, who),
        recognition=learning.recognition(site, id),
        sightings=waiting.of(site, id),
        preferences=site.preferences,
        leaver=leavers.of(site, id),
        leaver_pause=leavers.pause(site),
    )


@action("/people/{id:str}", "manager")
def change_person(request: ConsoleRequest, id: FromPath[str]) -> Page:
    opened = request.opened()
    texts = {name: request.text(name) for name in ("name", "external_id", "email")}
    typed = {**texts, "groups": request.numbers("groups"), **_period(request)}
    editing.edit_person(request.site, request.actor, id, opened, typed, request.text("overlap"))
    if request.text("then") == "own-hours":
        query = urlencode({"owner": id, "like": opened["groups"]}, doseq=True)
        return done(request, f"/access/new?{query}")
    return done(request, f"/people/{id}", "Saved.")


@action("/people/{id:str}/revoke", "manager")
def revoke(request: ConsoleRequest, id: FromPath[str]) -> Page:
    if request.text("undo"):
        changing.let_back_in(request.site, request.actor, id, request.text("_since"))
        return done(request, f"/people/{id}", "Their access is back.")
    changing.change(request.site, request.actor, id, PersonChange(revoked=True))
    return done(request, f"/people/{id}", "Revoked.")


@action("/people/{id:str}/photos", "manager", takes_files=True)
def add_photos(request: ConsoleRequest, id: FromPath[str]) -> Page:
    site, by = request.site, request.actor
    request.console.jobs.expect_photos()
    if request.text("consent"):
        consent_text.as_shown(site, request.text("words"))
        people.record_consent(site, by, id, people.confirmed_by(by))
    return _added(request, id, photos.add(site, by, id, request.uploads()))


@action("/people/{id:str}/invite", "manager")
def invite(request: ConsoleRequest, id: FromPath[str]) -> Page:
    return _invited(request, id)


@action("/people/{id:str}/pending", "manager")
def decide_pending(request: ConsoleRequest, id: FromPath[str]) -> Page:
    site, shown = request.site, request.texts("photos")
    if pending_photos.are_anothers(site, id, shown):
        raise Refused("That picture waits for someone else.")
    if shown and request.text("answer") != "approve":
        declined = pending_photos.decline(site, request.actor, *shown)
        said = f"Declined and deleted {plural(declined.deleted, 'picture')}."
        if declined.approved:
            were, stay = ("was", "stays") if declined.approved == 1 else ("were", "stay")
            said += f" {declined.approved} {were} approved meanwhile, and {stay} in their photos."
        if declined.has_ended_consent:
            said += " The link's consent went with that, and so did any enrolment at a door."
        return done(request, f"/people/{id}", said)
    if len(shown) != 1:
        raise Refused("Each picture needs an answer of its own. Open their page again.")
    pending_photos.approve(site, request.actor, shown[0], request.texts("warnings"))
    return done(request, f"/people/{id}", "Approved.")


@page("/photos/{id:str}", "viewer")
def photo(request: ConsoleRequest, id: FromPath[str]) -> Response[bytes]:
    return jpeg(photos.thumbnail(request.site, id))


@action("/photos/{id:str}/delete", "manager")
def delete_photo(request: ConsoleRequest, id: FromPath[str]) -> Page:
    deleted = photos.remove(request.site, request.actor, id)
    message = "The photo is deleted."
    if not deleted["is_pending"]:
        message += " Doors are told to refuse their face until they have a model without it."
        if any("face-withheld" in door.unenforced for door in doors.every(request.site)):
            message += " A door that has not been upgraded refuses their PIN and cards too."
        else:
            message += " Any PIN or card of theirs still works where no face is needed."
    return done(request, f"/people/{deleted['person']}", message)
