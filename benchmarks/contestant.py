"""One system doing one task, through its Python API. Prints its own timing as JSON."""

import json
import os
import sys
import time
from itertools import takewhile
from multiprocessing import Pool
from operator import itemgetter
from pathlib import Path
from statistics import mean, median

import cv2

from benchmarks import peers

CORES = len(os.sched_getaffinity(0))


class Ours:
    def __init__(self, profile):
        self.profile = profile

    def enrol(self, folder):
        from facevote_trainer import train

        self.model = train(folder, self.profile, cache=False)
        return self

    def save(self, folder):
        self.model.save(folder / "model.onnx")

    def load(self, folder, threads=CORES):
        from facevote import Recognizer

        self.recognizer = Recognizer.load(folder / "model.onnx", threads)
        return self

    def read(self, path):
        return path

    def name(self, image):
        faces = self.recognizer.identify(image)
        return (faces[0].nearest, faces[0].score) if faces else (None, -1)


def system(name):
    kinds = {"stock": peers.Stock, "dlib": peers.Dlib, "lbph": peers.Lbph}
    return kinds[name]() if name in kinds else Ours(name)


def one_by_one(answer, items, truths):
    answer(items[0])
    seconds, right = [], []
    for item, truth in zip(items, truths):
        began = time.perf_counter()
        right.append(answer(item) == truth)
        seconds.append(time.perf_counter() - began)
    return {"ms": 1000 * median(seconds), "rank1": mean(right)}


def train(name, photos, folder):
    system(name).enrol(photos).save(folder)
    return {}


def single(name, folder, photos):
    """File to name, one picture at a time."""
    loaded, paths = system(name).load(folder), peers.pictures(photos)
    return one_by_one(
        lambda path: loaded.name(loaded.read(path))[0], paths, [p.parent.name for p in paths]
    )


def frames(name, folder, photos):
    """Decoded frame to name."""
    loaded, paths = system(name).load(folder), peers.pictures(photos)
    images = [cv2.imread(str(path)) for path in paths]
    return one_by_one(lambda image: loaded.name(image)[0], images, [p.parent.name for p in paths])


def every(name, folder, files):
    """Every face of each picture or frame. Stock decodes and searches at the sizes that we do."""
    loaded = system(name).load(folder)

    def ours(path):
        from facevote import identify_all

        return [each.faces for each in identify_all(loaded.recognizer, path)]

    def stock(path):
        if files.name == "video":
            capture = cv2.VideoCapture(str(path))
            return [loaded.name_all(x[1]) for x in takewhile(itemgetter(0), iter(capture.read, 0))]
        loaded.side = 960
        reduced = cv2.IMREAD_REDUCED_COLOR_4 if files.name == "phone" else cv2.IMREAD_COLOR
        return [loaded.name_all(cv2.imread(str(path), reduced))]

    answer, paths = ours if isinstance(loaded, Ours) else stock, peers.pictures(files)
    answer(paths[0])
    began = time.perf_counter()
    found = [len(faces) for path in paths for faces in answer(path)]
    return {"ms": 1000 * (time.perf_counter() - began) / len(found), "faces": sum(found)}


def start(name, folder, picture):
    loaded = system(name).load(folder)
    loaded.name(loaded.read(picture))
    return {}


def matching(name, folder, aligned):
    """Aligned face to name, on the very same faces."""
    import numpy as np

    data = np.load(aligned)
    if name == "lbph":
        peer = peers.Lbph()
        peer.names = data["gallery_names"].tolist()
        peer.fit(list(data["gallery"]))
        return one_by_one(lambda face: peer.match(face)[0], data["probes"], data["names"].tolist())
    from facevote.session import open_session

    names, session = (
        system(name).load(folder).recognizer.people,
        open_session(str(folder / "model.onnx")),
    )
    answer = lambda face: names[session.run(None, {"face": face})[0][0]]  # noqa: E731
    return one_by_one(answer, data["probes"], data["names"].tolist())


def _load_peer(name, folder):
    global PEER
    cv2.setNumThreads(1)
    PEER = system(name).load(folder)


def _peer_is_right(path):
    return PEER.name(PEER.read(path))[0] == path.parent.name


def batch(name, folder, photos):
    """Peers have no batch mode, so they get a process for each core."""
    if not isinstance(ours := system(name), Ours):
        with Pool(CORES, _load_peer, (name, folder)) as pool:
            return {"rank1": mean(pool.map(_peer_is_right, peers.pictures(photos), 8))}
    from facevote import identify_all

    results = identify_all(ours.load(folder, 1).recognizer, photos)
    right = [
        any(face.nearest == Path(each.source).parent.name for face in each.faces[:1])
        for each in results
    ]
    return {"rank1": mean(right)}


def verify(name, folder, claims):
    from facevote import read_claims, verify_all

    verdicts = verify_all(system(name).load(folder, 1).recognizer, read_claims(claims))
    return {"accepted": mean(verdict.accepted for _, verdict in verdicts)}


def evaluate(name, folder, photos):
    import facevote_trainer

    return {"rank1": facevote_trainer.evaluate(folder / "model.onnx", photos).rates["rank1"].value}


if __name__ == "__main__":
    name, task, *arguments = sys.argv[1:]
    cv2.setNumThreads(CORES)
    print(json.dumps(globals()[task](name, *map(Path, arguments))))
