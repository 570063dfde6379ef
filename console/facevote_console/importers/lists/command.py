"""The options with which `facevote import` takes a list, and what it does with them."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, get_args

import click

from facevote.cli.terminal import PATH
from facevote_access.cards import FORMATS, Format
from facevote_console.access import groups
from facevote_console.importers.lists import importing, wording
from facevote_console.importers.lists.choices import (
    Choices,
    Leavers,
    answers,
    named_columns,
    statuses,
)
from facevote_console.importers.lists.dates import DateOrder
from facevote_console.importers.lists.encodings import CODE_PAGES, Encoding
from facevote_console.importers.lists.outcome import NotReady, Preview
from facevote_console.people.people import USUAL_GROUP
from facevote_console.site.core import TERMINAL, Site
from facevote_models.errors import FacevoteError
from facevote_models.names import suggestion, visible_key

OPTIONS = (
    click.option("--list", "list_", type=PATH, metavar="FILE", help="People, as CSV or XLSX."),
    click.option("--dry-run", is_flag=True, help="Only say what the list would do."),
    click.option(
        "--column", multiple=True, metavar="HEADING=MEANING", help="Such as Badge=card. It is kept."
    ),
    click.option("--encoding", type=click.Choice(list(CODE_PAGES)), help="If it is not Unicode."),
    click.option("--lets-in", multiple=True, metavar="WORD", help="An unknown status. It is kept."),
    click.option("--keeps-out", multiple=True, metavar="WORD", help="One that revokes."),
    click.option("--date-order", type=click.Choice([each.value for each in DateOrder])),
    click.option("--card-format", type=click.Choice(list(FORMATS)), multiple=True),
    click.option(
        "--group", multiple=True, metavar="NAME", help="For newcomers, if the list has no groups."
    ),
    click.option(
        "--leavers",
        type=click.Choice(get_args(Leavers)),
        help="Who has left, of those missing from the list.  [default: nobody]",
    ),
    click.option("--same", multiple=True, metavar="ID", help="The row in doubt is this person's."),
    click.option("--other", multiple=True, metavar="ID", help="It is someone else's."),
    click.option("--widens-dates", is_flag=True, help="Even those that were narrowed by hand."),
    click.option("--ends-many", is_flag=True, help="Confirm that the list ends many at once."),
    click.option("--fewer-limits", is_flag=True, help="Confirm that it has lost a limit's column."),
)


class ListOptions(NamedTuple):
    dry_run: bool
    column: tuple[str, ...]
    encoding: Encoding | None
    lets_in: tuple[str, ...]
    keeps_out: tuple[str, ...]
    date_order: str | None
    card_format: tuple[Format, ...]
    group: tuple[str, ...]
    leavers: Leavers | None
    same: tuple[str, ...]
    other: tuple[str, ...]
    widens_dates: bool
    ends_many: bool
    fewer_limits: bool


def list_options(command: Callable[..., Any]) -> Callable[..., Any]:
    for option in reversed(OPTIONS):
        command = option(command)
    return command


def import_list(site: Site, path: Path, options: ListOptions) -> Iterator[str]:
    """Apply a list, or only preview it, and yield what to tell the user."""
    choices = Choices(
        named_columns=named_columns(options.column),
        encoding=options.encoding,
        statuses=statuses(options.lets_in, options.keeps_out),
        date_order=DateOrder(options.date_order) if options.date_order else None,
        card_formats=options.card_format,
        groups=tuple(_group_id(site, name) for name in options.group) or (USUAL_GROUP,),
        leavers=options.leavers or "nobody",
        same_person=answers(options.same, options.other),
        widens_dates=options.widens_dates,
        ends_many=options.ends_many,
        fewer_limits=options.fewer_limits,
    )
    try:
        if options.dry_run:
            result = importing.preview(site, path, choices)
            importing.refuse_unless_ready(result)
        else:
            result = importing.apply(site, TERMINAL, path, choices)
    except NotReady as error:
        if error.preview.is_ready:
            yield from wording.to_confirm(error.preview, choices).values()
            advice = f"see whom with --dry-run, and pass {_lacking(error.preview, choices)}"
            raise FacevoteError(f"nothing was imported; {advice}") from None
        yield from wording.problem_lines(error.preview)
        raise FacevoteError("nothing was imported; mend or answer what is named above") from None
    yield from wording.report(result)
    if options.dry_run:
        needs = f" It needs {lacking}." if (lacking := _lacking(result, choices)) else ""
        yield f"This was a dry run: nothing was changed.{needs}"


def _lacking(result: Preview, choices: Choices) -> str:
    """Return the options by which someone has yet to confirm the list."""
    return " and ".join(f"--{x.replace('_', '-')}" for x in wording.to_confirm(result, choices))


def _group_id(site: Site, name: str) -> int:
    shared = [group for group in groups.every(site) if not group.owner]
    for group in shared:
        if visible_key(group.name) == visible_key(name):
            return group.id
    raise FacevoteError(f"there is no group {name}{suggestion(name, (x.name for x in shared))}")
