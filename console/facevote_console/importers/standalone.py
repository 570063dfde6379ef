"""All that someone had before the console, brought in with one call. It only reads their files."""

from collections.abc import Iterator
from pathlib import Path

from facevote.summary import plural
from facevote_console.auth.links import hashed
from facevote_console.errors import Conflict
from facevote_console.faces.tasks import DUPLICATE
from facevote_console.importers import importing
from facevote_console.importers.rules import bring_rules, read_rules
from facevote_console.limits import MAX_FILES_AT_ONCE
from facevote_console.people import review
from facevote_console.people.keys import adopt_keys
from facevote_console.people.people import USUAL_GROUP
from facevote_console.people.photos import Outcome, Upload
from facevote_console.site.core import TERMINAL, Actor, Site
from facevote_device.audit.log import AuditLog
from facevote_device.settings.reading import log_path
from facevote_device.state.folder import DoorState
from facevote_models.errors import FacevoteError
from facevote_models.names import name_key


def import_standalone(
    site: Site, by: Actor, photos: Path | None, config: Path | None, log: Path | None, door: str
) -> Iterator[str]:
    """Yields what to tell the user. The rules come first, so nobody gets in early."""
    from facevote_trainer.photos.listing import list_people  # the trainer is slow to import
    from facevote_trainer.photos.strangers import remembered

    listing = list_people(photos) if photos else None
    members = listing.people if listing else {}
    if log:
        AuditLog(log).close()  # so that a wrong one stops all of it
    if config or log:
        door = door or _only_door(site)
    if config:
        state = DoorState(config)
        roster, revoked, keys = state.memory().roster, set(state.revoked()), state.keys()
        names = [*(members or importing.imported(site))]
        holders = [x for x in (keys.holders if keys else ()) if x.name in names or not x.has_face]
        settings = read_rules(site, config, names := [*names, *(x.name for x in holders)], roster)
        revoked |= {each for each, known in roster.items() if known.aliases & revoked}
        bring_rules(site, by, importing.door_named(site, by, door), settings, names, revoked)
        yield f"The rules of {config} are now those of {door}."
        if keys and holders:
            yield adopt_keys(site, by, keys.salt, holders)
        if not roster:
            yield (
                f"The door's state is not at {state.folder}, so its PINs, cards and members "
                "with no face were left behind. If it refused anyone with `facevote revoke`, "
                "revoke them in the console before you pair any other device."
            )
        if not log and not (log := log_path(settings)).exists():
            yield f"No audit log was found at {log}. If there is one, name it with --log."
            log = None
    for name, files in members.items():
        uploads = [Upload(path.name, path) for path in files]
        try:
            yield from _told(name, importing.folder(site, by, name, uploads, [USUAL_GROUP])[1])
        except Conflict as error:
            yield f"{name}: left out. {error}"
    for path in listing.loose if listing else ():
        yield f"Left out {path.name}: not in a person's folder"
    if (
        photos
        and (strangers := remembered(photos))
        and not site.db.fact(done := f"kept out {hashed(str(photos.resolve()))}")
    ):
        for files in strangers:
            uploads = [Upload(path.name, path) for path in files[:MAX_FILES_AT_ONCE]]
            yield from _told("A face to keep out", review.keep_photos_out(site, by, uploads))
        site.db.set_fact(done, True)
    if log:
        count = importing.log(site, by, importing.door_named(site, by, door), log)
        yield f"{plural(count, 'event')} from {log}, kept for {site.preferences.days} days."


def check_rules_are_free(site: Site, door: str) -> None:
    """Once a door is run from here, its door.toml is out of date, and would let people in."""
    name = door or _only_door(site)
    rows = site.db.all("SELECT name, secret FROM doors")
    found = next((x for x in rows if name_key(x["name"]) == name_key(name)), None)
    is_changed = site.db.one("SELECT 1 FROM changes WHERE actor != ?", TERMINAL.name)
    if found and (found["secret"] or is_changed):
        raise FacevoteError(
            f"{found['name']} is run from the console now, so nothing was imported. Leave out "
            "--config, or pass --replace-rules to lose its hours, groups and modes"
        )


def _only_door(site: Site) -> str:
    if len(names := site.db.column("SELECT name FROM doors")) > 1:
        raise FacevoteError(f"say with --door which this is: {', '.join(names)}, or a new name")
    if names and not site.db.one("SELECT 1 FROM changes WHERE old_sentence LIKE 'imported %'"):
        raise FacevoteError(f"say with --door whether this is {names[0]}, or has a new name")
    return names[0] if names else "Front door"


def _told(name: str, outcomes: list[Outcome]) -> Iterator[str]:
    new = [each for each in outcomes if each.reason != DUPLICATE]
    known = f", and had {len(outcomes) - len(new)} already" * (len(new) < len(outcomes))
    yield f"{name}: kept {sum(bool(each.id) for each in new)} of {len(new)}{known}"
    yield from (f"  Left out {each.name}: {each.reason}" for each in new if not each.id)
