"""Importing a folder, a CSV, or a door's rules and log."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from litestar import Response

from facevote.summary import first_of, plural
from facevote_console.access import groups
from facevote_console.doors import doors
from facevote_console.errors import Refused
from facevote_console.importers import importing
from facevote_console.importers.rules import bring_rules, read_rules
from facevote_console.people import review
from facevote_console.web.rendering import Page, done, show
from facevote_console.web.request import ConsoleRequest
from facevote_console.web.routes import action, page
from facevote_device.audit.log import AuditLog
from facevote_models.errors import FacevoteError


@page("/import", "manager")
def import_page(request: ConsoleRequest) -> Page:
    site = request.site
    shared = [group for group in groups.every(site) if not group.owner]
    return show(request, "import", groups=shared, doors=doors.every(site))


@action("/import/folder", "manager", takes_files=True)
def one_folder(request: ConsoleRequest) -> Page:
    """The page's script sends one person at a time."""
    site, by, uploads = request.site, request.actor, request.uploads()
    if not request.text("consent"):
        raise Refused("Confirm that they have all agreed.", "consent")
    if request.text("kept_out"):
        outcomes = review.keep_photos_out(site, by, uploads)
    else:
        _, outcomes = importing.folder(
            site, by, request.text("name"), uploads, request.numbers("groups")
        )
    left_out = [f"{each.name}: {each.reason}" for each in outcomes if not each.id]
    return Response({"kept": len(outcomes) - len(left_out), "left_out": left_out})


@contextmanager
def _saved(request: ConsoleRequest, field: str) -> Iterator[Path]:
    """An error speaks of it by the name that its sender knows."""
    if not (uploads := request.uploads(field)):
        raise Refused("Choose a file.", field)
    with request.site.folder.scratch() as scratch:
        uploads[0].save(path := scratch / "upload")
        try:
            yield path
        except FacevoteError as error:
            raise Refused(str(error).replace(str(path), uploads[0].name), field) from None


@action("/import/table", "manager", takes_files=True)
def table(request: ConsoleRequest) -> Page:
    with _saved(request, "file") as path:
        added, known, unread = importing.table(request.site, request.actor, path)
    message = f"Added {plural(added, 'person', 'people')}."
    message += f" Already here, and left as they are: {first_of(known, 10)}." * bool(known)
    message += f" Columns that were not read: {first_of(unread, 10)}." * bool(unread)
    return done(request, "/people", message)


@action("/import/door", "owner", takes_files=True)
def door(request: ConsoleRequest) -> Page:
    site, by, name = request.site, request.actor, request.text("name")
    if not (request.uploads("rules") or request.uploads("log")):
        raise Refused("Choose its door.toml, its audit log, or both.", "rules")
    message = ""
    if request.uploads("rules"):
        with _saved(request, "rules") as path, site.db.write():
            settings = read_rules(site, path, members := importing.imported(site))
            bring_rules(
                site, by, id := importing.door_named(site, by, name), settings, members, set()
            )
        message += "Its rules are now groups: check them under Access. "
    if request.uploads("log"):
        with _saved(request, "log") as path:
            AuditLog(path).close()
            count = importing.log(site, by, id := importing.door_named(site, by, name), path)
        message += f"{plural(count, 'event')} joined the history. "
        message += f"It is kept for {site.preferences.days} days."
    return done(request, f"/doors/{id}", message)
