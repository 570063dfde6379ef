"""Applying an uploaded import: its list at once, and then its photos a few at a time."""

from typing import NamedTuple

from msgspec.structs import replace

from facevote.summary import plural
from facevote_console.errors import Conflict, Refused
from facevote_console.faces.values import DUPLICATE
from facevote_console.importers import drafts
from facevote_console.importers.directory import everyone
from facevote_console.importers.drafts import Draft, Job, Report
from facevote_console.importers.folders import Recipient, add_photos
from facevote_console.importers.lists import importing
from facevote_console.importers.lists.outcome import NotReady, Outdated, Preview
from facevote_console.importers.photo_plan import PhotoPlan, plan_photos
from facevote_console.limits import MAX_FILES_AT_ONCE
from facevote_console.people import kept_out
from facevote_console.people.photos import Outcome, Upload
from facevote_console.site.core import Actor, Site
from facevote_console.storage.imports import Ending

FILES_A_TURN = 10  # so that a turn takes seconds, and its page can show progress


class Agreed(NamedTuple):
    """What a preview showed, and what was confirmed under it."""

    list_fingerprint: str
    photos_fingerprint: str
    ends_many: bool
    fewer_limits: bool
    has_consent: bool


class Stale(Conflict):
    def __init__(self) -> None:
        super().__init__(
            "Nothing was imported, because something has changed since that preview. "
            "This is what it would do now."
        )


def apply(site: Site, by: Actor, id: str, agreed: Agreed) -> Draft:
    """Do just what was previewed, or nothing. The photos then wait for `add_some_photos`."""
    with drafts.editing(site, by, id) as draft:
        people = everyone(site) if draft.photos else None
        draft.jobs = []

        def queue_photos(preview: Preview | None) -> None:
            if people:
                draft.jobs = _jobs(plan_photos(site, draft, people, preview), agreed)
            elif agreed.photos_fingerprint:
                raise Stale

        if draft.list_file:
            path = drafts.folder(site, draft) / draft.list_file
            choices = replace(
                draft.choices, ends_many=agreed.ends_many, fewer_limits=agreed.fewer_limits
            )
            if choices.meanings is None:
                raise Stale
            try:
                done = importing.apply(
                    site, by, path, choices, agreed.list_fingerprint, queue_photos
                )
            except Outdated:
                raise Stale from None
            except NotReady as error:
                raise _why_not(error.preview, agreed) from None
            draft.report.summary, draft.list_file = _summary(done), ""
        else:
            queue_photos(None)
        draft.photos = {name: draft.photos[name] for job in draft.jobs for name in job.files}
        _end_if_done(site, draft)
    return draft


def _why_not(preview: Preview, agreed: Agreed) -> Refused:
    if not preview.is_ready or preview.fingerprint != agreed.list_fingerprint:
        return Stale()
    if preview.ends_many and not agreed.ends_many:
        return Refused("Confirm that so many are to lose their access.", "ends_many")
    return Refused("Confirm that they are to get in without that limit.", "fewer_limits")


def _jobs(plan: PhotoPlan, agreed: Agreed) -> list[Job]:
    if plan.fingerprint != agreed.photos_fingerprint:
        raise Stale
    if plan.unconsented and not agreed.has_consent:
        raise Refused("Confirm that they have all agreed.", "consent")
    jobs = [Job(x.photos.label, x.photos.files, Recipient.of(x)) for x in plan.taken]
    return [*(Job("A face to keep out", files, None) for files in plan.strangers), *jobs]


def _summary(done: Preview) -> str:
    if not (done.added or done.changed or done.leavers):
        return "The list changed nothing."
    added, changed = plural(len(done.added), "person", "people"), len(done.changed)
    if not done.leavers:
        return f"The list added {added}, and changed {changed}."
    return f"The list added {added}, changed {changed}, and revoked {len(done.leavers)} who left."


def add_some_photos(site: Site, by: Actor, id: str) -> Draft:
    """Add the next few people's photos. The import ends with the last of them."""
    with drafts.editing(site, by, id, is_applied=True) as draft:
        count = 0
        for job in (draft.jobs or [])[draft.done :]:
            try:
                _note(draft.report, job, _add(site, by, draft, job))
            except Refused as error:
                if error.status >= 500:  # the console is at fault, so the job can be tried again
                    raise
                drafts.folder(site, draft)  # if the import itself is gone, that ends the turn
                draft.report.left_out.append(f"{job.label}: {error}")
            draft.done, count = draft.done + 1, count + len(job.files)
            if count >= FILES_A_TURN or not job.recipient:  # a face is never kept out twice
                break
        _end_if_done(site, draft)
    return draft


def _add(site: Site, by: Actor, draft: Draft, job: Job) -> list[Outcome]:
    path = drafts.folder(site, draft)
    files = [Upload(name.rpartition("/")[2], path / draft.photos[name]) for name in job.files]
    if job.recipient is None:
        return kept_out.keep_photos_out(site, by, files[:MAX_FILES_AT_ONCE])
    groups = draft.photo_choices.groups if draft.photo_choices else ()
    return add_photos(site, by, job.recipient, files, groups)


def _note(report: Report, job: Job, outcomes: list[Outcome]) -> None:
    for each in outcomes:
        if each.id:
            report.kept += 1
        elif each.reason == DUPLICATE:
            report.duplicates += 1
        else:
            report.left_out.append(f"{job.label}, {each.name}: {each.reason}")


def _end_if_done(site: Site, draft: Draft) -> None:
    if not draft.left:
        drafts.end(site, draft, Ending.APPLIED)


def discard(site: Site, by: Actor, id: str) -> Draft:
    """Delete an import's files. Whatever of it has been applied stays."""
    draft = drafts.read(site, by, id)
    if draft.jobs is not None:
        drafts.end(site, draft, Ending.DISCARDED)
        return draft
    with drafts.editing(site, by, id) as draft:  # so that its list is not being applied just now
        drafts.end(site, draft, Ending.DISCARDED)
    return draft
