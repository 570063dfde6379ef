"""The folders beside a site that a restore makes. A restore may be killed at any moment.

.restoring-SITE      the new site while it is made; it is deleted if it is found abandoned
.restored-SITE       the same once it is whole; it is put in place if nothing else is there
SITE.before-TIME     the site that it replaced
"""

import glob
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime, timedelta
from pathlib import Path

from facevote.media.folders import entries
from facevote_console.storage.locks import locked
from facevote_models.errors import FacevoteError
from facevote_models.private import private_folder, sync_folder

DRAFT, WHOLE, ASIDE = ".restoring-", ".restored-", ".before-"


@contextmanager
def drafting(root: Path) -> Iterator[Path]:
    """Yield an empty folder in which to make the site that is to be `root`."""
    draft = private_folder(root.parent) / f"{DRAFT}{root.name}"
    try:
        draft.mkdir(mode=0o700)
    except FileExistsError:
        raise FacevoteError(f"another restore of {root} is under way") from None
    with ExitStack() as stack:
        stack.callback(settle, root.parent)  # by then the draft is unlocked, or in its place
        stack.enter_context(locked(draft))
        yield draft


def put_in_place(draft: Path, root: Path, now: datetime) -> Path | None:
    """Make the draft the site. Return where the site that was there is now, if there was one."""
    whole, aside = draft.rename(root.with_name(f"{WHOLE}{root.name}")), None
    sync_folder(root.parent)
    if _is_in_use(root):
        aside = root.rename(_name_aside(root, now))
    _move_in(whole, root)
    return aside


def settle(parent: Path) -> None:
    """Finish or delete whatever killed restores left in this folder."""
    for draft in parent.glob(f"{DRAFT}*"):
        with suppress(OSError), locked(draft, wait=False):
            shutil.rmtree(draft)
    for whole in parent.glob(f"{WHOLE}?*"):
        root = whole.with_name(whole.name.removeprefix(WHOLE))
        with suppress(OSError), locked(whole, wait=False):
            if _is_in_use(root):  # it may have changed since, so the restore must start again
                shutil.rmtree(whole.rename(whole.with_name(f"{DRAFT}{root.name}")))
            else:
                _move_in(whole, root)


def set_aside(root: Path) -> list[Path]:
    """Return the sites that restores have replaced at `root`, oldest first."""
    root = root.resolve()
    found = root.parent.glob(f"{glob.escape(root.name)}{ASIDE}{'[0-9]' * 8}-{'[0-9]' * 6}")
    return sorted(path for path in found if path.is_dir() and not path.is_symlink())


def _is_in_use(root: Path) -> bool:
    return root.exists() and bool(entries(root))


def _move_in(whole: Path, root: Path) -> None:
    if root.exists():
        shutil.rmtree(root)  # it holds only a system's hidden clutter
    whole.rename(root)
    sync_folder(root.parent)


def _name_aside(root: Path, now: datetime) -> Path:
    while (path := root.with_name(f"{root.name}{ASIDE}{now.astimezone():%Y%m%d-%H%M%S}")).exists():
        now += timedelta(seconds=1)
    return path
