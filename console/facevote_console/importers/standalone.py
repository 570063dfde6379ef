"""Importing all that someone had before the console, with one call. Their files are only read."""

from collections.abc import Generator, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace
from sqlalchemy import select

from facevote.media.folders import walk
from facevote.summary import first_of, plural
from facevote_console.auth.hashes import hashed
from facevote_console.changes.backup import KEYS_IMPORTED, LOG_IMPORTED, RULES_IMPORTED
from facevote_console.db.tables.doors import DOORS
from facevote_console.db.tables.people import PEOPLE
from facevote_console.db.tables.site import CHANGES
from facevote_console.errors import Conflict
from facevote_console.faces.values import DUPLICATE
from facevote_console.importers import logs, matching, rules
from facevote_console.importers.directory import Directory, everyone
from facevote_console.importers.folders import Recipient, add_photos
from facevote_console.importers.photo_sets import sort_paths
from facevote_console.importers.placing import match
from facevote_console.limits import MAX_FILES_AT_ONCE
from facevote_console.people import kept_out, people
from facevote_console.people.keys import adopt_keys
from facevote_console.people.people import USUAL_GROUP
from facevote_console.people.photos import Outcome, Upload
from facevote_console.site.core import TERMINAL, Actor, Site
from facevote_device.settings.reading import log_path
from facevote_device.state.folder import DoorState
from facevote_models.errors import FacevoteError

if TYPE_CHECKING:
    from facevote_trainer.photos.listing import Listing

IMPORTS = [kind.name for kind in (RULES_IMPORTED, KEYS_IMPORTED, LOG_IMPORTED)]


def import_standalone(
    site: Site,
    by: Actor,
    photos: Path | None,
    config: Path | None,
    log: Path | None,
    door: str,
    adds_people: bool = True,
) -> Iterator[str]:
    """Import these, and yield what to tell the user. Rules come first, so nobody gets in early."""
    listing = _list_photos(photos) if photos else None
    members = listing.people if listing else {}
    if log:
        logs.check_log(log)
    if config or log:
        door = door or _only_door(site)
    if config and not adds_people:
        _check_all_are_known(site, list(members))
    here_before = set(site.db.scalars(select(PEOPLE.c.id)))
    if config:
        its_log = yield from _import_config(site, by, door, config, list(members))
        if not log and its_log.exists():
            log = its_log
        elif not log:
            yield f"No audit log was found at {its_log}. If there is one, name it with --log."
    if photos and listing:
        root = photos.resolve().name or "photos"
        yield from _import_people(site, by, root, listing, adds_people, is_moving_in=bool(config))
        yield from _import_strangers(site, by, photos)
    yield from _name_newcomers(site, here_before, has_rules=bool(config))
    if log:
        count = logs.import_log(site, by, matching.door_named(site, by, door), log)
        yield f"{plural(count, 'event')} from {log}, kept for {site.preferences.days} days."


def check_rules_are_free(site: Site, door: str) -> None:
    """Refuse a door that is run from here. Its door.toml is outdated, and would let people in."""
    id = matching.find_door(site, door or _only_door(site))
    if id is None:
        return
    found = site.row(DOORS, id)
    if found["secret"] or site.db.has(CHANGES, CHANGES.c.actor != TERMINAL.name):
        raise FacevoteError(
            f"{found['name']} is run from the console now, so nothing was imported. Leave out "
            "--config, or pass --replace-rules to lose its hours, groups and modes"
        )


def has_listed_people(site: Site) -> bool:
    return site.db.has(PEOPLE, PEOPLE.c.listed_name.is_not(None))


def _check_all_are_known(site: Site, folders: list[str]) -> None:
    """Refuse folders that match nobody, since a door's rules make a person of each."""
    directory = Directory(everyone(site))
    found = {name: directory.find(name) for name in folders}
    if unknown := [name for name, x in found.items() if not (x.now or x.formerly or x.was_erased)]:
        raise FacevoteError(
            "this site's people come from a list, and these folders match nobody: "
            f"{first_of(unknown, 50)}. Nothing was imported. Move them away, or pass --add-people"
        )


def _name_newcomers(site: Site, here_before: set[str], has_rules: bool) -> Iterator[str]:
    names = sorted(x.name for id, x in everyone(site).people.items() if id not in here_before)
    if names:
        access = "the door's rules say" if has_rules else "Members do"
        added = plural(len(names), "new person", "new people")
        yield f"Added {added}, who can get in as {access}: {', '.join(names)}."


def _list_photos(root: Path) -> "Listing":
    """List a folder for each person, files that are named for people, or both."""
    from facevote_trainer.photos import listing  # the trainer is slow to import

    if not listing.person_folders(root) and (loose := [Path(path) for path in walk(root)]):
        return listing.Listing({}, loose)
    return listing.list_people(root)


