"""The live picture's age and rate in a real browser, and what watching it costs a door.

python -m benchmarks.live_picture [age grants cost]
"""

import os
import shutil
import sys
import threading
import time
from contextlib import ExitStack, contextmanager, nullcontext
from datetime import datetime
from functools import cache
from pathlib import Path
from statistics import median, quantiles

import cv2
import numpy as np
from playwright.sync_api import sync_playwright

from benchmarks.console import fresh, show
from browsing import PHONE, press, sign_in_as_first_owner
from consoles import ADA, Console
from doors import TURN, frames_of
from facevote.media.pictures import encode
from facevote_console.limits import MAX_WATCHERS
from support import wait_until

SECONDS, VISITS, SIZE = 30, 20, (640, 480)
BITS, SQUARE = 24, 24  # each frame shows the time in milliseconds, as a row of squares
SETTINGS = "[recognition]\nrequire_spoof_check = false\n"  # the visitors are drawn
READ_EACH_PICTURE = """([bits, square]) => {
  window.drawn = [];
  const draw = CanvasRenderingContext2D.prototype.drawImage;
  CanvasRenderingContext2D.prototype.drawImage = function (...given) {
    draw.apply(this, given);
    const row = this.getImageData(0, square / 2, bits * square, 1).data;
    let taken = 0;
    for (let bit = 0; bit < bits; bit++) taken += (row[4 * square * (bit + 0.5)] > 127) << bit;
    drawn.push({ at: Date.now(), taken });
  };
}"""


class Film:
    """What a camera shows, in a loop. It notes when its first frame was asked for."""

    def __init__(self, person, finish=encode):
        self._stills, self._finish = stills_of(person), finish
        self.began, self._first = None, 0

    def __len__(self):
        return sys.maxsize

    def __getitem__(self, number):
        if self.began is None:
            self.began, self._first = time.time(), number
        return self._finish(self._stills[(number - self._first) % len(self._stills)])


@cache
def stills_of(person):
    return [cv2.resize(each, SIZE) for each in frames_of((TURN, person) if person else (TURN,))]


def with_the_time(pixels):
    now, pixels = int(time.time() * 1000), pixels.copy()
    squares = np.repeat([255 * (now >> bit & 1) for bit in range(BITS)], SQUARE)
    pixels[:SQUARE, : len(squares)] = squares[:, None]
    return encode(pixels)


@contextmanager
def running_door():
    work = fresh("live-picture")
    with Console(work / "site", profile="deep") as console:
        console.add("Ada", ADA)
        door = console.pair(work / "door", settings=SETTINGS)
        door.camera.showing = Film(None)
        with door:
            yield console, door.sync()


def age():
    """From the camera's making a frame to its being drawn on Now."""
    with running_door() as (console, door), sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(**PHONE)
        page.goto(console.link())
        sign_in_as_first_owner(page)
        for title, person in (("An empty doorway", None), ("A visitor", ADA)):
            door.camera.showing = Film(person, with_the_time)
            page.get_by_role("button", name="Live picture").wait_for()
            page.evaluate(READ_EACH_PICTURE, [BITS, SQUARE])
            pressed = time.time()
            press(page, "Live picture")
            page.wait_for_timeout(1000 * SECONDS)
            drawn = page.evaluate("drawn")
            report(title, drawn, pressed)
            page.reload()


def report(title, drawn, pressed):
    """A picture goes on ageing while it is shown, so its age when it is replaced counts too."""
    at, taken = (np.array([each[key] for each in drawn]) for key in ("at", "taken"))
    new, replaced = (at - taken) % 2**BITS / 1000, (at[1:] - taken[:-1]) % 2**BITS / 1000
    print(f"{title}: {1000 * (len(at) - 1) / (at[-1] - at[0]):.1f} pictures a second")
    print(f"  The first came {at[0] / 1000 - pressed:.2f} s after the press")
    for moment, ages in (("drawn", new), ("replaced", replaced)):
        usual, high = median(ages), quantiles(ages, n=20)[-1]
        print(f"  Age when {moment}: median {usual:.2f} s, 95% {high:.2f}, at most {max(ages):.2f}")


@contextmanager
def watching(browser, door):
    """Ask for pictures as the page does, without a real browser's share of the processors."""
    token = next(value for name, value in browser.cookies.items() if name.endswith("-form"))
    headers, stopped, taken = {"x-csrftoken": token, "x-facevote": "refresh"}, threading.Event(), []

    def watch():
        browser.post(f"/doors/{door.id}/watch", headers=headers).raise_for_status()
        while not stopped.is_set():
            after = {"after": taken[-1]} if taken else {}
            answer = browser.get(f"/doors/{door.id}/picture", params=after, headers=headers)
            if "x-taken" in answer.raise_for_status().headers:
                taken.append(answer.headers["x-taken"])

    (thread := threading.Thread(target=watch)).start()
    try:
        wait_until(lambda: taken)
        yield
        assert thread.is_alive()
    finally:
        stopped.set()
        thread.join()


def seconds_to_grant(door):
    count = len(door.events("granted"))
    door.camera.showing = film = Film(ADA)
    grant = wait_until(lambda: door.events("granted")[count:], pause=0.2)[0]
    door.camera.showing = Film(None)
    return datetime.fromisoformat(grant["time"]).timestamp() - film.began


def grants():
    """From a visitor's first frame to the grant. The cases take turns, so they share any drift."""
    with running_door() as (console, door):
        browsers = [console.browser()]
        browsers += [console.browser("/sign-in") for _ in range(MAX_WATCHERS - 1)]
        times = {0: [], 1: [], MAX_WATCHERS: []}
        for _ in range(VISITS):
            for count, seconds in times.items():
                time.sleep(3)  # the last visit ends, and the door stops sending
                with ExitStack() as watchers:
                    for browser in browsers[:count]:
                        watchers.enter_context(watching(browser, door))
                    seconds.append(seconds_to_grant(door))
    for count, seconds in times.items():
        show(f"From the first frame to the grant, with {count} watching", seconds)


def processor_seconds(process):
    fields = Path(f"/proc/{process.child.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def cost():
    """The share of a core that each process takes, with an empty doorway."""
    with running_door() as (console, door):
        browser = console.browser()
        time.sleep(5)  # the door learns its scene
        for title, how in (("Unwatched", nullcontext()), ("Watched", watching(browser, door))):
            with how:
                before = [processor_seconds(each) for each in (door, console)]
                time.sleep(SECONDS)
                used = np.subtract([processor_seconds(each) for each in (door, console)], before)
            print(f"{title}: the door {used[0] / SECONDS:.1%}, the console {used[1] / SECONDS:.1%}")


if __name__ == "__main__":
    for name in sys.argv[1:] or ("age", "grants", "cost"):
        {"age": age, "grants": grants, "cost": cost}[name]()
