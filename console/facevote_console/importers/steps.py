"""The steps of an uploaded import up to its preview: what is asked next, and the answers."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

import msgspec
from msgspec.structs import asdict, replace

from facevote_console.errors import Conflict, Refused
from facevote_console.importers import drafts
from facevote_console.importers.directory import everyone
from facevote_console.importers.drafts import Draft
from facevote_console.importers.lists import importing, notes, wording
from facevote_console.importers.lists.choices import Choices
from facevote_console.importers.lists.columns import Column, guess
from facevote_console.importers.lists.meanings import Meaning
from facevote_console.importers.lists.outcome import Note, Preview
from facevote_console.importers.lists.sheet import read_sheet
from facevote_console.importers.lists.source import remembered_columns
from facevote_console.importers.photo_plan import PhotoPlan, plan_photos
from facevote_console.importers.placing import PhotoChoices
from facevote_console.site.core import Actor, Site

Step = Literal["columns", "mistakes", "questions", "options", "photos", "preview", "adding"]


class Stage(NamedTuple):
    """Where an import stands, with all that its page shows."""

    step: Step
    draft: Draft
    columns: Sequence[Column] = ()
    preview: Preview | None = None
    photos: PhotoPlan | None = None

    @property
    def asks_groups(self) -> bool:
        has_column = Meaning.GROUPS in (self.draft.choices.meanings or ())
        return bool(self.preview and self.preview.added and not has_column)

    @property
    def asks_leavers(self) -> bool:
        return bool(self.preview and (self.preview.leavers or self.preview.staying))

    @property
    def asks_dates(self) -> bool:
        found = self.preview.notes if self.preview else []
        return self.draft.choices.widens_dates or any(x.code == "dates-by-hand" for x in found)

    @property
    def lost_limits(self) -> str:
        return wording.lost_limits(self.preview) if self.preview else ""

    @property
    def important_notes(self) -> list[Note]:
        found = notes.important(self.preview.notes if self.preview else [])
        return [x for x in found if x.code != "limit-missing"]  # `lost_limits` stands for them

    @property
    def routine_notes(self) -> list[Note]:
        return notes.routine(self.preview.notes if self.preview else [])

    @property
    def has_options(self) -> bool:
        return self.asks_groups or self.asks_leavers or self.asks_dates


def stage(site: Site, by: Actor, id: str, wanted: str = "") -> Stage:
    """Return the first step that is not done, or an earlier one that is `wanted` again."""
    with drafts.using(site, by, id) as draft:
        if draft.jobs is not None:
            return Stage("adding", draft)
        found = Stage("preview", draft)
        if draft.list_file:
            found = _list_stage(site, draft, wanted)
        if found.step != "preview" or not draft.photos:
            return found
        photos = plan_photos(site, draft, everyone(site), found.preview)
        is_asked = photos.open and (draft.photo_choices is None or photos.has_unclear_choice)
        step: Step = "photos" if is_asked or wanted == "photos" else "preview"
        return found._replace(step=step, photos=photos)


def _list_stage(site: Site, draft: Draft, wanted: str) -> Stage:
    path = drafts.folder(site, draft) / draft.list_file
    if draft.choices.meanings is None or wanted == "columns":
        sheet = read_sheet(path, draft.choices.encoding)
        return Stage("columns", draft, guess(sheet, remembered_columns(site)))
    preview = importing.preview(site, path, draft.choices)
    if preview.awaits_leavers and (wanted == "options" or not draft.has_options):
        # It is no mistake until someone has said whether the missing have left.
        preview = importing.preview(site, path, replace(draft.choices, leavers="everyone"))
    found = Stage("preview", draft, preview.columns, preview)
    if preview.mistakes:
        return found._replace(step="mistakes")
    if not preview.is_ready:
        return found._replace(step="questions")
    if found.has_options and (wanted == "options" or not draft.has_options):
        return found._replace(step="options")
    return found


def confirm_columns(site: Site, by: Actor, id: str, file: str, meanings: Mapping[str, str]) -> None:
    """Say what each column is, by its number. The questions about cells are then asked afresh."""
    with drafts.editing(site, by, id) as draft:
        _check_file(draft, file)
        for at, heading in enumerate(draft.headings):
            if not meanings.get(str(at)):
                problem = f"Say what the column “{heading[:60]}” is, or that it is to be ignored."
                raise Refused(problem, f"column-{at}")
        draft.choices = replace(
            draft.choices,
            encoding=None,
            statuses={},
            date_order=None,
            card_formats=(),
            same_person={},
        )
        _choose(draft, meanings=[meanings[str(at)] for at in range(len(draft.headings))])


def answer(
    site: Site,
    by: Actor,
    id: str,
    file: str,
    date_order: str,
    card_format: str,
    encoding: str,
    same: dict[str, bool],
    statuses: dict[str, bool],
) -> None:
    """Answer what the list leaves in doubt. A text is empty where nothing is said."""
    if not (date_order or card_format or encoding or same or statuses):
        raise Refused("Choose an answer.")
    with drafts.editing(site, by, id) as draft:
        _check_file(draft, file)
        if encoding:
            _choose(draft, encoding=encoding)
        if date_order:
            _choose(draft, date_order=date_order)
        if card_format:
            _choose(draft, card_formats=(*draft.choices.card_formats, card_format))
        _choose(draft, same_person=draft.choices.same_person | same)
        _choose(draft, statuses=draft.choices.statuses | statuses)


def set_options(site: Site, by: Actor, id: str, file: str, **options: Any) -> None:
    """Set the fields of `Choices` that have safe defaults: groups, leavers and widens_dates."""
    with drafts.editing(site, by, id) as draft:
        _check_file(draft, file)
        _choose(draft, **options)
        draft.has_options = True


def place_photos(site: Site, by: Actor, id: str, file: str, choices: PhotoChoices) -> None:
    if both := sorted(choices.new & choices.who.keys()):
        raise Refused(f"“{both[0]}” cannot be both a new person and someone who is here.")
    with drafts.editing(site, by, id) as draft:
        _check_file(draft, file)
        draft.photo_choices = choices


def _check_file(draft: Draft, file: str) -> None:
    if file != draft.list_file:
        raise Conflict("Another list has been chosen since this page was opened. Open it again.")


def _choose(draft: Draft, **typed: Any) -> None:
    try:
        draft.choices = msgspec.convert(asdict(draft.choices) | typed, Choices)
    except msgspec.ValidationError:
        raise Refused("That is not one of the answers. Open this page again.") from None
