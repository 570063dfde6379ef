"""The door loop on the webcam clips, and a long replay with faults."""

import os
import sqlite3
import time
from collections import Counter
from contextlib import closing
from functools import cache
from itertools import chain, islice
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import cv2
import numpy as np
from gpiozero import Device
from gpiozero.pins.mock import MockFactory

from benchmarks import peers, staging
from benchmarks.accuracy import SCRATCH, stock_on_webcam, trained
from benchmarks.data import DATA
from benchmarks.staging import EMPTY, FPS
from facevote.media.videos import Frame, read_frames
from facevote_device.app.door import open_door
from facevote_device.rules import reloading
from facevote_device.rules.loading import load_model

LOG = Path(SCRATCH.name, "door.sqlite")
SOAK_FRAMES, SOAK_UNLOCK = 100_000, 0.5
DOOR_SIDE = 148  # at which the door searches a 640 x 480 frame for near faces
NO_TURN = "[recognition]\nrequire_turn = false"  # for clips in which nobody turns
load_once = cache(load_model)  # as a door does, and not for each visit


class Frames:
    is_replay, problem = True, None

    def __init__(self, frames):
        self.frames = frames

    def __iter__(self):
        return iter(self.frames)

    def reconnect(self):
        pass

    close = reconnect


def settings(extra=""):
    (config := LOG.with_name("door.toml")).write_text(f"{extra}\n[log]\npath = '{LOG}'")
    return config


def setup(extra=""):
    return trained(DATA / "webcam/enrol").path, settings(extra)


def play(files, frames, hear):
    """CPU seconds in all, and the seconds that each frame took."""
    listeners = [SimpleNamespace(name="benchmark", hear=hear)] if hear else []
    with (
        patch.object(reloading, "load_model", load_once),
        closing(open_door(*files, Frames(frames), listeners)) as door,
    ):
        cpu, marks = time.process_time(), [time.perf_counter()]
        while door.step():
            marks.append(time.perf_counter())
        return time.process_time() - cpu, np.diff(marks)


def stock_play(stock, clip):
    marks = [time.perf_counter()]
    for frame in read_frames(clip):
        stock.name(frame.pixels)
        marks.append(time.perf_counter())
    return np.diff(marks)


def play_visit(files, clip, hear):
    """The seconds that each frame took, after the clip's scene with its people painted out."""
    first, random = next(read_frames(clip)).pixels, np.random.default_rng(0)
    empty = staging.painted_out(first, staging.finder().find(first, smallest=40), 1.3)
    before = staging.filmed([empty] * EMPTY, random)
    frames = chain(before, (frame.pixels for frame in read_frames(clip)))
    return play(files, (Frame(x, n / FPS) for n, x in enumerate(frames)), hear)[1][EMPTY:]


def clips():
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(cores)])
    cv2.setNumThreads(1)
    loaded, stock = setup(), stock_on_webcam()
    stock.side = DOOR_SIDE
    print("\nThe door on one core, decoding included; stock has the same detector size")
    for folder in ("visits", "photo-attack", "strangers"):
        cpu, count, grants = np.zeros(2), 0, []
        for clip in (paths := peers.pictures(DATA / "webcam" / folder)):
            records = []
            ours, theirs = play_visit(loaded, clip, records.append), stock_play(stock, clip)
            cpu, count = np.add(cpu, (ours.sum(), theirs.sum())), count + len(ours)
            # Nobody turns in these clips, so the door follows each member's face to the end.
            granted = [x for x in records if x.event.person and x.event.code in ("face", "no-turn")]
            grants.append(
                [each.event.person for each in granted] == [clip.parent.name] or 2 * bool(granted)
            )
        print(
            f"  {folder:13}{len(paths)} clips: {grants.count(1)} named once, "
            f"{grants.count(2)} otherwise; "
            f"CPU a frame {1000 * cpu[0] / count:.2f} ms, "
            f"stock {1000 * cpu[1] / count:.1f} ms, {cpu[1] / cpu[0]:.1f}x"
        )
    for title, scene in empty_scenes().items():
        cpu, _ = play(loaded, (Frame(scene[n % len(scene)], n / 15) for n in range(1500)), None)
        print(f"  {title}, without decoding: {cpu / 100:.2%} of a core at 15 fps")
    os.sched_setaffinity(0, cores)


