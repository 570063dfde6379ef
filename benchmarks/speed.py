"""Time, memory and accuracy, beside the peers.

python -m benchmarks.speed [single dlib large classic train batch start crowd archive door soak
                            adding events stream]
"""

import shutil
import subprocess
import sys
import time
from functools import partial

import cv2
import numpy as np

from benchmarks import crowd, door, growth
from benchmarks.data import DATA
from benchmarks.harness import (
    FACEVOTE,
    WORK,
    contest,
    copy,
    enrolled,
    environment,
    in_turn,
    people,
    repeated,
    show,
    timed,
)
from benchmarks.peers import pictures
from facevote import Recognizer
from facevote.faces.alignment import align
from facevote.faces.locating import subject
from facevote.media.pictures import read_picture
from facevote.session import open_session


def race(systems, task, *arguments, cores=1, rounds=3):
    runs = {
        each: partial(contest, each, task, enrolled(each), *arguments, cores=cores)
        for each in systems
    }
    return in_turn(runs, rounds)


def single():
    for cores in (1, 2):
        results = race(("deep", "stock"), "single", people() / "vga", cores=cores, rounds=5)
        show(f"One 640 x 480 picture, file to name, {cores} thread(s)", results, "ms")


def dlib():
    show("The same, 1 thread", race(("deep", "dlib"), "single", people() / "vga", rounds=1), "ms")


def large():
    """Phone photos are enlarged from the probes, and groups are six of them side by side."""
    probes = [cv2.imread(str(path)) for path in pictures(people() / "vga")]
    for kind in ("phone", "group", "video"):
        (WORK / kind / "all").mkdir(parents=True)
    for n in range(12):
        cv2.imwrite(str(WORK / f"phone/all/{n}.jpg"), cv2.resize(probes[8 * n], (4032, 3024)))
        six = probes[n::15][:6]
        group = np.vstack([np.hstack(six[:3]), np.hstack(six[3:])])
        cv2.imwrite(str(WORK / f"group/all/{n}.jpg"), group)
    copy(pictures(DATA / "webcam/visits")[::4], WORK / "video/all")
    for kind in ("phone", "group", "video"):
        show(f"Every face: {kind}, 1 core", race(("deep", "stock"), "every", WORK / kind), "ms")


def classic():
    for cores in (1, 2):
        results = race(("classic", "lbph"), "frames", people() / "vga", cores=cores)
        show(f"Classic, frame to name, {cores} thread(s)", results, "ms")
    recognizer = Recognizer.load(model := enrolled("classic") / "model.onnx")

    def aligned(folder):
        for path in pictures(folder):
            picture = read_picture(path)
            if found := recognizer.finder.find(picture.pixels):
                yield (
                    align(picture.pixels, subject(found, picture), recognizer.metadata.alignment),
                    path.parent.name,
                )

    (gallery, gallery_names), (probes, names) = (
        zip(*aligned(WORK / each)) for each in ("enrol", "probes")
    )
    np.savez(
        WORK / "aligned.npz",
        gallery=gallery,
        gallery_names=gallery_names,
        probes=probes,
        names=names,
    )
    show(
        f"Matching {len(probes)} aligned faces",
        race(("classic", "lbph"), "matching", WORK / "aligned.npz"),
        "ms",
    )
    session = open_session(str(model))
    full = [
        session.run(None, {"face": face, "shortlist": np.array([100])})[0][0] for face in probes
    ]
    right = np.mean(np.array(recognizer.people)[full] == names)
    print(
        f"  full shift search: rank1 {right:.1%}; the model is {model.stat().st_size / 1e6:.1f} MB"
    )


def train():
    folder, out = people() / "enrol", WORK / "scratch"
    out.mkdir(exist_ok=True)
    for systems in (("deep", "stock"), ("classic", "lbph")):
        runs = {each: partial(contest, each, "train", folder, out, cores=2) for each in systems}
        show("Train 100 x 5, API, 2 cores", in_turn(runs), "seconds")


def batch():
    model = enrolled("deep") / "model.onnx"
    for count in (200, 2000):
        (photos, claims), cores = repeated(count), 2
        api = partial(contest, "deep", cores=cores)
        runs = {
            "stock, naming each": partial(
                contest, "stock", "batch", enrolled("stock"), photos, cores=cores
            ),
            "identify, command": partial(timed, [*FACEVOTE, "identify", model, photos], cores),
            "identify, API": partial(api, "batch", model.parent, photos),
            "verify, command": partial(timed, [*FACEVOTE, "verify", model, claims], cores),
            "verify, API": partial(api, "verify", model.parent, claims),
            "evaluate, command": partial(timed, [*FACEVOTE, "evaluate", model, photos], cores),
            "evaluate, API": partial(api, "evaluate", model.parent, photos),
        }
        title = f"{count} pictures, start-up included, {cores} cores"
        show(title, in_turn(runs), "seconds", is_peer_first=True)


def start():
    picture = pictures(people() / "vga")[0]
    show(
        "Start to first name, API",
        race(("deep", "stock"), "start", picture, rounds=9),
        "seconds",
    )
    clip = pictures(DATA / "webcam/visits")[2]
    photos = shutil.copytree(WORK / "enrol", WORK / "with-webcam")
    shutil.rmtree(min(photos.iterdir()))
    copy((DATA / "webcam/enrol" / clip.parent.name).iterdir(), photos / clip.parent.name)
    timed([*FACEVOTE, "train", photos, "-o", model := WORK / "door.onnx"], 2)
    (config := WORK / "door.toml").write_text(door.NO_TURN)
    command = [*FACEVOTE, "door", model, "--source", clip, "--config", config]

    def first_grant():
        began = time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment()) as child:
            next(line for line in child.stdout if b" granted " in line)
            seconds = time.perf_counter() - began
        return {"seconds": seconds, "mb": timed(command, 2)["mb"]}

    runs = {
        "door, to the first grant": first_grant,
        "identify": partial(timed, [*FACEVOTE, "identify", model, picture], 2),
    }
    show("Start to first decision, command, 100 people", in_turn(runs, 5), "seconds")


def many_people():
    large = crowd.build(people())
    runs = {
        "100 people": partial(contest, "deep", "single", enrolled("deep"), WORK / "vga"),
        "10,000 (mostly synthetic)": partial(contest, "deep", "single", large, WORK / "vga"),
    }
    show("File to name against gallery size, 1 thread", in_turn(runs), "ms")
    crowd.compare_with_full_search(large / "model.onnx", pictures(WORK / "probes"))


def archive():
    def verify(count, cores, profile="deep"):
        command = [*FACEVOTE, "verify", enrolled(profile) / "model.onnx", repeated(count)[1]]
        return partial(timed, [*command, "-o", WORK / "results.csv"], cores)

    show(
        "verify 2,000 rows",
        in_turn({"2 cores": verify(2000, 2), "1 core": verify(2000, 1)}, 1),
        "seconds",
    )
    sizes = {f"{count:,} rows": verify(count, 2, "classic") for count in (2000, 50_000)}
    show("verify, classic, 2 cores", in_turn(sizes, 1), "seconds")


PARTS = {
    part.__name__: part for part in (single, dlib, large, classic, train, batch, start, archive)
}
PARTS |= {"crowd": many_people, "door": door.clips, "soak": door.soak}
PARTS |= {part.__name__: part for part in (growth.adding, growth.events, growth.stream)}

if __name__ == "__main__":
    for chosen in sys.argv[1:] or PARTS:
        PARTS[chosen]()
