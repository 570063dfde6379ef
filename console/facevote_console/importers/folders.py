"""Adding an import's photos. It can be repeated: a photo that is here already is a duplicate."""

from collections.abc import Sequence

from msgspec import Struct

from facevote_console.errors import Conflict
from facevote_console.importers import matching
from facevote_console.importers.placing import Placement, obstacle
from facevote_console.limits import MAX_FILES_AT_ONCE
from facevote_console.people import people, photos
from facevote_console.people.photos import Outcome, Upload
from facevote_console.site.core import Actor, Site


class Recipient(Struct, frozen=True):
    """Someone who is to get photos."""

    name: str
    id: str | None  # None for someone to add
    needs_consent: bool  # and whoever imports has confirmed it
    folder: str | None  # its name, if a door that was trained on it would know them by that

    @classmethod
    def of(cls, placement: Placement) -> "Recipient":
        person, files = placement.person, placement.photos
        is_their_name = files.is_folder and (placement.is_by_name or not person)
        folder = files.label if is_their_name else None
        return cls(placement.name, person.id if person else None, placement.needs_consent, folder)


def add_photos(
    site: Site,
    by: Actor,
    recipient: Recipient,
    files: Sequence[Upload],
    groups: Sequence[int],
    is_moving_in: bool = False,
) -> list[Outcome]:
    """Add one person's photos. If they are new, they join `groups`.

    A door that `is_moving_in` keeps the faces that it refuses, so that they pass for nobody else.
    """
    with site.db.write():
        id = recipient.id or matching.add_unless_here(site, by, recipient.name, groups)
        person, declined = people.get(site, id), people.stored(site, id)["declined"]
        is_refused = (False, False) if is_moving_in else (person.revoked, person.has_ended)
        if reason := obstacle(declined, *is_refused):
            raise Conflict(reason)
        if recipient.folder:
            matching.remember_door_name(site, id, recipient.folder)
        if recipient.needs_consent:
            people.record_consent(site, by, id, people.confirmed_in_an_import(by))
    outcomes = []
    for start in range(0, len(files), MAX_FILES_AT_ONCE):
        outcomes += photos.add(site, by, id, files[start : start + MAX_FILES_AT_ONCE])
    return outcomes