def _import_config(
    site: Site, by: Actor, door: str, config: Path, members: list[str]
) -> Generator[str, None, Path]:
    """Import a door's rules and its state, and return where it keeps its log."""
    state = DoorState(config)
    roster, revoked, keys = state.memory().roster, set(state.revoked()), state.keys()
    names = members or matching.imported_names(site)
    holders = [x for x in keys.holders if x.name in names or not x.has_face] if keys else []
    names = [*names, *(holder.name for holder in holders)]
    settings = rules.read_rules(site, config, names, roster)
    revoked |= {each for each, known in roster.items() if known.aliases & revoked}
    with site.db.write():
        rules.import_rules(site, by, matching.door_named(site, by, door), settings, names, revoked)
    yield f"The rules of {config} are now those of {door}."
    if keys and holders:
        here = matching.already_here(site, [holder.name for holder in holders])
        spelt_here = {name: people.get(site, id).name for name, id in here.items()}
        holders = [replace(x, name=spelt_here.get(x.name, x.name)) for x in holders]
        yield adopt_keys(site, by, keys.salt, holders)
    if not roster:
        yield (
            f"The door's state is not at {state.folder}, so its PINs, cards and members "
            "with no face were left behind. If it refused anyone with `facevote revoke`, "
            "revoke them in the console before you pair any other device."
        )
    return log_path(settings)


def _import_people(
    site: Site, by: Actor, root: str, listing: "Listing", adds_people: bool, is_moving_in: bool
) -> Iterator[str]:
    """Give photos to those whom they are named for. With `adds_people`, a folder may add one."""
    paths = {f"{root}/{path.name}": path for path in listing.loose}
    for name, files in listing.people.items():
        paths |= {f"{root}/{name}/{at:05}": path for at, path in enumerate(files)}
    directory = Directory(everyone(site))
    for placed in match(sort_paths(paths, directory).people, directory):
        label, files = placed.photos.label, [paths[each] for each in placed.photos.files]
        recipient = Recipient.of(placed)
        if placed.verdict == "unknown" and not placed.photos.is_folder:
            yield from (f"Left out {path.name}: not in a person's folder" for path in files)
            continue
        if placed.verdict == "unknown" and adds_people:
            recipient = Recipient(label, None, needs_consent=True, folder=label)
        elif placed.verdict == "unknown":
            yield f"{label}: left out. It matches nobody. To add such people, pass --add-people."
            continue
        elif placed.verdict != "matched":
            yield f"{label}: left out. {placed.reason}"
            continue
        try:
            outcomes = add_photos(site, by, recipient, _uploads(files), [USUAL_GROUP], is_moving_in)
        except Conflict as error:
            yield f"{label}: left out. {error}"
        else:
            is_alike = recipient.name == label
            yield from _report(label if is_alike else f"{label} ({recipient.name})", outcomes)


def _import_strangers(site: Site, by: Actor, photos: Path) -> Iterator[str]:
    """Keep out the faces that a training of this folder did. Each folder is taken once."""
    from facevote_trainer.photos.strangers import remembered

    strangers, is_done = remembered(photos), f"kept out {hashed(str(photos.resolve()))}"
    if strangers and not site.db.fact(is_done):
        for files in strangers:
            outcomes = kept_out.keep_photos_out(site, by, _uploads(files[:MAX_FILES_AT_ONCE]))
            yield from _report("A face to keep out", outcomes)
        with site.db.write():
            site.db.set_fact(is_done, True)


def _uploads(files: Sequence[Path]) -> list[Upload]:
    return [Upload(path.name, path) for path in files]


def _only_door(site: Site) -> str:
    """Return the name of the door that is meant if none is given. Refuse if that is in doubt."""
    names = site.db.scalars(select(DOORS.c.name))
    if len(names) > 1:
        raise FacevoteError(f"say with --door which this is: {', '.join(names)}, or a new name")
    if names and not site.db.has(CHANGES, CHANGES.c.kind.in_(IMPORTS)):
        raise FacevoteError(f"say with --door whether this is {names[0]}, or has a new name")
    return names[0] if names else "Front door"


def _report(name: str, outcomes: list[Outcome]) -> Iterator[str]:
    new = [each for each in outcomes if each.reason != DUPLICATE]
    left_out = [each for each in new if not each.id]
    line = f"{name}: kept {len(new) - len(left_out)} of {len(new)}"
    if len(new) < len(outcomes):
        line += f", and had {len(outcomes) - len(new)} already"
    yield line
    yield from (f"  Left out {each.name}: {each.reason}" for each in left_out)
