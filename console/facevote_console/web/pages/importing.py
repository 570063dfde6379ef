"""Importing a folder, a CSV, or a door's rules and log."""

from litestar import Response

from facevote.summary import first_of, plural
from facevote_console.access import groups
from facevote_console.doors import doors
from facevote_console.errors import Refused
from facevote_console.importers import folders, uploads
from facevote_console.people import kept_out
from facevote_console.people.photos import Upload
from facevote_console.web.rendering import Page, done, show
from facevote_console.web.request import ConsoleRequest
from facevote_console.web.routes import action, page

NAMED = 10  # people or columns in one message


@page("/import", "manager")
def import_page(request: ConsoleRequest) -> Page:
    site = request.site
    shared = [group for group in groups.every(site) if not group.owner]
    return show(request, "import", groups=shared, doors=doors.every(site))


@action("/import/folder", "manager", takes_files=True)
def one_folder(request: ConsoleRequest) -> Page:
    """Import one person's folder. The page's script sends them one at a time."""
    site, by, files = request.site, request.actor, request.uploads()
    if not request.text("consent"):
        raise Refused("Confirm that they have all agreed.", "consent")
    if request.text("kept_out"):
        outcomes = kept_out.keep_photos_out(site, by, files)
    else:
        name, chosen = request.text("name"), request.numbers("groups")
        outcomes = folders.import_folder(site, by, name, files, chosen)
    left_out = [f"{each.name}: {each.reason}" for each in outcomes if not each.id]
    return Response({"kept": len(outcomes) - len(left_out), "left_out": left_out})


@action("/import/table", "manager", takes_files=True)
def table(request: ConsoleRequest) -> Page:
    listed = uploads.import_list(request.site, request.actor, _file(request, "file"))
    message = f"Added {plural(listed.added, 'person', 'people')}."
    if listed.known:
        message += f" Already here, and left as they are: {first_of(listed.known, NAMED)}."
    if listed.unread:
        message += f" Columns that were not read: {first_of(listed.unread, NAMED)}."
    return done(request, "/people", message)


@action("/import/door", "owner", takes_files=True)
def door(request: ConsoleRequest) -> Page:
    site, config, log = request.site, _file(request, "rules"), _file(request, "log")
    imported = uploads.import_door(site, request.actor, request.text("name"), config, log)
    sentences = []
    if config:
        sentences.append("Its rules are now groups: check them under Access.")
    if imported.events is not None:
        sentences.append(f"{plural(imported.events, 'event')} joined the history.")
        sentences.append(f"It is kept for {site.preferences.days} days.")
    return done(request, f"/doors/{imported.id}", " ".join(sentences))


def _file(request: ConsoleRequest, field: str) -> Upload | None:
    return next(iter(request.uploads(field)), None)
