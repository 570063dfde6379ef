"""Accuracy at default settings, from raw pictures, through the exported graph.

python -m benchmarks.accuracy [eyes caltech lfw webcam covers]
"""

import csv
import shutil
import sys
import tempfile
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from benchmarks.covers import covered
from benchmarks.data import DATA, NETWORKS
from benchmarks.peers import Stock, pictures
from facevote import Recognizer
from facevote.batch.workers import ordered_map
from facevote.media.pictures import read_picture
from facevote.media.videos import read_frames
from facevote.recognizer import subject
from facevote_trainer import train
from facevote_trainer.method.metrics import admitted_at
from facevote_trainer.method.recipe import Recipe
from facevote_trainer.profiles.classic import Classic

SCRATCH = tempfile.TemporaryDirectory()


def trained(folder, profile="deep", **options):
    path = Path(SCRATCH.name, "model.onnx")
    train(folder, profile, models=NETWORKS, cache=False, **options).save(path)
    return Recognizer.load(path)


def ours(recognizer, images):
    """For each picture: who is let in, who is nearest, and the score."""

    def answer(image):
        picture = read_picture(image)
        if not (found := recognizer.finder.find(picture.pixels)):
            return None, None, -np.inf
        face = recognizer.match(picture, subject(found, picture))
        return face.person, face.nearest, face.score

    return list(ordered_map(answer, images))


class RememberingStock(Stock):
    """Describes each file once, however many galleries it is tried against."""

    side = 320  # the larger of our two sizes, at which it is more accurate

    def __init__(self):
        super().__init__()
        self.from_file = cache(lambda path: Stock.describe(self, cv2.imread(str(path))))

    def read(self, path):
        return path

    def describe(self, image):
        return self.from_file(image) if isinstance(image, Path) else super().describe(image)

    def answers(self, images):
        named = [self.name(image) for image in images]
        return [(name if score >= self.threshold else None, name, score) for name, score in named]


def summary(answers, truths):
    """`truths` has None for a stranger."""
    own = [(answer, truth) for answer, truth in zip(answers, truths) if truth]
    strangers = [answer for answer, truth in zip(answers, truths) if not truth]
    genuine = np.array([a[2] if a[1] == truth else -np.inf for a, truth in own])
    return {
        "rank1": float(np.isfinite(genuine).mean()),
        "admitted": sum(answer[0] == truth for answer, truth in own),
        "enrolled": len(own),
        "let_in": sum(answer[0] is not None for answer in strangers),
        "strangers": len(strangers),
        "at_1%": admitted_at(genuine, np.array([answer[2] for answer in strangers]), 0.01),
    }


def show(title, result):
    print(
        f"{title:34} rank 1 {result['rank1']:6.1%}  "
        f"admitted {result['admitted']}/{result['enrolled']} "
        f"({result['admitted'] / result['enrolled']:.1%})  "
        f"strangers let in {result['let_in']}/{result['strangers']} "
        f"({result['let_in'] / result['strangers']:.2%})  "
        f"admitted at 1% false accepts {result['at_1%']:.1%}",
        flush=True,
    )


def probes(name, people):
    paths = pictures(DATA / name / "probe") + pictures(DATA / name / "strangers")
    return paths, [path.parent.name if path.parent.name in people else None for path in paths]


def eye_errors(finder):
    """For each IMM picture, the worse eye's error as a share of the eye distance."""
    with (DATA / "imm/eyes.csv").open() as file:
        for image, *numbers in list(csv.reader(file))[1:]:
            truth = np.array(numbers, float).reshape(2, 2)
            found = finder.find(read_picture(DATA / "imm" / image).pixels)
            error = (
                np.linalg.norm(found[0].landmarks[:2] - truth, axis=1).max() if found else np.inf
            )
            yield error / np.linalg.norm(truth[0] - truth[1])


def eyes():
    errors = np.array(list(eye_errors(Classic(Recipe()).finder)))
    print(f"imm, classic: both eyes within 0.10 on {(errors <= 0.1).sum()}/{len(errors)}")


def household(people):
    folder = Path(tempfile.mkdtemp(dir=SCRATCH.name))
    for name in people:
        shutil.copytree(DATA / "caltech/enrol" / name, folder / name, copy_function=shutil.copyfile)
        (folder / name).chmod(0o700)
    return folder


def caltech():
    """Every person alone, seven households of three, and all seven. The rest are strangers."""
    everyone, stock = (
        sorted(path.name for path in (DATA / "caltech/enrol").iterdir()),
        RememberingStock(),
    )
    for size in (1, 3, 7):
        groups = {tuple(sorted((everyone * 2)[at : at + size])) for at in range(len(everyone))}
        for system in ("deep", "classic", "stock"):
            answers, truths = [], []
            for people in sorted(groups):
                paths, labels = probes("caltech", people)
                truths += labels
                if system == "stock":
                    answers += stock.enrol(household(people)).answers(paths)
                else:
                    answers += ours(trained(household(people), system), paths)
            show(f"caltech, {size} enrolled, {system}", summary(answers, truths))


def lfw():
    recognizer = trained(DATA / "lfw/enrol")
    paths, truths = probes("lfw", recognizer.people)
    show("lfw, deep", summary(ours(recognizer, paths), truths))
    show("lfw, stock", summary(RememberingStock().enrol(DATA / "lfw/enrol").answers(paths), truths))


def clip_frames(folder):
    clips = pictures(DATA / "webcam" / folder)
    return [(frame.pixels, clip.parent.name) for clip in clips for frame in read_frames(clip)]


def stock_on_webcam():
    stock, frames = RememberingStock(), clip_frames("enrol")[::3]
    stock.names = [name for _, name in frames]
    stock.fit([stock.describe(pixels) for pixels, _ in frames])
    return stock


def webcam():
    visits, strangers = clip_frames("visits"), clip_frames("strangers")
    frames = [pixels for pixels, _ in visits + strangers]
    truths = [name for _, name in visits] + [None] * len(strangers)
    show("webcam frames, deep", summary(ours(trained(DATA / "webcam/enrol"), frames), truths))
    show("webcam frames, stock", summary(stock_on_webcam().answers(frames), truths))


def covers():
    """LFW's probes and strangers alike are covered, before detection."""
    recognizer, stock = trained(DATA / "lfw/enrol"), RememberingStock().enrol(DATA / "lfw/enrol")
    faces = []
    for path, truth in zip(*probes("lfw", recognizer.people)):
        picture = read_picture(path)
        if found := recognizer.finder.find(picture.pixels):
            faces.append((picture.pixels, subject(found, picture).landmarks, truth))
    for kind in ("sunglasses", "mask"):
        random, truths = np.random.default_rng(0), [truth for _, _, truth in faces]
        images = [covered(pixels, landmarks, kind, random) for pixels, landmarks, _ in faces]
        show(f"lfw, {kind}, deep", summary(ours(recognizer, images), truths))
        show(f"lfw, {kind}, stock", summary(stock.answers(images), truths))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (eyes, caltech, lfw, webcam, covers)}
    for chosen in sys.argv[1:] or parts:
        parts[chosen]()
