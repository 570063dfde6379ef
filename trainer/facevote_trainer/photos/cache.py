"""Remembering what each photo showed, so that retraining looks only at new ones.

The cache holds faces. It keeps only what the last training on a folder used, and nothing for a
folder that is gone.
"""

import hashlib
import os
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import platformdirs

from facevote.media.content import is_readable
from facevote_models.private import StrPath, private_folder, write_private
from facevote_trainer.photos.shots import Sample, Shot, fingerprint, look
from facevote_trainer.profiles.profile import Profile

REVISION = 6  # raise it when `look` changes what it returns
OWNER, DIGESTS = "photos-folder", "digests"
ENTRIES = "*.*"
SETTLED = 3  # seconds; a file that is younger may change again without its times showing it


def cache_root() -> Path:
    return platformdirs.user_cache_path("facevote") / "faces"


def cache_folder(photos: StrPath) -> Path:
    return cache_root() / hashlib.sha256(os.fsencode(Path(photos).resolve())).hexdigest()[:24]


def is_cached(photos: StrPath) -> bool:
    return any(cache_folder(photos).glob(ENTRIES))


def suffix(profile: Profile) -> str:
    """Names all that an entry depends on, besides its photo."""
    networks = hashlib.sha256(b"".join(profile.networks)).hexdigest()[:12]
    return f".{profile.name}-{networks}-{version('facevote')}-{REVISION}"


def look_once(entry: Path, first_look: Callable[[], list[Shot]]) -> list[Shot]:
    try:
        return [_unpack(shot) for shot in msgspec.msgpack.decode(entry.read_bytes())]
    except (OSError, ValueError, TypeError, KeyError):
        shots = first_look()
    write_private(entry, msgspec.msgpack.encode(shots, enc_hook=_pack))
    return shots


class FaceCache:
    def __init__(self, photos: StrPath, profile: Profile, enabled: bool = True) -> None:
        self._owner = os.fsencode(Path(photos).resolve())
        self._folder = cache_folder(photos)
        self._suffix = suffix(profile)
        self._profile, self._enabled = profile, enabled
        self._used: set[str] = set()
        self._known: dict[str, str] = {}  # each file's digest, by its stamp, at the last training
        self._digests: dict[str, str] = {}
        with suppress(OSError, ValueError):
            self._known = msgspec.json.decode(
                (self._folder / DIGESTS).read_bytes(), type=dict[str, str]
            )
        if enabled:
            private_folder(cache_root())
            write_private(private_folder(self._folder) / OWNER, self._owner)

    def look(self, path: Path) -> list[Shot]:
        if not (self._enabled and (digest := self._digest(path))):
            return look(path, self._profile)
        self._used.add(digest)
        return look_once(self._folder / (digest + self._suffix), lambda: look(path, self._profile))

    def _digest(self, path: Path) -> str:
        """A file that has not been touched is not read again."""
        if not is_readable(path):
            return ""
        now, status = time.time(), path.stat()
        facts = str(path), status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
        stamp = hashlib.sha256(ascii(facts).encode()).hexdigest()[:24]
        digest = self._known.get(stamp) or fingerprint(path)
        if now - max(status.st_mtime, status.st_ctime) > SETTLED:
            self._digests[stamp] = digest
        return digest

    def prune(self) -> None:
        for owner in cache_root().glob(f"*/{OWNER}"):
            if not Path(os.fsdecode(owner.read_bytes())).is_dir():
                shutil.rmtree(owner.parent, ignore_errors=True)
        for entry in self._folder.glob("*"):
            if entry.name != OWNER and entry.name.partition(".")[0] not in self._used:
                entry.unlink(missing_ok=True)
        if self._digests:
            write_private(self._folder / DIGESTS, msgspec.json.encode(self._digests))


def _pack(array: Any) -> tuple[str, tuple[int, ...], bytes]:
    return array.dtype.str, array.shape, array.tobytes()


def _unpack(shot: dict[str, Any]) -> Shot:
    def array(kind: str, shape: list[int], data: bytes) -> Any:
        return np.frombuffer(data, kind).reshape(shape)

    faces = [
        Sample(**face | {key: array(*face[key]) for key in ("descriptor", "appearance")})
        for face in shot["faces"]
    ]
    return Shot(faces, shot["time"], shot["problem"])
