"""Accuracy at default settings, from raw pictures, through the exported graph.

python -m benchmarks.accuracy [eyes caltech lfw webcam covers cfp london masks blurred]

Of CFP, London and the masks, every other person is for tuning, and is left out here.
"""

import csv
import shutil
import sys
import tempfile
from collections import defaultdict
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from benchmarks.covers import covered
from benchmarks.data import DATA, NETWORKS
from benchmarks.peers import Stock, pictures
from facevote import Recognizer
from facevote.batch.workers import ordered_map
from facevote.faces.alignment import align
from facevote.faces.locating import locate, subject
from facevote.media.pictures import read_picture
from facevote.media.videos import read_frames
from facevote_trainer import train
from facevote_trainer.method.metrics import admitted_at
from facevote_trainer.method.recipe import Recipe
from facevote_trainer.photos.collection import collect
from facevote_trainer.photos.review import stack
from facevote_trainer.profiles.classic import Classic
from facevote_trainer.profiles.deep import Deep
from facevote_trainer.reporting.groups import Attempt, by_group, read_groups

SCRATCH = tempfile.TemporaryDirectory()


def trained(folder, profile="deep", **options):
    path = Path(SCRATCH.name, "model.onnx")
    train(folder, profile, models=NETWORKS, cache=False, **options).save(path)
    return Recognizer.load(path)


def ours(recognizer, images):
    """For each picture: who is let in, who is nearest, and the score."""

    def answer(image):
        picture, found = locate(recognizer.finder, image)
        if not found:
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
    """The whole face alone has no threshold, so only its first and last figures count."""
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


def covered_copies(recognizer, paths, truths, kind):
    random, images, kept = np.random.default_rng(0), [], []
    for path, truth in zip(paths, truths):
        picture = read_picture(path)
        if found := recognizer.finder.find(picture.pixels):
            images.append(covered(picture.pixels, subject(found, picture).landmarks, kind, random))
            kept.append(truth)
    return images, kept


def whole_face_alone(folder):
    """The same network and templates, with no regions."""
    profile = Deep(Recipe(), NETWORKS)
    people = collect(folder, None, profile, use_cache=False).people
    space = profile.neutral_space()
    templates = space.enrol(*stack(list(people.values()))).templates[-1, :, 0]

    def answer(image):
        picture, found = locate(profile.finder, image)
        if not found:
            return None, None, -np.inf
        face = align(picture.pixels, subject(found, picture), profile.alignment)
        scores = templates @ space.sketch(profile.describe(face)[None])[0, 0]
        return None, list(people)[scores.argmax()], scores.max()

    return lambda images: list(ordered_map(answer, images))


def covers():
    """LFW's probes and every other stranger are covered, before detection."""
    folder = DATA / "lfw/enrol"
    recognizer, stock, whole = (
        trained(folder),
        RememberingStock().enrol(folder),
        whole_face_alone(folder),
    )
    tried = [
        each for n, each in enumerate(zip(*probes("lfw", recognizer.people))) if each[1] or n % 2
    ]
    for kind in ("sunglasses", "mask"):
        images, truths = covered_copies(recognizer, *zip(*tried), kind)
        show(f"lfw, {kind}, deep", summary(ours(recognizer, images), truths))
        show(f"lfw, {kind}, whole face", summary(whole(images), truths))
        show(f"lfw, {kind}, stock", summary(stock.answers(images), truths))


def gathered(photos):
    folder = Path(tempfile.mkdtemp(dir=SCRATCH.name))
    for photo in photos:
        (folder / photo.parent.name).mkdir(exist_ok=True)
        shutil.copyfile(photo, folder / photo.parent.name / photo.name)
    return folder


def reported(folder):
    return sorted(each for each in (DATA / folder).iterdir() if each.is_dir())[1::2]


def in_two_turns(title, enrolled, tried, systems=("deep", "stock")):
    """Half of the people are enrolled and half are strangers, and then the other way round."""
    names, answers, truths = sorted({each.parent.name for each in enrolled}), defaultdict(list), []
    for members in (names[::2], names[1::2]):
        folder = gathered(each for each in enrolled if each.parent.name in members)
        truths += [each.parent.name if each.parent.name in members else None for each in tried]
        answers["deep"] += ours(trained(folder), tried)
        answers["stock"] += RememberingStock().enrol(folder).answers(tried)
        if "whole face" in systems:
            answers["whole face"] += whole_face_alone(folder)(tried)
    for system in systems:
        show(f"{title}, {system}", summary(answers[system], truths))
    return [
        Attempt(path.parent.name, bool(truth), answer[0] != truth)
        for path, truth, answer in zip(tried * 2, truths, answers["deep"])
    ]


def cfp():
    photos = [sorted(each.glob("frontal*")) for each in reported("cfp")]
    in_two_turns(
        "cfp", [x for own in photos for x in own[:4]], [x for own in photos for x in own[4:]]
    )


def london():
    for title, people in (
        ("london", reported("london")),
        ("all of london", DATA.glob("london/*/")),
    ):
        photos = [photo for each in people for photo in sorted(each.iterdir())]
        enrolled = [each for each in photos if each.name == "neutral_front.jpg"]
        attempts = in_two_turns(title, enrolled, [x for x in photos if x not in enrolled])
    print(*by_group(attempts, read_groups(DATA / "london/people.csv")), sep="\n")


def masks():
    people = [each.name for each in reported("masks/enrol")]
    enrolled, tried = (
        [x for name in people for x in sorted(DATA.glob(f"masks/{part}/{name}/*"))]
        for part in ("enrol", "probe")
    )
    in_two_turns("real masks", enrolled, tried, ("deep", "whole face", "stock"))


def blurred():
    """Twenty members and 600 strangers, all blurred by 5% to 15% of the eye distance."""
    random = np.random.default_rng(0)
    paths = pictures(DATA / "lfw/enrol")[:100] + pictures(DATA / "lfw/strangers")[:600]
    folder, finder = gathered(paths), Deep(Recipe(), NETWORKS).finder
    paths = [folder / path.parent.name / path.name for path in paths]
    for path in paths:
        left, right = finder.find(pixels := cv2.imread(str(path)))[0].landmarks[:2]
        soft = cv2.GaussianBlur(
            pixels, (0, 0), random.uniform(0.05, 0.15) * np.linalg.norm(left - right)
        )
        cv2.imwrite(
            str(path), (soft + random.normal(0, 3, soft.shape)).clip(0, 255).astype(np.uint8)
        )
    recognizer, stock = trained(members := gathered(paths[:100])), RememberingStock().enrol(members)
    for system, answers in (
        ("deep", ours(recognizer, paths[100:])),
        ("stock", stock.answers(paths[100:])),
    ):
        print(
            f"blurred, {system}: {sum(bool(each[0]) for each in answers)} of 600 strangers let in"
        )


if __name__ == "__main__":
    parts = {
        x.__name__: x for x in (eyes, caltech, lfw, webcam, covers, cfp, london, masks, blurred)
    }
    for chosen in sys.argv[1:] or parts:
        parts[chosen]()