def empty_scenes():
    frames = [
        cv2.resize(f.pixels, (640, 480))
        for f in islice(read_frames(DATA / "video/one-by-one-person-detection.mp4"), 300)
    ]
    random = np.random.default_rng(0)
    still = [
        cv2.add(frames[0], random.integers(6, size=frames[0].shape, dtype=np.uint8))
        for _ in range(30)
    ]
    wide = staging.filmed(staging.scene("corridor", 30, random, (1920, 1080)), random)
    return {
        "an empty room": still,
        "an empty 1080p view": wide,
        "a plain wall": staging.filmed(staging.scene("plain wall", 30, random), random),
        "a waving tree": staging.scene("waving tree", 100, random),
        "people passing far off": frames,
    }


def resident_mb():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20


def faulty_frames(relay, faults, memory):
    """Visits, attacks and empty stretches, with a fault after every few."""
    random, empty = np.random.default_rng(0), empty_scenes()["an empty room"]
    others = sorted(DATA.glob("webcam/[sp]*/*/*"))[::7]
    chosen = [*sorted(DATA.glob("webcam/visits/*/*")), *others]
    clips = [staging.standing(empty, staging.clip(clip), (320, 240), 150) for clip in chosen]
    now, number = 0.1 * len(empty), 0
    yield from (Frame(pixels, n / 10) for n, pixels in enumerate(empty))
    while True:
        clip, fault = (
            clips[random.integers(len(clips))],
            random.choice(["frozen", "black", "noise", "resized", "dropped", "hang", "log"]),
        )
        scene = {
            "frozen": [clip[0]] * 40,
            "black": [clip[0] * 0] * 40,
            "noise": list(random.integers(256, size=(5, 480, 640, 3), dtype=np.uint8)),
            "resized": [frame[::2, ::2].copy() for frame in clip],
        }.get(fault, clip)
        if fault == "log" and faults["log"] == 3:  # each costs real seconds
            fault = "none"
        faults[str(fault)] += fault != "hang"
        now += 20 * (fault == "dropped")
        with closing(sqlite3.connect(LOG, timeout=30)) as rival:
            for pixels in scene + empty * 12:
                if fault == "hang" and relay.state and faults["hang"] < 8:
                    faults["hang"], fault = faults["hang"] + 1, None
                    time.sleep(3 * SOAK_UNLOCK)
                if fault == "log" and not rival.in_transaction:
                    rival.execute("BEGIN IMMEDIATE")  # the door's writes now fail
                now, number = now + 0.1, number + 1
                if number % 10_000 == 0:
                    memory.append(round(resident_mb()))
                yield Frame(pixels, now)


def soak():
    os.environ["GPIOZERO_PIN_FACTORY"], Device.pin_factory = "mock", MockFactory()
    relay, faults, events, memory = Device.pin_factory.pin(17), Counter(), Counter(), []
    lock = f"[lock]\npin = 17\nunlocks_on = 'high'\nseconds = {SOAK_UNLOCK}"
    loaded = setup(f"{NO_TURN}\n{lock}")
    frames = islice(faulty_frames(relay, faults, memory), SOAK_FRAMES)
    play(loaded, frames, lambda record: events.update([record.event.kind]))
    pulses = [state.timestamp for state in relay.states[1:] if not state.state]
    print(f"\nReplay of {SOAK_FRAMES:,} frames\n  faults: {dict(faults)}\n  events: {dict(events)}")
    print(f"  memory every 10,000 frames, MB, test clips included: {memory}")
    print(
        f"  {len(pulses)} pulses, the longest {max(pulses):.3f} s of {SOAK_UNLOCK} s; "
        f"left open: {bool(relay.state)}"
    )
