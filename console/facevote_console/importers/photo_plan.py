"""What an uploaded import would do with its photos, once its list has been applied."""

import hashlib
from typing import NamedTuple

import msgspec

from facevote_console.importers.directory import Directory, Everyone
from facevote_console.importers.drafts import Draft
from facevote_console.importers.lists.outcome import Preview
from facevote_console.importers.photo_sets import sort_paths
from facevote_console.importers.placing import PhotoChoices, Placement, choose, match, unless_barred
from facevote_console.site.core import Site


class PhotoPlan(NamedTuple):
    placed: list[Placement]
    matched: list[Placement]  # those of them that their labels alone decide
    open: list[Placement]  # and those about which someone may choose
    strangers: list[list[str]]
    choices: PhotoChoices

    @property
    def taken(self) -> list[Placement]:
        return [each for each in self.placed if each.is_taken]

    @property
    def skipped(self) -> list[Placement]:
        return [each for each in self.placed if not each.is_taken]

    @property
    def new(self) -> list[Placement]:
        return [each for each in self.placed if each.verdict == "new"]

    @property
    def unconsented(self) -> list[str]:
        """The names of those whose consent is not recorded."""
        return sorted({each.name for each in self.placed if each.needs_consent})

    @property
    def has_unclear_choice(self) -> bool:
        """Whether someone was named for some photos, and is not one person here."""
        return any(x.photos.label in self.choices.who and not x.person for x in self.open)

    @property
    def fingerprint(self) -> str:
        taken = [
            (x.photos.files, x.person and x.person.key, x.name, x.needs_consent) for x in self.taken
        ]
        contents = msgspec.msgpack.encode([taken, self.strangers, self.choices.groups])
        return hashlib.sha256(contents).hexdigest()


def plan_photos(site: Site, draft: Draft, people: Everyone, preview: Preview | None) -> PhotoPlan:
    """Match an import's photos with `people`, as the list with this preview would leave them."""
    directory = Directory(people.after(preview) if preview else people)
    choices = draft.photo_choices or PhotoChoices()
    sets, strangers = sort_paths(draft.photos, directory)
    by_label = match(sets, directory)
    placed = unless_barred(site, [choose(each, choices, directory) for each in by_label])
    verdicts = [(first.verdict, last) for first, last in zip(by_label, placed)]
    matched = [each for first, each in verdicts if first == "matched" and each.verdict != "barred"]
    open = [each for first, each in verdicts if first in ("unknown", "unsure")]
    return PhotoPlan(placed, matched, open, strangers, choices)
