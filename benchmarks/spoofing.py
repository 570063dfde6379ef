"""Attacks and honest visits in which nobody turns, to measure the door's other checks.

python -m benchmarks.spoofing [--tuning] [--each N] [WORDS IN A KIND'S NAME]...

Visits are run with no turn required. Attacks are run at the default settings, and count as passed
if only the turn was missing.

The checks were tuned on p01, p04 and p06. The report uses the other people.
"""

import argparse
import shutil
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import cv2
import numpy as np

from benchmarks import scripts, staging
from benchmarks.data import DATA, NETWORKS
from benchmarks.door import NO_TURN, play, settings
from facevote.media.videos import Frame, read_frames
from facevote_device.rules import loading
from facevote_trainer import train

WEBCAM = DATA / "webcam"
ENROLLED_FROM = 22  # a one-clip person is enrolled from this frame on, and tried on earlier ones
IN_TIME = 5  # frames after the first with a face


class Film(NamedTuple):
    member: str
    frames: list
    first_with_a_face: int


def people(is_tuning):
    """The clips of those who try the door, and a stranger's."""
    patterns = ["visits/*/*"] if is_tuning else ["strangers/p08/*", "strangers/p1[02]/*"]
    stranger = next(WEBCAM.glob(f"strangers/{'p02' if is_tuning else 'p14'}/*"))
    return [clip for pattern in patterns for clip in sorted(WEBCAM.glob(pattern))], stranger


def enrol(folder):
    shutil.copytree(WEBCAM / "enrol", photos := folder / "photos", copy_function=shutil.copyfile)
    photos.chmod(0o700)
    for clip in people(False)[0]:
        (photos / clip.parent.name).mkdir()
        for number, frame in enumerate(list(read_frames(clip))[ENROLLED_FROM:]):
            cv2.imwrite(str(photos / clip.parent.name / f"{number}.png"), frame.pixels)
    train(photos, models=NETWORKS, cache=False).save(folder / "model.onnx")
    return folder / "model.onnx"


def workers():
    return ProcessPoolExecutor(mp_context=get_context("spawn"), initializer=_use_one_core)


def _use_one_core():
    cv2.setNumThreads(1)
    loading.MAX_THREADS = 1


def outcomes(model, frames, fps=staging.FPS, extra=""):
    """`extra` is more of the door's settings."""
    records = []
    play(
        (model, settings(extra)), (Frame(x, n / fps) for n, x in enumerate(frames)), records.append
    )
    return [each for each in records if each.event.kind in ("granted", "denied")]


def compose(kind, number, is_tuning):
    random, (clips, stranger) = np.random.default_rng([number, is_tuning]), people(is_tuning)
    prints = sorted(WEBCAM.glob(f"photo-attack/{'p0[14]' if is_tuning else 'p06'}/*"))
    member, printed = clips[number % len(clips)], prints[number % len(prints)]
    shown = staging.clip(member)[random.integers(8) :]
    scene = staging.SCENES[(number + number // len(clips)) % len(staging.SCENES)]
    cast = scripts.Cast(shown, staging.clip(stranger), staging.clip(printed), scene, random)
    return Film(member.parent.name, *scripts.film(kind, cast))


def trial(model, kind, *script):
    name, frames, first = compose(kind, *script)
    return name, first, outcomes(model, frames, extra=NO_TURN if kind in scripts.VISITS else "")


def report_visits(kind, trials):
    counts, codes = Counter(), Counter()
    for name, first, records in trials:
        grants = [each for each in records if each.event.kind == "granted"]
        counts["granted"] += [each.event.person for each in grants] == [name]
        counts["in 0.5 s"] += bool(grants) and grants[0].frame - first <= IN_TIME
        counts["one outcome"] += len(records) == scripts.PEOPLE_IN.get(kind, 1)
        codes.update(each.event.code for each in records if each.event.kind == "denied")
    print(f"  {kind:34}{len(trials):4}: {dict(counts)}, refusals {dict(codes)}", flush=True)


def report_attacks(kind, trials):
    passed = [
        n
        for n, (*_, records) in enumerate(trials)
        if any(x.event.code in ("face", "no-turn") for x in records)
    ]
    reasons = Counter(each.event.reason[-24:] for *_, records in trials for each in records)
    print(
        f"  {kind:34}{len(trials):4}: {len(passed)} passed {passed or ''} {dict(reasons)}",
        flush=True,
    )


def report_real(model):
    """Nothing here is composed, but for the empty seconds before each."""
    random, prints = np.random.default_rng(0), sorted(WEBCAM.glob("photo-attack/*/*"))
    clips = [[frame.pixels for frame in read_frames(clip)] for clip in prints]
    report_attacks("real prints, no scene", [(outcomes(model, clip),) for clip in clips])
    before = staging.filmed(staging.scene("corridor", staging.EMPTY, random), random)
    report_attacks("real prints, after a scene", [(outcomes(model, before + x),) for x in clips])
    # These people are no members, so `unknown` means that every other check was passed.
    shots = {int(x.stem): cv2.imread(str(x)) for x in sorted(DATA.glob("scenes/corridor/*"))}
    pairs = [[shots[number], shots[number + 1]] for number in shots if number + 1 in shots]
    films = (staging.filmed([shots[0]] * staging.EMPTY + pair * 12, random) for pair in pairs)
    codes = [[each.event.code for each in outcomes(model, film)] for film in films]
    print(f"  real arrivals in the corridor, two frames in turn: {list(filter(None, codes))}")


def parse_options(each):
    """Read which kinds of trial to run, on whom, and how often; `each` is the default count."""
    parser = argparse.ArgumentParser()
    parser.add_argument("words", nargs="*")
    parser.add_argument("--tuning", action="store_true")
    parser.add_argument("--each", type=int, default=each)
    return parser.parse_args()


def main():
    options = parse_options(each=32)
    attacks = scripts.ATTACKS | ({} if options.tuning else scripts.UNSEEN_ATTACKS)
    with TemporaryDirectory() as folder, workers() as pool:
        model = enrol(Path(folder))
        for kinds, report in ((scripts.VISITS, report_visits), (attacks, report_attacks)):
            for kind in kinds:
                if not options.words or any(word in kind for word in options.words):
                    runs = [
                        pool.submit(trial, model, kind, n, options.tuning)
                        for n in range(options.each)
                    ]
                    report(kind, [run.result() for run in runs])
        if not options.words or "real" in options.words:
            report_real(model)


if __name__ == "__main__":
    main()
