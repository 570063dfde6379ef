"""Writing files that only their owner can read, and that are whole or absent."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from facevote_models.errors import FacevoteError

StrPath = str | os.PathLike[str]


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
    handle, draft = tempfile.mkstemp(dir=target.parent, prefix=".facevote-", suffix=".partial")
    try:
        with os.fdopen(handle, "wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        Path(draft).replace(target)
    except OSError as error:
        if error.filename is None and not isinstance(error, ConnectionError):
            error.filename = os.fspath(path)
        raise
    finally:
        Path(draft).unlink(missing_ok=True)


def write_private(path: StrPath, data: bytes) -> None:
    with replacing(path) as file:
        file.write(data)
