"""The demo's cameras: drawn visitors, served as MJPEG on loopback."""

import secrets
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import cycle, islice
from queue import Empty, Queue

import numpy as np

from facevote.media.pictures import Array, encode
from facevote_console.demo.doorbell import waiting_visitor
from facevote_console.demo.made_up_site import CAST, STAFF
from facevote_trainer.doorstep import (
    cut_out,
    held_up_picture,
    scene,
    still_visitor,
    turning_visitor,
)
from facevote_trainer.photos.orl import read_orl

STRANGER, UNSEEN_PHOTO = 27, 6
SETTLING = 5.0  # seconds of an empty view, in which a door that has just started learns its scene
BETWEEN = 3.5  # seconds, so that the next visitor outstays a door's pause after many refusals
FPS = 12  # more than a turn needs, so that a busy machine may drop a few
LONGEST_QUEUE = 5

Visit = Callable[[np.random.Generator], Iterator[Array]]


def visits() -> dict[str, Visit]:
    """Return what each button on the page shows to a camera."""
    faces = {name: read_orl(number, UNSEEN_PHOTO) for name, number in CAST.items()}
    pictured, forgetful, *_ = STAFF
    return {
        **{name: partial(turning_visitor, face) for name, face in faces.items()},
        f"{forgetful}, not turning": partial(still_visitor, faces[forgetful]),
        "A stranger": partial(still_visitor, read_orl(STRANGER, UNSEEN_PHOTO)),
        "A visitor who waits": partial(waiting_visitor, read_orl(STRANGER, UNSEEN_PHOTO)),
        f"A picture of {pictured}": partial(held_up_picture, faces[pictured]),
        f"A cut-out of {pictured}": partial(cut_out, faces[pictured]),
    }


class DrawnCamera(ThreadingHTTPServer):
    """Shows an empty doorway, and each visit that is put in `waiting`."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Streamer)
        self.waiting: Queue[Visit] = Queue(LONGEST_QUEUE)
        self.path = f"/{secrets.token_hex(8)}.mjpg"  # a second viewer would use up visits
        self.url = f"http://127.0.0.1:{self.server_port}{self.path}"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def close(self) -> None:
        self.shutdown()
        self.server_close()

    def jpegs(self) -> Iterator[bytes]:
        random = np.random.default_rng()
        empty = cycle([encode(scene([], random)) for _ in range(FPS)])
        yield from islice(empty, int(SETTLING * FPS))
        while True:
            with suppress(Empty):
                visit = self.waiting.get_nowait()
                yield from map(encode, visit(random))
                yield from islice(empty, int(BETWEEN * FPS))
            yield next(empty)


class _Streamer(BaseHTTPRequestHandler):
    server: DrawnCamera

    def handle(self) -> None:
        with suppress(OSError):  # its door has stopped
            super().handle()

    def do_GET(self) -> None:
        if self.path != self.server.path:
            return self.send_error(404)
        self.send_response(200)
        self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
        self.end_headers()
        due = time.monotonic()
        for jpeg in self.server.jpegs():
            # The time that it took to draw the frame is part of the wait.
            now = time.monotonic()
            due = max(due + 1 / FPS, now)
            time.sleep(due - now)
            head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(jpeg)}\r\n\r\n"
            self.wfile.write(head.encode() + jpeg + b"\r\n")

    def log_message(self, *_: object) -> None:
        pass
