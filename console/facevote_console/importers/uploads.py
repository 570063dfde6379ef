"""Importing files that were uploaded. An error calls each by the name that its sender knows."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from facevote_console.errors import DiskFailure, Refused
from facevote_console.importers import logs, matching, rules
from facevote_console.people.photos import Upload
from facevote_console.site.core import Actor, Site
from facevote_models.errors import FacevoteError


class ImportedDoor(NamedTuple):
    id: str
    events: int | None  # None if no log was given


def import_door(
    site: Site, by: Actor, name: str, config: Upload | None, log: Upload | None
) -> ImportedDoor:
    """Import a door's door.toml, its audit log, or both. If either is unreadable, neither is."""
    if not (config or log):
        raise Refused("Choose its door.toml, its audit log, or both.", "rules")
    with ExitStack() as stack:
        if log:
            log_path = stack.enter_context(_saved(site, log))
            with blaming(log, log_path, "log"):
                logs.check_log(log_path)
        if config:
            with _saved(site, config) as path, blaming(config, path, "rules"), site.db.write():
                members = matching.imported_names(site)
                settings = rules.read_rules(site, path, members)
                door = matching.door_named(site, by, name)
                rules.import_rules(site, by, door, settings, members, revoked=set())
        door = matching.door_named(site, by, name)
        if not log:
            return ImportedDoor(door, None)
        with blaming(log, log_path, "log"):
            return ImportedDoor(door, logs.import_log(site, by, door, log_path))


@contextmanager
def _saved(site: Site, file: Upload) -> Iterator[Path]:
    with site.folder.scratch() as scratch:
        file.save(scratch / "upload")
        yield scratch / "upload"


@contextmanager
def blaming(file: Upload, path: Path, field: str) -> Iterator[None]:
    try:
        yield
    except DiskFailure:
        raise
    except FacevoteError as error:
        raise Refused(str(error).replace(str(path), file.name), field) from None
