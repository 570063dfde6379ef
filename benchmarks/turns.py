"""Real turns of the head, and attacks on the turn, through the door at its default settings.

python -m benchmarks.turns [--tuning] [--each N] [WORDS IN A KIND'S NAME]...
"""

import shutil
from collections import Counter
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

import cv2
import numpy as np

from benchmarks import staging, turn_scripts
from benchmarks.data import DATA, NETWORKS
from benchmarks.figures import stills, takes
from benchmarks.spoofing import outcomes, parse_options, workers
from benchmarks.turn_scripts import ATTACKS, TURN_BEGINS, VISITS, Cast
from facevote.faces.quality import pick_varied
from facevote_trainer import train

A_TURN, IN_TIME = 25, 1.0  # degrees, and seconds from then
INFRARED = "[modes]\ninfrared_face = true"


class Trial(NamedTuple):
    person: str
    codes: list[str]  # of its outcomes
    is_named: bool
    delay: float | None  # seconds from the turn to the grant, if there was one
    degrees: float  # that the head had turned by then


def enrol(folder, is_tuning):
    """People who turn have one clip each, so they are enrolled from its frontal frames."""
    for take in takes(is_tuning):
        if not (own := folder / "photos" / take.person).exists():
            own.mkdir(parents=True)
            fronts = [x.pixels[..., :3].copy() for x in take.figures if abs(x.yaw) < 20]
            for number in pick_varied([x[60:200, 122:262] for x in fronts], 6):
                cv2.imwrite(str(own / f"{number}.png"), fronts[number])
    for name in {name for name, _ in stills(is_tuning)}:
        (own := folder / "photos" / name).mkdir()
        for path in [*DATA.glob(f"london/{name}/*front*"), *DATA.glob(f"webcam/enrol/{name}/*")]:
            shutil.copyfile(path, own / path.name)
    train(folder / "photos", models=NETWORKS, cache=False).save(folder / "model.onnx")
    return folder / "model.onnx"


def draw_cast(number, is_tuning):
    """Each person comes equally often. The strangers of the report are the people of the tuning."""
    random, people = np.random.default_rng([number, is_tuning]), takes(is_tuning)
    names = sorted({take.person for take in people})
    own = [take for take in people if take.person == names[number % len(names)]]
    others, photos = takes(True), stills(is_tuning) + [(x.person, x.front) for x in people]
    lap = number // len(names)
    return Cast(
        own[lap % len(own)],
        others[random.integers(len(others))],
        photos[random.integers(len(photos))][1],
        staging.SCENES[(number + lap // 2) % len(staging.SCENES)],
        (15, 10)[lap % 2],
        random,
    )


def trial(model, kind, number, is_tuning):
    cast = draw_cast(number, is_tuning)
    cast = cast._replace(random=np.random.default_rng([number, is_tuning, *kind.encode()]))
    frames, take = turn_scripts.film(kind, cast), cast.member
    records = outcomes(model, frames, cast.fps, INFRARED if "infrared" in kind else "")
    codes, is_named = [x.event.code for x in records], any(x.event.person for x in records)
    if not (grant := next((x for x in records if x.event.kind == "granted"), None)):
        return Trial(take.person, codes, is_named, None, 0)
    assert kind not in VISITS or grant.event.person == take.person
    time = grant.frame / cast.fps - TURN_BEGINS
    degrees = max(abs(x.yaw - take.figures[0].yaw) for x in take.figures if x.time <= max(time, 0))
    return Trial(take.person, codes, is_named, time - take.turned_by(A_TURN), degrees)


def report_visits(kind, trials):
    granted, named = [x for x in trials if x.delay is not None], sum(x.is_named for x in trials)
    missed = Counter(
        f"{each.person} {'+'.join(each.codes)}"
        for each in trials
        if each.delay is None or each.delay > IN_TIME
    )
    print(
        f"  {kind:36}{len(trials):4}: {named} named, {len(granted)} granted, "
        f"{len(trials) - missed.total()} within {IN_TIME:g} s of a turn of {A_TURN} degrees; "
        f"median {median([x.degrees for x in granted] or [0]):.0f} degrees; others {dict(missed)}",
        flush=True,
    )


def report_attacks(kind, trials):
    passed = [number for number, each in enumerate(trials) if each.delay is not None]
    codes = Counter(code for each in trials for code in each.codes)
    named = sum(each.is_named for each in trials)
    print(
        f"  {kind:36}{len(trials):4}: {len(passed)} granted {passed or ''}; "
        f"{named} passed all but the turn; {dict(codes)}",
        flush=True,
    )


def main():
    options = parse_options(each=36)
    with TemporaryDirectory() as folder, workers() as pool:
        model = enrol(Path(folder), options.tuning)
        for title, kinds in {"Members who turn": VISITS, **ATTACKS}.items():
            print(title)
            for kind in kinds:
                is_chosen = not options.words or any(word in kind for word in options.words)
                if is_chosen and not (options.tuning and kind.startswith("*")):
                    runs = [
                        pool.submit(trial, model, kind, number, options.tuning)
                        for number in range(options.each)
                    ]
                    report = report_visits if kinds is VISITS else report_attacks
                    report(kind, [run.result() for run in runs])


if __name__ == "__main__":
    main()
