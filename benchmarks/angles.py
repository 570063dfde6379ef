"""Faces turned from the camera, through H.264 at a low bit rate, at the door's default settings.

python -m benchmarks.angles [--tuning]

Every other person is for tuning. Each is enrolled from two frontal photos; a turned one is then cut
out, and sways before a scene.
"""

import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from benchmarks import spoofing, staging
from benchmarks.data import DATA, NETWORKS
from benchmarks.door import NO_TURN
from benchmarks.spoofing import outcomes
from benchmarks.staging import EMPTY, STAY
from facevote_trainer import train

# The photos to enrol, and those to try.
SETS = {
    "imm": ("*-[12]?.jpg", "*-[34]?.jpg", "turned about 30 degrees (IMM)"),
    "london": ("*_front.jpg", "neutral_*quarter.jpg", "turned about 45 degrees (London)"),
}


def visit(photo, number):
    random, pixels = np.random.default_rng(number), cv2.imread(str(photo))
    face = staging.finder().find(pixels)[0]
    frames = staging.scene(staging.SCENES[number % 4], EMPTY + STAY, random)
    matrix = staging.placed(face, (320, 230), random.uniform(105, 170))
    mask, moves = staging.outline(face, pixels.shape), staging.tremor(STAY, random, 1.5)
    during = [
        staging.paste(frame, pixels, mask, staging.shifted(matrix, x, y))
        for frame, (x, y, _) in zip(frames[EMPTY:], moves)
    ]
    return staging.through_h264(staging.filmed(frames[:EMPTY] + during, random), 150)


def is_colour(person):
    return np.ptp(cv2.imread(str(next(person.iterdir()))), axis=2).mean() > 2


def main():
    for name, (enrolled, tried, kind) in SETS.items():
        people = sorted(each for each in (DATA / name).iterdir() if each.is_dir())
        people = list(filter(is_colour, people["--tuning" not in sys.argv :: 2]))
        with TemporaryDirectory() as folder:
            for person in people:
                (own := Path(folder, "photos", person.name)).mkdir(parents=True)
                for photo in person.glob(enrolled):
                    shutil.copyfile(photo, own / photo.name)
            train(own.parent, models=NETWORKS, cache=False).save(model := Path(folder, "m.onnx"))
            photos = [photo for person in people for photo in sorted(person.glob(tried))]
            trials = [
                (photo.parent.name, EMPTY, outcomes(model, visit(photo, number), extra=NO_TURN))
                for number, photo in enumerate(photos)
            ]
            spoofing.report_visits(kind, trials)


if __name__ == "__main__":
    main()
