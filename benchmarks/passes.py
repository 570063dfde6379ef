"""Guest passes at the camera: how many are read within a second, and what looking for them costs.

python -m benchmarks.passes [TRIALS]
"""

import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
import segno

from benchmarks.data import DATA
from facevote.media.videos import read_frames
from facevote_device.vision.passes import PassScanner
from facevote_device.vision.prepared_frame import PreparedFrame, thumbnail

FPS, BEFORE = 15, 8  # frames of the empty scene


def phone(code):
    """A dark case round a lit screen. The code itself is 168 of its 264 pixels across."""
    squares = np.array(segno.make_qr(code, error="m", boost_error=False).matrix, np.uint8)
    screen = np.pad(
        np.kron(1 - squares, np.ones((8, 8), np.uint8)), ((140, 140), (36, 36)), constant_values=1
    )
    return np.pad(35 + 190 * screen, 12, constant_values=20).astype(np.float32)


def held(code, scenes, random, width=70):
    """Frames in which a hand holds it up, tilted, with a patch of glare."""
    picture, (height, across) = phone(code), scenes[0].shape[:2]
    down, along = np.indices(picture.shape)
    spot = random.uniform((150, 50), (320, 215))
    glare = random.uniform(0.35, 0.7) * np.exp(
        -((down - spot[0]) ** 2 + (along - spot[1]) ** 2) / 5000
    )
    picture = cv2.GaussianBlur(picture + glare * (255 - picture), (0, 0), 1.3)
    axis, tilt = random.uniform(0, 2 * np.pi), np.radians(random.uniform(0, 30))
    turn = cv2.Rodrigues(np.array([0, 0, random.uniform(-0.5, 0.5)]))[0]
    turn = turn @ cv2.Rodrigues(tilt * np.array([np.cos(axis), np.sin(axis), 0]))[0]
    corners = np.float32([[0, 0], [1, 0], [1, 1], [0, 1]]) * picture.shape[::-1]
    space = np.pad(corners - corners.mean(0), ((0, 0), (0, 1))) @ turn.T * width / 168
    shape = space[:, :2] * 600 / (600 + space[:, 2:])
    place = random.uniform((0.25 * across, 0.3 * height), (0.75 * across, 0.7 * height))
    for scene in scenes:
        place += random.normal(0, 1, 2)
        matrix = cv2.getPerspectiveTransform(np.float32(corners), np.float32(shape + place))
        shown, cover = (
            cv2.warpPerspective(x, matrix, (across, height))[..., None]
            for x in (picture, np.ones_like(picture))
        )
        yield (shown + (1 - cover) * scene).clip(0, 255).astype(np.uint8)


def through_h264(frames, path, random):
    noisy = (
        cv2.add(x, random.normal(0, 3, (*x.shape[:2], 1)).repeat(3, 2), dtype=cv2.CV_8U)
        for x in frames
    )
    command = [
        "ffmpeg",
        "-v",
        "error",
        "-y",
        "-f",
        "rawvideo",
        "-pix_fmt",
        "bgr24",
        "-s",
        "640x480",
    ]
    command += [
        "-r",
        str(FPS),
        "-i",
        "-",
        "-c:v",
        "libx264",
        "-preset",
        "veryfast",
        "-tune",
        "zerolatency",
    ]
    command += ["-b:v", "500k", "-pix_fmt", "yuv420p", path]
    subprocess.run(command, input=b"".join(each.tobytes() for each in noisy), check=True)
    return [frame.pixels for frame in read_frames(path)]


def scanning(frames, interval=1 / FPS):
    scanner = PassScanner()
    scanner.is_wanted = True
    for number, pixels in enumerate(frames):
        prepared, began = (
            PreparedFrame(pixels, thumbnail(pixels), number * interval),
            time.process_time(),
        )
        yield scanner.scan(prepared), time.process_time() - began


def main(trials):
    random = np.random.default_rng(trials)
    scenes = {
        path.stem: [cv2.resize(x.pixels, (640, 480)) for x in islice(read_frames(path), 150)]
        for path in sorted(DATA.glob("scenes/*.mp4"))
    }
    scenes["corridor"] = [
        cv2.resize(cv2.imread(str(min(DATA.glob("scenes/corridor/*")))), (640, 480))
    ] * 150
    delays = []
    with tempfile.TemporaryDirectory() as scratch:
        for trial in range(trials):
            scene = list(scenes.values())[trial % len(scenes)][: BEFORE + FPS]
            code = "".join(random.choice(list("ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"), 20))
            frames = [*scene[:BEFORE], *held(code, scene[BEFORE:], random)]
            found = [
                codes
                for codes, _ in scanning(through_h264(frames, Path(scratch, "pass.mp4"), random))
            ]
            assert all(codes in ([], [code]) for codes in found)
            delays += [(found.index([code]) - BEFORE + 1) / FPS] if [code] in found else []
    print(f"Read within 1 s: {len(delays)} of {trials}; median {np.median(delays):.2f} s")
    for name, frames in scenes.items():
        seconds = [cost for _, cost in scanning((frames + frames[::-1]) * 3)][60:]
        print(f"Looking for passes in {name}: {FPS * np.mean(seconds):.2%} of a core")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 200)
