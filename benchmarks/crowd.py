"""A deep gallery of 10,000 people: the 100 real ones, and synthetic codes for the rest."""

import time
from dataclasses import replace

import numpy as np

from benchmarks.data import DATA, NETWORKS
from benchmarks.peers import pictures
from facevote import Recognizer
from facevote.acceptance import judge
from facevote.batch.workers import ordered_map
from facevote.faces.locating import subject
from facevote.media.pictures import read_picture
from facevote.session import open_session
from facevote_trainer.method.recipe import Recipe
from facevote_trainer.photos.collection import collect
from facevote_trainer.photos.review import stack
from facevote_trainer.photos.selection import Photo
from facevote_trainer.profiles.deep import Deep
from facevote_trainer.training import fit

PEOPLE = 10_000


def build(work):
    """Synthetic people are drawn with the real photos' mean and covariance."""
    profile, random = Deep(Recipe(), NETWORKS), np.random.default_rng(0)
    collection = collect(work / "enrol", None, profile, use_cache=False)
    real = stack(list(collection.people.values()))[0].astype(np.float32)
    mean, face = real.mean(0), next(iter(collection.people.values()))[0].face
    axes = (real - mean) / np.sqrt(len(real))
    for number in range(PEOPLE - len(collection.people)):
        mix = 0.8 * random.normal(size=len(real)) + 0.6 * random.normal(size=(5, len(real)))
        codes = (mean + np.tensordot(mix.astype(np.float32), axes, 1)).astype(np.float16)
        collection.people[f"synthetic {number}"] = [
            Photo(
                f"synthetic {number}/{n}.jpg",
                replace(face, descriptor=code),
            )
            for n, code in enumerate(codes)
        ]
    (folder := work / "crowd").mkdir()
    began = time.perf_counter()
    fit(collection, profile).save(folder / "model.onnx")
    size = (folder / "model.onnx").stat().st_size / 1e6
    print(
        f"\nFitting {PEOPLE:,} x 5 from codes: {time.perf_counter() - began:.0f} s, {size:.0f} MB"
    )
    return folder


def compare_with_full_search(model, probes):
    recognizer, session = Recognizer.load(model), open_session(str(model))
    names = recognizer.people

    def answers(path):
        picture = read_picture(path)
        face = recognizer.match(picture, subject(recognizer.finder.find(picture.pixels), picture))
        ranked, scores, *_ = session.run(
            None, {"face": face.aligned, "shortlist": np.array([PEOPLE])}
        )
        is_match = judge(scores.tolist(), 0, recognizer.metadata.calibration) == "match"
        return face.person == (names[ranked[0]] if is_match else None), face.nearest == names[
            ranked[0]
        ]

    for title, paths in (
        ("enrolled", probes),
        ("strangers", pictures(DATA / "lfw/strangers")[:100]),
    ):
        person, nearest = np.sum(list(ordered_map(answers, paths)), axis=0)
        print(f"  {len(paths)} real {title}: as a full search: answer {person}, nearest {nearest}")
