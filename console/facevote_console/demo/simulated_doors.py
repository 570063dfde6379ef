"""The demo's doors: the real program, with a drawn camera and no lock."""

import logging
import threading
import time
from collections.abc import Callable, Generator, Iterator
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from queue import Full, Queue
from typing import Any

import msgspec
import numpy as np

from facevote.media.pictures import Array
from facevote_console.demo.made_up_site import CAST, OWNER, STAFF
from facevote_console.doors import doors
from facevote_console.errors import Conflict, NotFound
from facevote_console.site.core import Site
from facevote_device.app.door import Door
from facevote_device.hardware.cameras.sources import LiveCamera
from facevote_device.state.folder import PAIRING, DoorState
from facevote_device.sync.pairing import catch_up, greet
from facevote_models.errors import FacevoteError
from facevote_models.private import private_folder
from facevote_trainer.doorstep import (
    cut_out,
    held_up_picture,
    scene,
    still_visitor,
    turning_visitor,
)
from facevote_trainer.photos.orl import read_orl

SETTINGS = '[log]\npath = "door.sqlite"\n[console]\nremote_unlock = true\n'
STRANGER, UNSEEN_PHOTO = 27, 6
SETTLING = 3.0  # seconds
BETWEEN = 3.5  # seconds, so that the next visitor outstays a door's pause after many refusals
FPS = 12  # more than a turn needs, so that a busy machine may drop a few

Frames = Callable[[np.random.Generator], Iterator[Array]]
logger = logging.getLogger(__name__)


class SimulatedDoors:
    def __init__(self, site: Site, url: str, scratch: Path) -> None:
        self._visits = _visits()
        self.visitors = list(self._visits)
        self._waiting: dict[str, Queue[Frames]] = {x.id: Queue(5) for x in doors.every(site)}
        self._closed = threading.Event()
        self._threads = [
            threading.Thread(
                target=self._run,
                args=[id, url, doors.new_code(site, OWNER, id), scratch / id],
                daemon=True,
            )
            for id in self._waiting
        ]
        self.send(next(iter(self._waiting)), "A stranger")  # so that there is one to review
        for thread in self._threads:
            thread.start()

    def send(self, door: str, visitor: str) -> None:
        if door not in self._waiting or visitor not in self._visits:
            raise NotFound("The demo has no such door or visitor.")
        try:
            self._waiting[door].put_nowait(self._visits[visitor])
        except Full:
            raise Conflict("There is a queue at that door. Wait a moment.") from None

    def close(self) -> None:
        self._closed.set()
        for thread in self._threads:
            thread.join(5)

    def _run(self, id: str, url: str, code: str, folder: Path) -> None:
        (config := private_folder(folder) / "door.toml").write_text(SETTINGS)
        try:
            (state := DoorState(config)).write(PAIRING, msgspec.json.encode(greet(url, code)[0]))
            catch_up(state, folder / "door.sqlite", until_trained=True)
            camera = LiveCamera(lambda: self._film(self._waiting[id]))
            Door(folder / "model.onnx", config, camera, pins=_no_pins).run(self._closed.is_set)
        except FacevoteError as error:
            if not self._closed.wait(1):  # the console stops just before its doors do
                logger.error("A demo door stopped: %s", error)

    def _film(self, waiting: Queue[Frames]) -> Generator[Array, None, None]:
        random = np.random.default_rng()
        empty = [scene([], random) for _ in range(FPS)]

        def nobody(seconds: float) -> Iterator[Array]:
            return islice(cycle(empty), int(seconds * FPS))

        def script() -> Iterator[Array]:
            yield from nobody(SETTLING)
            while True:
                if not waiting.empty():
                    yield from waiting.get()(random)
                    yield from nobody(BETWEEN)
                yield from nobody(2 / FPS)

        due = time.monotonic()
        for frame in script():
            # The time that it took to draw the frame is part of the wait.
            now = time.monotonic()
            due = max(due + 1 / FPS, now)
            time.sleep(due - now)
            yield frame


def _visits() -> dict[str, Frames]:
    """Return what each button on the page shows to a camera."""
    faces = {name: read_orl(number, UNSEEN_PHOTO) for name, number in CAST.items()}
    pictured, forgetful, *_ = STAFF
    return {
        **{name: partial(turning_visitor, face) for name, face in faces.items()},
        f"{forgetful}, not turning": partial(still_visitor, faces[forgetful]),
        "A stranger": partial(still_visitor, read_orl(STRANGER, UNSEEN_PHOTO)),
        f"A picture of {pictured}": partial(held_up_picture, faces[pictured]),
        f"A cut-out of {pictured}": partial(cut_out, faces[pictured]),
    }


def _no_pins(number: int) -> Any:
    raise FacevoteError("the demo has no pins")
