"""A site's files.

site.sqlite    everything but the following
photos/        stripped to their pixels, under their ids; those to keep out too
faces/         what each photo showed, so that a training looks at it once
models/        one for each set of people that a door has, under its checksum
incoming/      uploads and backups on their way
imports/       lists and photos that wait to be imported
console.pem    the console's own key and certificate
"""

import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from facevote_console.errors import Unavailable
from facevote_console.limits import RESERVE_BYTES
from facevote_console.storage import drafts
from facevote_console.storage.locks import locked
from facevote_models.private import private_folder

DATABASE, CERTIFICATE = "site.sqlite", "console.pem"


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = root = root.absolute()
        self.database, self.certificate = root / DATABASE, root / CERTIFICATE
        self.photos, self.faces, self.models, self.incoming = (
            private_folder(root / name) for name in ("photos", "faces", "models", "incoming")
        )
        drafts.settle(root.resolve().parent)

    def model(self, checksum: str) -> Path:
        return self.models / f"{checksum}.onnx"

    @property
    def is_nearly_full(self) -> bool:
        return shutil.disk_usage(self.root).free < RESERVE_BYTES

    def check_room(self) -> None:
        if self.is_nearly_full:
            raise Unavailable("The console's disk is nearly full. Free some space, and try again.")

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        self.check_room()
        with tempfile.TemporaryDirectory(dir=self.incoming) as path, locked(Path(path)):
            yield Path(path)

    def keep_only(self, photo_ids: Callable[[], set[str]]) -> bool:
        """Delete the files of photos that are gone. Return False while a backup needs them."""
        drafts.settle(self.root.resolve().parent)  # a killed restore's copy may hold them too
        with suppress(BlockingIOError), locked(self.photos, wait=False):
            listed = [entry for each in (self.photos, self.faces) for entry in os.scandir(each)]
            kept = photo_ids()  # after the listing, so that a new photo is in both or neither
            for entry in listed:
                if entry.name.partition(".")[0] not in kept and not entry.name.startswith("."):
                    Path(entry).unlink(missing_ok=True)
            return True
        return False

    def clear_abandoned(self) -> None:
        """Delete what a killed upload or backup left."""
        for path in self.incoming.iterdir():
            with suppress(OSError), locked(path, wait=False):
                if time.time() - path.stat().st_ctime > 1:  # or it is about to be locked
                    shutil.rmtree(path)
