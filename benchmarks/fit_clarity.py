"""Fit the small network that tells unrecognisable faces, on the sets of `fit_statistics`."""

import cv2
import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from benchmarks import ruins, spoiling
from benchmarks.data import NETWORKS
from benchmarks.fit_statistics import fitting_faces
from facevote.faces import clarity
from facevote_trainer.method.recipe import Recipe
from facevote_trainer.profiles.deep import ALIGNMENT, Deep

HIDDEN, DECAY = 24, 0.6
FITS = 4  # each is erratic on a few odd faces, and their mean is less so
RUINS = *[ruins.blurred] * 2, *[ruins.shaken] * 3, ruins.noisy, *[ruins.drawn] * 2
COVERS = spoiling.masked, spoiling.in_sunglasses, spoiling.half_hidden


def at_dusk(face, random):
    washed_out = cv2.convertScaleAbs(face, alpha=random.uniform(1, 1.7))
    dim = washed_out * random.uniform(0.12, 0.4) + random.normal(0, 2, face.shape)
    return dim.clip(0, 255).astype(np.uint8)


def in_hard_light(face, random):
    """From behind or from one side."""
    down, across = np.mgrid[:112, :112] - 56.0
    if random.random() < 0.6:
        head = np.hypot((across - random.normal(0, 7)) / random.uniform(32, 48), down / 75)
        sky = (8 * (head - 1)).clip(0, 1)[..., None]
        return np.uint8(
            (1 - sky) * face * random.uniform(0.15, 0.5) + sky * random.uniform(140, 255)
        )
    shade = expit(across * random.choice([-1, 1]) / random.uniform(3, 15) + random.normal())
    return np.uint8((face * (0.15 + 1.2 * shade[..., None])).clip(0, 255))


def washed_out(face, random):
    smooth = cv2.bilateralFilter(face, 5, random.uniform(5, 40), 3)
    return cv2.convertScaleAbs(smooth, alpha=random.uniform(170, 290) / face[40:90, 35:77].mean())


def plainly_covered(face, random):
    cover = (spoiling.mask, spoiling.sunglasses)[random.random() < 0.3](random)
    return np.where(cover[..., None], random.integers(256, size=3, dtype=np.uint8), face)


def softened(face, random):
    """By a cheap lens and a video's compression, which leave the features and smooth the skin."""
    soft = cv2.GaussianBlur(face, (0, 0), random.uniform(0.5, 1.3))
    for _ in range(random.integers(1, 4)):
        soft = cv2.bilateralFilter(soft, 7, random.uniform(10, 35), 3)
    haze = random.uniform(0, 0.6)
    return np.uint8((1 - haze) * soft + haze * random.uniform(90, 170))


def in_a_pleated_mask(face, random):
    """Its bright folds all run one way, as the streaks of a shaken picture do."""
    depth, count = random.uniform(0, 15), int(random.integers(8, 30))
    folds = cv2.resize(random.normal(0, depth, (count, 3)), face.shape[:2])
    pale_blue = random.uniform(190, 255) - random.uniform(0, 40) * np.array([0, 0.3, 1])
    cloth, skin = pale_blue + folds[..., None], face * random.uniform(0.6, 1.1)
    worn = np.uint8(np.where(spoiling.mask(random)[..., None], cloth, skin).clip(0, 255))
    return spoiling.misaligned(cv2.GaussianBlur(worn, (0, 0), random.uniform(0.3, 1)), random)


HARD = at_dusk, in_hard_light, washed_out, plainly_covered, softened, in_a_pleated_mask


def examples(faces, random):
    for number, face in enumerate(faces):
        hidden = COVERS[number % 3](face, random)
        usable = face, hidden, *(x(face, random) for x in (*HARD, spoiling.filmed))
        yield from ((each, 0) for each in usable)
        for turn in (0, 3, 6):
            ruin = RUINS[(number + turn) % len(RUINS)](face, random)
            yield spoiling.filmed(ruin, random) if random.random() < 0.5 else ruin, 1


def fit(features, labels, random):
    mean, spread = features.mean(0), features.std(0)
    inputs = np.column_stack([(features - mean) / spread, np.ones(len(features))])

    def layers(flat):
        return flat[: -HIDDEN - 1].reshape(-1, HIDDEN), flat[-HIDDEN - 1 : -1], flat[-1]

    def loss(flat):
        first, second, offset = layers(flat)
        odds = (hidden := np.tanh(inputs @ first)) @ second + offset
        error = expit(odds) - labels
        back = inputs.T @ (np.outer(error, second) * (1 - hidden**2))
        slope = np.concatenate([back.ravel(), error @ hidden, [error.sum()]])
        value = (np.logaddexp(0, odds) - labels * odds).sum()
        return value + DECAY * flat @ flat, slope + 2 * DECAY * flat

    start = random.normal(0, 0.3, (inputs.shape[1] + 1) * HIDDEN + 1)
    best = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 600})
    first, second, offset = layers(best.x)
    return first[:-1] / spread[:, None], first[-1] - mean / spread @ first[:-1], second, offset


def mean_of(networks):
    """One wider network, whose answer is the mean of theirs."""
    first, bias, second, offset = zip(*networks)
    return np.hstack(first), np.hstack(bias), np.hstack(second) / len(networks), np.mean(offset)


def main():
    random = np.random.default_rng(0)
    faces, labels = zip(*examples(fitting_faces(Deep(Recipe(), NETWORKS)), random))
    features = np.array([clarity.detail(face, ALIGNMENT) for face in faces])
    networks = [fit(features, np.array(labels), random) for _ in range(FITS)]
    np.savez(clarity.NETWORK, *map(np.float32, mean_of(networks)))


if __name__ == "__main__":
    main()
