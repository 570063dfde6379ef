"""The log command."""

from collections.abc import Iterable
from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import Any, get_args

import click

from facevote.batch.spreadsheet import write_csv
from facevote.cli.terminal import PATH, check_output, json_option, say, tell
from facevote_access.events import COLUMNS, Kind, Record
from facevote_device.audit.log import AuditLog
from facevote_device.audit.schema import set_aside_copies
from facevote_device.cli.options import config_option, moment
from facevote_device.integrations.printer import Printer
from facevote_device.settings.reading import log_path
from facevote_device.state.folder import DoorState
from facevote_device.system.owner import hand_back
from facevote_models.errors import FacevoteError
from facevote_models.names import name_key, suggestion
from facevote_models.private import private_folder, replacing, write_private


@click.command()
@click.argument("file", type=PATH, required=False)
@config_option
@click.option("--person", metavar="NAME")
@click.option("--event", "kind", type=click.Choice(get_args(Kind), case_sensitive=False))
@click.option(
    "--since", type=moment, metavar="TIME", help="Such as 2027-03-01 or 2027-03-01T08:00."
)
@click.option("--until", type=moment, metavar="TIME", help="Not included.")
@click.option("--last", type=click.IntRange(1, 10**9), metavar="N", help="Only the newest N.")
@click.option("-o", "--output", type=PATH, metavar="FILE.csv", help="Export as CSV.")
@click.option("--snapshots", type=PATH, metavar="DIR", help="Export the stored faces.")
@click.option("--erase", metavar="NAME", help="Delete every event that names this person.")
@click.option("--erase-snapshots", is_flag=True, help="Delete every stored face.")
@json_option
def log(
    file: Path | None,
    config: Path | None,
    output: Path | None,
    snapshots: Path | None,
    erase: str | None,
    erase_snapshots: bool,
    as_json: bool,
    **filters: Any,
) -> None:
    """Read, export or erase the audit log: FILE, or the one that the settings name."""
    path = file or log_path(DoorState(config).wiring())
    check_output(output, path)
    is_reading = output or snapshots or any(value is not None for value in filters.values())
    is_erasing = erase is not None or erase_snapshots
    if is_erasing and is_reading:
        raise FacevoteError("erasing takes no filter and no export: export first, then erase")
    with closing(AuditLog(path)) as audit:
        if is_erasing:
            _erase(audit, erase, erase_snapshots)
            tell(*(f"Not erased: the damaged copy {copy}" for copy in set_aside_copies(path)))
            return
        if filters["person"] is not None:
            _warn_if_never_named(audit, filters["person"])
        if output:
            _export(audit.read(**filters), output)
        else:
            for record in audit.read(**filters):
                Printer(as_json).hear(record)
        if snapshots:
            _export_faces(audit.read(**filters), snapshots)


def _warn_if_never_named(audit: AuditLog, person: str) -> None:
    people = audit.people()
    if name_key(person) not in map(name_key, people):
        tell(f'No event names "{person}"{suggestion(person, people, 3)}')


def _erase(audit: AuditLog, person: str | None, snapshots: bool) -> None:
    if snapshots:
        say(f"Erased {audit.erase_snapshots()} snapshots.")
    if person is not None:
        count = audit.erase(person)
        if not count:
            raise FacevoteError(f'no event names "{person}"{suggestion(person, audit.people())}')
        say(f"Erased {count} events.")


def _export(records: Iterable[Record], output: Path) -> None:
    with replacing(output) as sheet:
        write_csv(sheet, chain([COLUMNS], (record.to_json().values() for record in records)))
    hand_back(output)


def _export_faces(records: Iterable[Record], folder: Path) -> None:
    for number, record in enumerate(records):
        if record.event.snapshot:
            name = f"{record.time:%Y%m%d-%H%M%S}-{number}-{record.event.kind}.jpg"
            write_private(private_folder(folder) / name, record.event.snapshot)
