"""Importing a list and photos, step by step, or a door's rules and log."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from litestar import Response
from litestar.params import FromPath

from facevote.summary import plural
from facevote_console.access import groups
from facevote_console.doors import doors
from facevote_console.importers import drafts, finishing, receiving, steps, uploads
from facevote_console.importers.drafts import Draft
from facevote_console.importers.lists.meanings import Meaning
from facevote_console.importers.lists.status_words import word_key
from facevote_console.importers.placing import PhotoChoices
from facevote_console.people import people
from facevote_console.people.photos import Upload
from facevote_console.web.rendering import Page, done, show
from facevote_console.web.request import ConsoleRequest
from facevote_console.web.routes import action, page
from facevote_console.web.uploads import with_their_paths

Handler = Callable[[ConsoleRequest, str], Page]


def _while_it_waits(handler: Handler) -> Handler:
    """Send whoever comes to an import that has ended back to the start, and tell them why."""

    @wraps(handler)
    def answer(request: ConsoleRequest, id: str) -> Page:
        try:
            return handler(request, id)
        except drafts.Gone as gone:
            return done(request, "/import", str(gone), is_bad=not gone.was_applied)

    return answer


@page("/import", "manager")
def import_page(request: ConsoleRequest) -> Page:
    site = request.site
    waiting = drafts.theirs(site, request.actor)
    return show(request, "import", waiting=waiting, doors=doors.every(site), drafts=drafts)


@action("/import", "manager", takes_files=True)
def begin(request: ConsoleRequest) -> Page:
    return _go_on(request, receiving.begin(request.site, request.actor, *_files(request)))


@page("/import/{id:str}", "manager")
@_while_it_waits
def step(request: ConsoleRequest, id: FromPath[str]) -> Page:
    site = request.site
    stage = steps.stage(site, request.actor, id, request.text("step"))
    values: dict[str, Any] = {"stage": stage, "drafts": drafts, "meanings": Meaning}
    if stage.step in ("options", "photos", "preview"):
        values["groups"] = [group for group in groups.every(site) if not group.owner]
    if stage.step == "photos":
        values["names"] = people.some_names(site)
    return show(request, f"import_{stage.step}", **stage._asdict(), **values)


@action("/import/{id:str}/files", "manager", takes_files=True)
def more_files(request: ConsoleRequest, id: FromPath[str]) -> Page:
    receiving.add_files(request.site, request.actor, id, *_files(request))
    return _go_on(request, id)


@action("/import/{id:str}/columns", "manager")
@_while_it_waits
def columns(request: ConsoleRequest, id: FromPath[str]) -> Page:
    meanings = _starting_with(request, "column-")
    steps.confirm_columns(request.site, request.actor, id, request.text("list"), meanings)
    return _go_on(request, id)


@action("/import/{id:str}/answers", "manager")
@_while_it_waits
def answers(request: ConsoleRequest, id: FromPath[str]) -> Page:
    same = {person: said == "yes" for person, said in _starting_with(request, "same-").items()}
    order, format = request.text("date_order"), request.text("card_format")
    statuses = {word_key(x): said == "in" for x, said in _starting_with(request, "word-").items()}
    file, encoding = request.text("list"), request.text("encoding")
    steps.answer(request.site, request.actor, id, file, order, format, encoding, same, statuses)
    return _go_on(request, id)


@action("/import/{id:str}/options", "manager")
@_while_it_waits
def options(request: ConsoleRequest, id: FromPath[str]) -> Page:
    steps.set_options(
        request.site,
        request.actor,
        id,
        request.text("list"),
        groups=request.numbers("groups"),
        leavers=request.text("leavers") or "nobody",
        widens_dates=bool(request.text("widens_dates")),
    )
    return _go_on(request, id)


@action("/import/{id:str}/photos", "manager")
@_while_it_waits
def photos(request: ConsoleRequest, id: FromPath[str]) -> Page:
    typed = _starting_with(request, "who-")
    choices = PhotoChoices(
        who={label: text.strip() for label, text in typed.items() if text.strip()},
        new=frozenset(request.texts("new")),
        all_new=bool(request.text("all_new")),
        unwanted=frozenset(request.texts("unwanted")),
        groups=tuple(request.numbers("groups")),
    )
    steps.place_photos(request.site, request.actor, id, request.text("list"), choices)
    return _go_on(request, id)


@action("/import/{id:str}/apply", "manager")
@_while_it_waits
def apply(request: ConsoleRequest, id: FromPath[str]) -> Page:
    agreed = finishing.Agreed(
        request.text("previewed_list"),
        request.text("previewed_photos"),
        bool(request.text("ends_many")),
        bool(request.text("fewer_limits")),
        bool(request.text("consent")),
    )
    try:
        draft = finishing.apply(request.site, request.actor, id, agreed)
    except finishing.Stale as stale:
        return done(request, f"/import/{id}", str(stale), is_bad=True)
    return _go_on(request, id) if draft.left else _finished(request, draft)


@action("/import/{id:str}/add-photos", "manager")
@_while_it_waits
def add_photos(request: ConsoleRequest, id: FromPath[str]) -> Page:
    draft = finishing.add_some_photos(request.site, request.actor, id)
    if not draft.left:
        return _finished(request, draft)
    return Response({"left": draft.left}) if request.is_scripted else _go_on(request, id)


@action("/import/{id:str}/discard", "manager")
@_while_it_waits
def discard(request: ConsoleRequest, id: FromPath[str]) -> Page:
    draft = finishing.discard(request.site, request.actor, id)
    if draft.jobs is None:
        return done(request, "/import", "Nothing was imported, and the files were deleted.")
    return done(request, "/import", "The photos that were still waiting were deleted.")


def _go_on(request: ConsoleRequest, id: str) -> Page:
    return done(request, f"/import/{id}")


def _finished(request: ConsoleRequest, draft: Draft) -> Page:
    report = draft.report
    if not draft.jobs:
        return done(request, "/people", report.summary or "Nothing was imported.")
    photos = f"Kept {plural(report.kept, 'photo')}"
    if report.duplicates:
        photos += f", and had {report.duplicates} already"
    location = "/import" if report.left_out else "/people"
    return done(request, location, f"{report.summary} {photos}.".strip(), left_out=report.left_out)


def _files(request: ConsoleRequest) -> tuple[Upload | None, list[Upload], int]:
    photos = [*with_their_paths(request, "folder"), *request.uploads("photos")]
    return _file(request, "file"), photos, request.number("to_come")


def _starting_with(request: ConsoleRequest, prefix: str) -> dict[str, str]:
    """Return the texts of the fields whose names start so, by the rest of each name."""
    names = [name for name in request.fields if name.startswith(prefix)]
    return {name.removeprefix(prefix): request.text(name) for name in names}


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
