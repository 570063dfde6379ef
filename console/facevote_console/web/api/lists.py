"""Importing a list of people."""

from typing import Annotated

from litestar.datastructures import UploadFile
from litestar.params import FromQuery, MultipartBody, QueryParameter
from msgspec import Struct

from facevote_access.cards import Format
from facevote_console.errors import Refused
from facevote_console.importers.lists import importing
from facevote_console.importers.lists.choices import (
    Choices,
    Leavers,
    answers,
    named_columns,
    statuses,
)
from facevote_console.importers.lists.dates import DateOrder
from facevote_console.importers.lists.encodings import Encoding
from facevote_console.importers.lists.meanings import Meaning
from facevote_console.importers.lists.outcome import (
    Changed,
    DoorEffect,
    Listed,
    Missing,
    Note,
    Preview,
)
from facevote_console.people.people import USUAL_GROUP
from facevote_console.web.api.shapes import api
from facevote_console.web.request import ConsoleRequest, as_upload

Columns = Annotated[list[str] | None, QueryParameter(description="Each like `Badge=card`")]
Groups = Annotated[list[int] | None, QueryParameter(description="The ids of newcomers' groups")]
People = Annotated[list[str] | None, QueryParameter(description="The ids that a refusal names")]
Words = Annotated[list[str] | None, QueryParameter(description="Statuses that are not understood")]
PARAMETERS = {
    *("dry_run", "column", "date_order", "card_format", "group", "leavers", "same", "other"),
    *("widens_dates", "ends_many", "fewer_limits", "previewed", "encoding", "lets_in", "keeps_out"),
}


class NewList(Struct, forbid_unknown_fields=True):
    file: UploadFile


class ReadColumn(Struct):
    heading: str
    meaning: Meaning | None  # None if it was not read


class Imported(Struct):
    """What a list did or, in a dry run, would do."""

    dry_run: bool
    added: list[Listed]
    changed: list[Changed]
    leavers: list[Missing]
    staying: list[Missing]
    unchanged: int
    notes: list[Note]
    doors: list[DoorEffect]
    ending: int
    ends_many: bool
    fewer_limits: bool
    columns: list[ReadColumn]
    remarks: list[str]
    fingerprint: str


@api("POST", "/people/import", "manager", takes_files=True)
def import_list(
    request: ConsoleRequest,
    data: MultipartBody[NewList],
    dry_run: FromQuery[bool] = False,
    column: Columns = None,
    encoding: FromQuery[Encoding | None] = None,
    lets_in: Words = None,
    keeps_out: Words = None,
    date_order: FromQuery[DateOrder | None] = None,
    card_format: FromQuery[list[Format] | None] = None,
    group: Groups = None,
    leavers: FromQuery[Leavers] = "nobody",
    same: People = None,
    other: People = None,
    widens_dates: FromQuery[bool] = False,
    ends_many: FromQuery[bool] = False,
    fewer_limits: FromQuery[bool] = False,
    previewed: FromQuery[str | None] = None,
) -> Imported:
    # A mistyped `dry_run` must not apply the list.
    if unknown := sorted(request.query_params.keys() - PARAMETERS):
        raise Refused(f"There is no parameter “{unknown[0][:40]}”. Nothing was imported.")
    choices = Choices(
        named_columns=named_columns(column or []),
        encoding=encoding,
        statuses=statuses(lets_in or [], keeps_out or []),
        date_order=date_order,
        card_formats=tuple(card_format or ()),
        groups=tuple(group or [USUAL_GROUP]),
        leavers=leavers,
        same_person=answers(same or [], other or []),
        widens_dates=widens_dates,
        ends_many=ends_many,
        fewer_limits=fewer_limits,
    )
    site = request.site
    with site.folder.scratch() as scratch:
        as_upload(data.file).save(path := scratch / "list")
        if dry_run:
            result = importing.preview(site, path, choices)
            importing.refuse_unless_ready(result)
        else:
            result = importing.apply(site, request.actor, path, choices, previewed)
    return _imported(result, dry_run)


def _imported(result: Preview, dry_run: bool) -> Imported:
    return Imported(
        dry_run=dry_run,
        added=result.added,
        changed=result.changed,
        leavers=result.leavers,
        staying=result.staying,
        unchanged=result.unchanged,
        notes=result.notes,
        doors=result.doors,
        ending=result.ending,
        ends_many=result.ends_many,
        fewer_limits=result.fewer_limits,
        columns=[ReadColumn(column.heading, column.meaning) for column in result.columns],
        remarks=result.remarks,
        fingerprint=result.fingerprint,
    )
