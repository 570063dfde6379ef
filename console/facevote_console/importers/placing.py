"""Deciding whose each set of photos is. In doubt, it is nobody's."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal, NamedTuple

from msgspec import Struct

from facevote.summary import first_of
from facevote_console.errors import Refused
from facevote_console.importers.directory import Directory, Found, Known
from facevote_console.importers.photo_sets import PhotoSet
from facevote_console.people.people import has_passed
from facevote_console.site.checks import clean_name
from facevote_console.site.core import Site
from facevote_models.names import visible_key

Verdict = Literal["matched", "chosen", "new", "unknown", "unsure", "erased", "barred", "unwanted"]
NAMED = 5  # people in one sentence
ERASED_HERE = "They were erased here. If they are back, add them by hand first."


class PhotoChoices(Struct, frozen=True):
    """What someone has said about sets of photos, by their labels."""

    who: dict[str, str] = {}  # a person's key, or their name, id or address as it was typed
    new: frozenset[str] = frozenset()  # these are people to add
    all_new: bool = False  # and so is every folder that is nobody's
    unwanted: frozenset[str] = frozenset()
    groups: tuple[int, ...] = ()  # that those who are added join


class Placement(NamedTuple):
    photos: PhotoSet
    verdict: Verdict
    person: Known | None = None
    reason: str = ""  # why the photos are skipped
    candidates: Sequence[Known] = ()
    is_by_name: bool = False

    @property
    def is_taken(self) -> bool:
        return self.verdict in ("matched", "chosen", "new")

    @property
    def needs_consent(self) -> bool:
        return self.is_taken and not (self.person and self.person.has_consent)

    @property
    def name(self) -> str:
        """Return the name of whoever has these photos, or would be added for them."""
        return self.person.name if self.person else " ".join(self.photos.label.split("_")).strip()


def match(sets: Sequence[PhotoSet], directory: Directory) -> list[Placement]:
    """Match each set by its label alone."""
    placed = [_match(photos, directory) for photos in sets]
    by_name = [x for x in placed if x.person and x.is_by_name and x.photos.is_folder]
    folders = Counter(each.name for each in by_name)
    for at, each in enumerate(placed):
        is_shared = each.is_by_name and each.photos.is_folder and folders[each.name] > 1
        if each.person and is_shared and visible_key(each.photos.label) != visible_key(each.name):
            reason = f"Another folder is also named like {each.name}."
            placed[at] = Placement(each.photos, "unsure", None, reason, [each.person])
    return placed


def _match(photos: PhotoSet, directory: Directory) -> Placement:
    found = directory.find(photos.label)
    if candidates := [*found.now, *found.formerly]:
        if reason := _doubt(found) or photos.doubt:
            return Placement(photos, "unsure", None, reason, candidates)
        return Placement(photos, "matched", found.now[0], is_by_name=found.is_by_name)
    parts = directory.find_by_parts(photos.label)
    if parts.now and not found.was_erased:
        names = first_of([each.name for each in parts.now], NAMED)
        erased = ", or someone who was erased here" if parts.was_erased else ""
        reason = f"The id and the name are not one person's. This could be {names}{erased}."
        return Placement(photos, "unsure", None, reason, parts.now)
    if found.was_erased or parts.was_erased:
        return Placement(photos, "erased", None, ERASED_HERE)
    reason = "Nobody has this name, id or e-mail address."
    return Placement(photos, "unknown", None, reason, directory.in_other_order(photos.label))


def _doubt(found: Found) -> str:
    names = [each.name for each in (*found.now, *found.formerly)]
    if len(names) > 1:
        return f"This could be any of {first_of(names, NAMED)}."
    if found.formerly:
        return f"They are now {names[0]}. If this is someone else, add them by hand."
    # Someone who was added by hand under an erased name has come back. A list's may be a namesake.
    if found.was_erased and (found.now[0].listed_name or not found.is_by_name):
        return "This may also be someone who was erased here."
    return ""


def choose(placement: Placement, choices: PhotoChoices, directory: Directory) -> Placement:
    """Follow what someone has said about these photos."""
    label = placement.photos.label
    if label in choices.unwanted:
        return placement._replace(verdict="unwanted", reason="You left them out.")
    if placement.verdict in ("matched", "erased"):
        return placement
    if typed := choices.who.get(label):
        meant = (
            [directory.people[typed]] if typed in directory.people else directory.find(typed).now
        )
        if len(meant) == 1:
            return placement._replace(verdict="chosen", person=meant[0], reason="")
        reason = f"“{typed}” is {'more than one person' if meant else 'nobody here'}."
        return placement._replace(reason=reason, candidates=meant or placement.candidates)
    is_wanted = label in choices.new or (choices.all_new and placement.photos.is_folder)
    if placement.verdict == "unknown" and is_wanted:
        try:
            clean_name(placement.name)
        except Refused as error:
            return placement._replace(reason=str(error))
        return placement._replace(verdict="new", reason="")
    return placement


def unless_barred(site: Site, placed: list[Placement]) -> list[Placement]:
    """Skip the photos of those who are not to be given a face."""
    zone, now, checked = site.zone, site.clock.now(), []
    for each in placed:
        person, reason = each.person, ""
        if person and each.is_taken:
            has_ended = has_passed(person.ends, zone, now)
            reason = obstacle(person.declined, person.revoked, has_ended)
        checked.append(each._replace(verdict="barred", reason=reason) if reason else each)
    return checked


def obstacle(declined: bool, revoked: bool, has_ended: bool) -> str:
    """Return why someone gets no face through an import, or nothing if they may."""
    if declined:
        return "They have not agreed to face recognition. If they do now, say so on their page."
    if revoked:
        return "They are revoked."
    return "Their access has ended." if has_ended else ""
