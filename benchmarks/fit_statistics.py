"""Make the shipped statistics, from `lfw/background`, `imm` and `study/orl` alone.

Run `benchmarks.fit_eyes` first if the classic finder has changed.
"""

import msgspec
import numpy as np
from scipy.cluster.vq import kmeans2
from scipy.special import ndtri

from benchmarks.data import DATA, NETWORKS, STATISTICS
from facevote.batch.workers import ordered_map
from facevote.faces.alignment import align
from facevote.media.pictures import read_picture
from facevote.recognizer import subject
from facevote_trainer.method.calibration import Population, straighten, threshold_for
from facevote_trainer.method.recipe import Recipe
from facevote_trainer.method.space import compare
from facevote_trainer.profiles.classic import SIDE, Classic, synthetic_scores
from facevote_trainer.profiles.deep import Deep

SETS = {
    "web photos (LFW)": "lfw/background",
    "one camera (IMM)": "imm",
    "one camera (ORL)": "study/orl",
}
EIGENFACES = 96
GROUPS = 8
TAIL_PAIRS = 5  # the curve must reach the score that this many pairs of people exceed


def described(folder, profile):
    def describe(path):
        picture = read_picture(path)
        if found := profile.finder.find(picture.pixels):
            face = align(picture.pixels, subject(found, picture), profile.alignment)
            return profile.describe(face), path.parent.name

    paths = sorted((DATA / folder).glob("*/*"))
    faces, names = zip(*filter(None, ordered_map(describe, paths)))
    return np.array(faces), np.unique(names, return_inverse=True)[1]


def write_background(grey, cells):
    faces = grey.reshape(len(grey), -1).astype(np.float64)
    faces = 128 + 40 * (faces - faces.mean(1, keepdims=True)) / faces.std(1, keepdims=True)
    _, strengths, axes = np.linalg.svd(faces - faces.mean(0), full_matrices=False)
    eigenfaces = (axes * strengths[:, None] / np.sqrt(len(faces)))[:EIGENFACES]
    cells = cells.astype(np.float32)
    arrays = {
        "mean_face": faces.mean(0).reshape(SIDE, SIDE),
        "eigenfaces": (eigenfaces.reshape(-1, SIDE, SIDE) * 16).round() / 16,  # packs smaller
        "cell_means": cells.mean(0),
        "cell_lengths": np.linalg.norm(cells - cells.mean(0), axis=2).mean(0),
    }
    halves = {name: array.astype(np.float16) for name, array in arrays.items()}
    np.savez_compressed(STATISTICS / "background.npz", **halves)


def population(name, faces, labels, profile):
    """Enrol a few people at a time, as a household would, and let everyone else try the door."""
    random, people = np.random.default_rng(0), labels.max() + 1
    size = 3 if people < 100 else 40
    scores = []
    for group in np.array_split(random.permutation(people), people // size):
        enrolled = np.isin(labels, group)
        gallery = faces[enrolled], labels[enrolled]
        space, weights = profile.learn(*gallery), profile.prior.weights
        values = straighten(compare(space, faces[~enrolled], *gallery) @ weights)
        if profile.name == "classic":
            values -= synthetic_scores(space, *gallery, weights).mean()
        scores.append(values.ravel())
    scores = np.concatenate(scores)
    # Real tails are heavier than a normal curve's, so the curve is widened to meet this one.
    tail = max(1e-4, TAIL_PAIRS / (people * (people - 1) / 2))
    reach = (np.quantile(scores, 1 - tail) - scores.mean()) / -ndtri(tail)
    mean, deviation = (round(float(x), 4) for x in (scores.mean(), max(scores.std(), reach)))
    return Population(f"shipped statistics, {name}", mean, deviation, len(faces), int(people))


def look_alikes(faces, labels, profile, curves):
    """A door's strangers often share its people's age, sex and ancestry, as well as its camera.

    No set here has many such people, so the two effects are added: the mean score within the most
    alike group of LFW, and the largest rise in the mean at one camera. The deviation is the widest.
    """
    space, first = profile.neutral_space(), np.unique(labels, return_index=True)[1]
    scores = straighten(compare(space, faces[first], faces, labels) @ profile.prior.weights)
    np.fill_diagonal(scores, np.nan)
    _, axes = np.linalg.eigh(np.nan_to_num(scores + scores.T))
    _, groups = kmeans2(axes[:, -GROUPS:], GROUPS, minit="++", seed=0)
    within = [scores[np.ix_(groups == each, groups == each)] for each in range(GROUPS)]
    closest = max((each for each in within if len(each) >= 20), key=np.nanmean)
    mean = np.nanmean(closest) + max(each.mean for each in curves) - curves[0].mean
    name = "shipped statistics, look-alikes at one camera"
    return Population(name, round(float(mean), 4), max(each.deviation for each in curves))


def main():
    profiles = Classic(Recipe()), Deep(Recipe(), NETWORKS)
    sets = [{name: described(folder, each) for name, folder in SETS.items()} for each in profiles]
    write_background(*(each["web photos (LFW)"][0] for each in sets))
    curves = {
        profile.name: [population(name, *data, profile) for name, data in faces.items()]
        for profile, faces in zip(profiles, sets)
    }
    web = sets[1]["web photos (LFW)"]
    curves["deep"].append(look_alikes(*web, profiles[1], curves["deep"]))
    text = msgspec.json.format(msgspec.json.encode(curves))
    (STATISTICS / "strangers.json").write_bytes(text + b"\n")
    for curve in curves["classic"] + curves["deep"]:
        print(curve, f"threshold for 100: {threshold_for(curve, 100, 0.001):.3f}")


if __name__ == "__main__":
    main()
