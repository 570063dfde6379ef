"""Writing files that only their owner can read, and that are whole or absent."""

import os
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import BinaryIO

from facevote_models.errors import FacevoteError

StrPath = str | os.PathLike[str]

DRAFTS = ".facevote-*.partial"
ABANDONED_AFTER = 600  # seconds since the last write


def private_folder(path: StrPath) -> Path:
    """Make a folder, if it is missing, that others cannot list."""
    Path(path).mkdir(mode=0o700, parents=True, exist_ok=True)
    return Path(path)


def check_writable(path: StrPath) -> None:
    """Refuse an output path before the work that would fill it starts."""
    target = Path(path).resolve()
    if target.exists() and not target.is_file():
        raise FacevoteError(f"cannot write {path}: it is a folder or a device; name a file")
    if not target.parent.is_dir():
        raise FacevoteError(f"cannot write {path}: the folder {target.parent} does not exist")
    if not os.access(target.parent, os.W_OK):
        raise FacevoteError(f"cannot write {path}: no permission to write in {target.parent}")


@contextmanager
def replacing(path: StrPath) -> Iterator[BinaryIO]:
    """Yield a file that takes the place of `path` only once it is complete and on disk."""
    check_writable(path)
    target = Path(path).resolve()
    sweep_drafts(target.parent)
    draft = target.with_name(DRAFTS.replace("*", secrets.token_hex(8)))
    try:
        with _drafting(draft) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
        sync_folder(target.parent)
    except OSError as error:
        if error.filename is None and not isinstance(error, ConnectionError):
            error.filename = os.fspath(path)
        raise
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def _drafting(draft: Path) -> Iterator[BinaryIO]:
    """On Linux the file has no name until it is whole, so a killed write leaves nothing."""
    try:
        handle, is_named = os.open(draft.parent, os.O_TMPFILE | os.O_RDWR, 0o600), False
    except (AttributeError, OSError):
        flags = os.O_CREAT | os.O_EXCL | os.O_RDWR | getattr(os, "O_BINARY", 0)
        handle, is_named = os.open(draft, flags, 0o600), True
    with os.fdopen(handle, "wb") as file:
        yield file
        if not is_named:
            # Python follows the link in /proc only if it is given some descriptor as a folder.
            os.link(f"/proc/self/fd/{handle}", draft, src_dir_fd=handle)


@cache
def sweep_drafts(folder: Path) -> None:
    """Delete what killed writes left behind. Once a process, so that big folders stay cheap."""
    for draft in folder.glob(DRAFTS):
        with suppress(OSError):
            if time.time() - draft.stat().st_mtime > ABANDONED_AFTER:
                draft.unlink()


def sync_folder(folder: Path) -> None:
    """Make a new or deleted name outlive a power cut, on systems that can."""
    with suppress(OSError):
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


def write_private(path: StrPath, data: bytes) -> None:
    with replacing(path) as file:
        file.write(data)
