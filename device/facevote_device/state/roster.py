"""Everyone that a door has ever had, so that leaving is no typo and a rename lifts nothing.

It holds hashes of names and fingerprints of photos, and neither a name nor a face.
"""

from collections import Counter, defaultdict

from msgspec import Struct, field

from facevote_access.redaction import name_hash
from facevote_models.schema import Identity


class Known(Struct, omit_defaults=True):
    photos: set[str] = field(default_factory=set)
    aliases: set[str] = field(default_factory=set)  # other names that these photos have had
    is_restricted: bool = False  # by the settings, when they last spoke of this name


Roster = dict[str, Known]  # by name_hash


def meet(roster: Roster, identities: list[Identity]) -> None:
    """Add a model's people, and link each to any earlier name that had their photos."""
    members = {name_hash(each.name): set(each.fingerprints) for each in identities if each.name}
    owners = defaultdict(list)
    for name, known in roster.items():
        for photo in known.photos:
            owners[photo].append(name)
    for name, photos in members.items():
        is_new, known = name not in roster, roster.setdefault(name, Known())
        shared = Counter(other for photo in photos - known.photos for other in owners[photo])
        known.photos |= photos
        for other, count in shared.items():
            # Two people who are both still there may share a group photo.
            if 2 * count > len(photos) or (is_new and other not in members):
                link(roster, name, other)


def link(roster: Roster, one: str, other: str) -> None:
    """Note that two names, and all that either has been, are one person's."""
    names = {one, other}
    for name in {one, other} & roster.keys():
        names |= roster[name].aliases
    for name in names & roster.keys():
        roster[name].aliases = names - {name}
