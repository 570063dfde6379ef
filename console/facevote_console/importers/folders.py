"""Importing folders of photos. It can be repeated: a photo that is here already is a duplicate."""

from collections.abc import Sequence

from facevote_console.errors import Conflict
from facevote_console.importers.matching import person_named
from facevote_console.limits import MAX_FILES_AT_ONCE
from facevote_console.people import people, photos
from facevote_console.people.photos import Outcome, Upload
from facevote_console.site.checks import clean_name
from facevote_console.site.core import Actor, Site
from facevote_models.names import visible_key


def import_folder(
    site: Site, by: Actor, name: str, files: Sequence[Upload], groups: Sequence[int]
) -> list[Outcome]:
    """Add one person's photos. If they are new, they join `groups`."""
    with site.db.write():
        id = person_named(site, by, name, groups)
        person = people.stored(site, id)
        if visible_key(person["name"]) != visible_key(clean_name(name)):
            raise Conflict(
                f"They are now {person['name']}. If this is someone else, add them by hand."
            )
        if person["declined"]:
            raise Conflict(
                "A list said that they do not agree. If they do now, say so on their page."
            )
        people.record_consent(site, by, id, consent_in_an_import(by))
    outcomes = []
    for start in range(0, len(files), MAX_FILES_AT_ONCE):
        outcomes += photos.add(site, by, id, files[start : start + MAX_FILES_AT_ONCE])
    return outcomes


def consent_in_an_import(by: Actor) -> str:
    return f"{people.confirmed_by(by)}, in an import"
