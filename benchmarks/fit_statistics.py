"""Make the shipped statistics, from `lfw/background`, `imm`, `study/orl` and half of `cfp`.

Run `benchmarks.fit_eyes` first if the classic finder has changed.
"""

from functools import cache

import msgspec
import numpy as np
from scipy.cluster.vq import kmeans2
from scipy.special import expit, ndtri

from benchmarks import spoiling
from benchmarks.data import DATA, NETWORKS, STATISTICS
from facevote.batch.workers import ordered_map
from facevote.faces.alignment import align
from facevote.faces.locating import subject
from facevote.media.pictures import read_picture
from facevote_trainer.method.calibration import DEFAULT_FPIR, Population, straighten, threshold_for
from facevote_trainer.method.gallery import Gallery
from facevote_trainer.method.recipe import Recipe
from facevote_trainer.method.regions import unit
from facevote_trainer.method.space import compare
from facevote_trainer.profiles import statistics
from facevote_trainer.profiles.classic import SIDE, Classic, synthetic_scores
from facevote_trainer.profiles.deep import Deep

SETS = {
    "web photos (LFW)": "lfw/background",
    "one camera (IMM)": "imm",
    "one camera (ORL)": "study/orl",
}
COVERS = {"masks": spoiling.masked, "sunglasses": spoiling.in_sunglasses}
FITTED_COVERS = *COVERS.values(), *COVERS.values(), spoiling.half_hidden
RIDGE = 0.3
# The closest real pair of different people that is known, with a margin. They score 0.52 when the
# whole face has 60% of the weight, and pairs like them score 0.01 to 0.02 more at its 90%.
CLOSEST_PAIR = 0.55
EIGENFACES = 96
GROUPS = 8
TAIL_PAIRS = 5  # the curve must reach the score that this many pairs of people exceed


@cache
def aligned(folder, profile):
    def one(path):
        picture = read_picture(path)
        if found := profile.finder.find(picture.pixels):
            face = align(picture.pixels, subject(found, picture), profile.alignment)
            return face, path.parent.name

    paths = sorted((DATA / folder).glob("*/*"))
    if folder == "cfp":  # every other person, from the front; the rest are for reporting
        paths = [x for x in paths if int(x.parent.name) % 2 and "frontal" in x.name]
    faces, names = zip(*filter(None, ordered_map(one, paths)))
    return faces, np.unique(names, return_inverse=True)[1]


def fitting_faces(profile):
    return [face for each in ("lfw/background", "imm", "cfp") for face in aligned(each, profile)[0]]


def describe(faces, profile, cover=None, seed=0):
    def one(numbered):
        number, face = numbered
        random = np.random.default_rng([number, seed])
        return profile.describe(cover(face, random) if cover else face)

    return np.array(list(ordered_map(one, enumerate(faces))))


def described(folder, profile):
    faces, labels = aligned(folder, profile)
    return describe(faces, profile), labels


def fit_visibility(profile, mean):
    """For each cell, a logistic regression for how much of its bare code a cover has left."""
    faces = fitting_faces(profile)
    bare = describe(faces, profile) - mean
    covered = [
        describe(faces, profile, cover, 1 + n) - mean for n, cover in enumerate(FITTED_COVERS)
    ]
    cells = np.concatenate([bare, bare, *covered])
    left = (unit(cells) * unit(np.concatenate([bare] * (2 + len(covered))))).sum(2)
    wanted, whole, rows = (left / 0.92).clip(0, 1) ** 2, unit(cells.sum(1)), []
    for cell in range(cells.shape[1]):
        inputs = np.column_stack([unit(cells[:, cell]), whole, np.ones(len(whole), np.float32)])
        row = np.zeros(inputs.shape[1], np.float32)
        for _ in range(6):
            guess = expit(inputs @ row)
            curve = (inputs.T * guess * (1 - guess)) @ inputs + RIDGE * np.eye(len(row))
            row -= np.linalg.solve(curve, inputs.T @ (guess - wanted[:, cell]) + RIDGE * row)
        rows.append(row)
    return np.array(rows)


def write_background(grey, cells, profile):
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
        "visibility": fit_visibility(profile, cells.mean(0)),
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


def closest_pair(alike):
    """The look-alikes' curve, widened until the default risk refuses them at a door for one."""
    reach = straighten(threshold_for(alike, 1, DEFAULT_FPIR)) - alike.mean
    deviation = alike.deviation * max(1, (straighten(CLOSEST_PAIR) - alike.mean) / reach)
    name = "shipped statistics, the closest real look-alikes"
    return Population(name, alike.mean, round(float(deviation), 4))


def covered_look_alikes(name, cover, profile, sets, alike):
    """Their curve, moved and widened as much as this cover does that to any set's strangers."""
    moves, widths = [], []
    for folder, (faces, labels) in zip(SETS.values(), sets.values()):
        gallery = Gallery.build(
            profile.neutral_space(), profile.prior.weights, "soft", faces, labels
        )
        step = 1 + len(faces) // 500
        hidden = describe(aligned(folder, profile)[0][::step], profile, cover)
        bare, covered = (
            np.concatenate(
                [
                    straighten(ranking.scores[ranking.identities != own])
                    for ranking, own in zip(gallery.search(probes, len(labels)), labels[::step])
                ]
            )
            for probes in (faces[::step], hidden)
        )
        moves.append(covered.mean() - bare.mean())
        widths.append(covered.std() / bare.std())
    mean, deviation = alike.mean + max(moves), alike.deviation * max(widths)
    name = f"shipped statistics, look-alikes in {name}"
    return Population(name, round(float(mean), 4), round(float(deviation), 4))


def main():
    profiles = Classic(Recipe()), Deep(Recipe(), NETWORKS)
    sets = [{name: described(folder, each) for name, folder in SETS.items()} for each in profiles]
    write_background(*(each["web photos (LFW)"][0] for each in sets), profiles[1])
    statistics.aggregate.cache_clear()
    curves = {
        profile.name: [population(name, *data, profile) for name, data in faces.items()]
        for profile, faces in zip(profiles, sets)
    }
    web = sets[1]["web photos (LFW)"]
    alike = look_alikes(*web, profiles[1], curves["deep"])
    curves["deep"] += [alike, closest_pair(alike)]
    curves["deep"] += [covered_look_alikes(*x, profiles[1], sets[1], alike) for x in COVERS.items()]
    text = msgspec.json.format(msgspec.json.encode(curves))
    (STATISTICS / "strangers.json").write_bytes(text + b"\n")
    for curve in curves["classic"] + curves["deep"]:
        print(curve, f"threshold for 100: {threshold_for(curve, 100, 0.001):.3f}")


if __name__ == "__main__":
    main()
