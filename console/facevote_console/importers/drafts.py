"""An import that has been uploaded and not yet finished. Only its sender can see or change it."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import msgspec
from msgspec import Struct, field

from facevote_console.errors import Conflict, NotFound
from facevote_console.importers.folders import Recipient
from facevote_console.importers.lists.choices import Choices
from facevote_console.importers.placing import PhotoChoices
from facevote_console.site.core import Actor, Site
from facevote_console.storage import imports
from facevote_console.storage.imports import Ending
from facevote_console.storage.locks import locked
from facevote_models.errors import FacevoteError
from facevote_models.private import write_private

STATE = "draft.json"
HOURS = 6  # for which it waits, from its last change
MAX_PHOTOS = 20_000
WHY: dict[Ending | None, str] = {
    Ending.APPLIED: "That import is finished. Nothing was done a second time.",
    Ending.DISCARDED: "That import was discarded, and its files were deleted.",
    Ending.REPLACED: "You have begun another import since, so that one was deleted.",
    Ending.EXPIRED: f"That import waited for more than {HOURS} hours, so it was deleted.",
    Ending.ERASURE: "That import was deleted, because it may have held someone who has been "
    "erased or has withdrawn since. Choose its files again.",
}


class Gone(NotFound):
    def __init__(self, why: Ending | None = None) -> None:
        super().__init__(WHY.get(why, "That import is no longer waiting."))
        self.was_applied = why is Ending.APPLIED


class Job(Struct):
    """One set of photos that has been agreed to, and is still to be added."""

    label: str
    files: list[str]
    recipient: Recipient | None  # None for a face to keep out


class Report(Struct):
    summary: str = ""  # of the list
    kept: int = 0
    duplicates: int = 0
    left_out: list[str] = []


class Draft(Struct):
    id: str
    sender: str
    changed: float
    list_name: str = ""
    list_file: str = ""  # it differs for each upload, so that a form can say which it is about
    headings: list[str] = []
    choices: Choices = field(default_factory=Choices)
    has_options: bool = False  # someone has seen those of `choices` that have defaults
    photos: dict[str, str] = {}  # the files' names here, by the paths with which they came
    to_come: int = 0  # files that were chosen and have not arrived
    photo_choices: PhotoChoices | None = None
    jobs: list[Job] | None = None  # None until it is applied
    done: int = 0  # of those
    report: Report = field(default_factory=Report)

    @property
    def left(self) -> int:
        """How many sets of photos are still to be added."""
        return len(self.jobs or []) - self.done


@contextmanager
def beginning(site: Site, by: Actor) -> Iterator[str]:
    """Yield the id of a new import. Unless the block fails, it replaces the sender's last."""
    earlier, path = theirs(site, by), imports.begin(site.folder)
    try:
        _save(site, path, Draft(path.name, _sender(by), site.clock.stamp()))
        yield path.name
    except BaseException:
        imports.end(path, Ending.DISCARDED)
        raise
    if earlier:
        end(site, earlier, Ending.REPLACED)


def read(site: Site, by: Actor, id: str) -> Draft:
    path = imports.find(site.folder, id)
    draft = _load(site, path) if path else None
    if draft is None:
        raise Gone(imports.ending_of(site.folder, id))
    if draft.sender != _sender(by):
        raise Gone
    return draft


def theirs(site: Site, by: Actor) -> Draft | None:
    waiting = [_load(site, path) for path in imports.waiting(site.folder)]
    return next((each for each in waiting if each and each.sender == _sender(by)), None)


@contextmanager
def using(site: Site, by: Actor, id: str) -> Iterator[Draft]:
    """Yield an import. If the block fails because it has been deleted meanwhile, say that."""
    draft = read(site, by, id)
    try:
        yield draft
    except (OSError, FacevoteError):
        folder(site, draft)
        raise


@contextmanager
def editing(site: Site, by: Actor, id: str, is_applied: bool = False) -> Iterator[Draft]:
    """Yield an import that nobody else can change, and store it afterwards unless it has ended."""
    with using(site, by, id) as draft, ExitStack() as stack:
        path = folder(site, draft)
        try:  # only the adding of photos has a lane in which it may wait
            stack.enter_context(locked(path, wait=is_applied))
        except BlockingIOError:
            raise Conflict("The console is busy with this import. Try again in a moment.") from None
        draft = read(site, by, id)
        if is_applied != (draft.jobs is not None):
            raise Conflict("This import has moved on since this page was opened. Open it again.")
        try:
            yield draft
        except FacevoteError:
            _delete_unneeded(path, read(site, by, id))
            raise
        if path.exists():
            _save(site, path, draft)


def folder(site: Site, draft: Draft) -> Path:
    path = imports.find(site.folder, draft.id)
    if path is None:
        raise Gone(imports.ending_of(site.folder, draft.id))
    return path


def end(site: Site, draft: Draft, why: Ending) -> None:
    if path := imports.find(site.folder, draft.id):
        imports.end(path, why)


def delete_expired(site: Site) -> None:
    for path in imports.waiting(site.folder):
        _load(site, path)
    imports.clear_ended(site.folder)


def _load(site: Site, path: Path) -> Draft | None:
    """Return the import in this folder. One that has expired, or cannot be read, is deleted."""
    with suppress(FileNotFoundError):  # it has just begun, or just ended
        with suppress(msgspec.DecodeError):  # another version of the console wrote it
            draft = msgspec.json.decode((path / STATE).read_bytes(), type=Draft)
            age = abs(site.clock.stamp() - draft.changed)
            if age <= HOURS * 3600 or not site.clock.is_known():
                return draft
        imports.end(path, Ending.EXPIRED)
    return None


def _save(site: Site, path: Path, draft: Draft) -> None:
    draft.changed = site.clock.stamp()
    write_private(path / STATE, msgspec.json.encode(draft))
    _delete_unneeded(path, draft)


def _delete_unneeded(path: Path, draft: Draft) -> None:
    needed = {STATE, draft.list_file, *draft.photos.values()}
    for file in path.iterdir():
        if file.name not in needed:
            file.unlink(missing_ok=True)


def _sender(by: Actor) -> str:
    return by.account or by.name
