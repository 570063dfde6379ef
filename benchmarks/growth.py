"""How time and memory grow with people, events and a camera's pixels."""

import shutil
import sqlite3
import subprocess
from contextlib import closing
from functools import partial

import numpy as np

from benchmarks import staging
from benchmarks.data import DATA
from benchmarks.harness import FACEVOTE, WORK, copy, enrolled, in_turn, people, show, timed
from benchmarks.peers import pictures
from facevote_device.audit.schema import LOG_VERSION, MIGRATIONS, code_of

STREAM_SIZE, STREAM_SECONDS, STREAM_FPS = (2592, 1944), 40, 15
DECODE = """
import sys
from facevote.media.videos import read_frames
for frame in read_frames(sys.argv[1]): pass
"""


def adding():
    """LFW's people with several photos first, and then those with one."""
    everyone = [sorted(each.iterdir()) for each in sorted((DATA / "lfw/background").iterdir())]
    everyone += [[path] for path in pictures(DATA / "lfw/strangers")]
    for count in (100, 1000):
        photos, chosen = people() / f"growing-{count}", everyone[:1000][:: 1000 // count]
        for files in chosen:
            copy(files, photos / files[0].parent.name)
        command = [*FACEVOTE, "train", photos, "-o", WORK / "growing.onnx"]
        newcomers = iter(sorted(DATA.glob("imm/*/")))

        def add_one(photos=photos, command=command, newcomers=newcomers):
            copy((person := next(newcomers)).iterdir(), photos / person.name)
            return timed(command, 2)

        title = f"facevote train, {count:,} people, {sum(map(len, chosen)):,} photos, 2 cores"
        show(title, in_turn({"first": partial(timed, command, 2)}, 1), "seconds")
        show("Then", in_turn({"adding one person": add_one}, 5), "seconds")
        shutil.rmtree(photos)


def events():
    runs = {}
    for count in (100_000, 1_000_000):
        with closing(sqlite3.connect(log := people() / f"{count}.sqlite")) as db, db:
            db.create_function("code_of", 2, code_of)
            db.executescript("".join(MIGRATIONS) + f"PRAGMA user_version = {LOG_VERSION}")
            db.executemany(
                "INSERT INTO events (stamp, time, event, code, person, reason, model, replay) "
                "VALUES (?, '2027-01-01T08:00:00.000+00:00', 'granted', 'face', ?, '', '', 0)",
                ((n, f"Person {n % 1000}") for n in range(count)),
            )
        command = [*FACEVOTE, "log", log, "-o", WORK / "log.csv"]
        runs[f"{count:,} events"] = partial(timed, command, 1)
    show("facevote log, to CSV", in_turn(runs, 1), "seconds")


def stream():
    """The door as a command, less its start on one second of the same."""
    random, files = np.random.default_rng(0), {}
    frames = staging.filmed(staging.scene("corridor", STREAM_FPS, random, STREAM_SIZE), random)
    raw = "-f rawvideo -pix_fmt bgr24 -s {}x{} -r {} -i -".format(*STREAM_SIZE, STREAM_FPS)
    coded = "-c:v libx264 -preset veryfast -pix_fmt yuv420p -b:v 6M -bf 0"
    for seconds in (1, STREAM_SECONDS + 1):
        files[seconds] = people() / f"empty-{seconds}.mp4"
    ffmpeg = ["ffmpeg", "-v", "error"]
    subprocess.run([*ffmpeg, *raw.split(), *coded.split(), files[1]], input=b"".join(frames))
    looped = ["-stream_loop", str(STREAM_SECONDS), "-i", files[1], "-c", "copy"]
    subprocess.run([*ffmpeg, *looped, files[STREAM_SECONDS + 1]], check=True)

    def per_frame(command):
        short, long = (timed([*command, path], 1) for path in files.values())
        spent = long["seconds"] - short["seconds"]
        return {"ms": 1000 * spent / (STREAM_SECONDS * STREAM_FPS), "mb": long["mb"]}

    door = [*FACEVOTE, "door", enrolled("deep") / "model.onnx", "--source"]
    runs = {
        "decoding alone": partial(per_frame, [FACEVOTE[0], "-c", DECODE]),
        "the door": partial(per_frame, door),
    }
    show("A frame of an empty 5-megapixel H.264 stream, 1 core", in_turn(runs), "ms")
