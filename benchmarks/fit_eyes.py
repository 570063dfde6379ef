"""Fit the classic finder's eye regression on `lfw/background`, and write eyes.bin.

The eyes are model-labelled: YuNet finds the subject, OpenCV's eye cascade places each eye, and
the row where the mean eye's iris stands out most from its white removes the cascade's offset.
"""

from pathlib import Path

import cv2
import numpy as np

from benchmarks.data import DATA, NETWORKS
from facevote.faces.alignment import similarity, transform, warp
from facevote.faces.haar import BOX_EYES, EYE_REGRESSION, FEATURES, WINDOW_EYES, window_features
from facevote.faces.yunet import YunetFinder
from facevote.media.pictures import read_picture, to_grey
from facevote_models.networks import DETECTOR

STEPS = 4
GUESSES = 6
RIDGE = 30.0
LABEL_EYES = np.array([[60.0, 60.0], [140.0, 60.0]])
EYE_CASCADE = cv2.CascadeClassifier(str(Path(cv2.data.haarcascades, "haarcascade_eye.xml")))


def cascade_eyes(grey, rough):
    matrix = similarity(rough, LABEL_EYES)
    view, eyes = warp(grey, matrix, 200), []
    for x in (20, 100):
        patch, centres = view[24:104, x : x + 80], []
        for mirrored in (False, True):
            seen = cv2.flip(patch, 1) if mirrored else patch
            boxes = EYE_CASCADE.detectMultiScale(seen, 1.1, 0, minSize=(36, 36), maxSize=(64, 64))
            if len(boxes) < 2:
                return None
            across, down = np.median(boxes[:, :2] + (boxes[:, 2:] - 1) / 2, axis=0)
            centres.append((79 - across if mirrored else across, down))
        eyes.append(np.add(np.mean(centres, axis=0), (x, 24)))
    return transform(np.array(eyes), cv2.invertAffineTransform(matrix))


def labelled_faces():
    finder = YunetFinder((NETWORKS / DETECTOR.file).read_bytes())
    faces, backgrounds = [], []
    for path in sorted(DATA.glob("lfw/background/*/*")):
        pixels = read_picture(path).pixels
        found, grey = finder.find(pixels), to_grey(pixels)
        if len(found) == 1 and (eyes := cascade_eyes(grey, found[0].landmarks[:2])) is not None:
            faces.append((grey, eyes))
            faces.append((cv2.flip(grey, 1), eyes[::-1] * (-1, 1) + (grey.shape[1] - 1, 0)))
            backgrounds.append((grey, eyes))
    mean = np.mean([warp(grey, similarity(eyes, LABEL_EYES), 200) for grey, eyes in faces], axis=0)
    iris_contrast = mean[54:68, 52] + mean[54:68, 68] - 2 * mean[54:68, 60]
    pupils = np.add(LABEL_EYES, (0, iris_contrast.argmax() - 6))
    return [(g, transform(pupils, similarity(LABEL_EYES, e))) for g, e in faces], backgrounds


def relit(grey, random):
    """Side light, gamma and blur, which LFW has little of."""
    slope = 1 / (1 + np.exp(-random.normal(0, 0.04) * (np.arange(250) - random.normal(125, 10))))
    lit = (grey / 255) ** random.uniform(0.7, 1.5) * (0.15 + 0.85 * slope / slope.max())
    return cv2.GaussianBlur((lit * 255).astype(np.uint8), (0, 0), random.uniform(0.3, 1.3))


def guess(eyes, random):
    """Where an upright box from the face cascade might put the eyes."""
    distance = np.linalg.norm(eyes[1] - eyes[0])
    turn = np.exp(random.normal(0, 0.12) + 1j * random.normal(0, 0.13))
    half = (eyes[1] - eyes[0]) @ (1, 1j) / 2 * turn
    middle = eyes.mean(0) + random.normal(0, (0.14, 0.1)) * distance
    return middle + np.outer([-1, 1], [half.real, half.imag])


def not_a_face(eyes, random):
    side = random.uniform(40, 140)
    while True:
        wrong = random.uniform(-10, 260 - side, 2) + BOX_EYES * side
        if np.linalg.norm(wrong.mean(0) - eyes.mean(0)) > 50:
            return wrong


def ridge(features, targets):
    features = features.astype(np.float64)
    return np.linalg.solve(features.T @ features + RIDGE * np.eye(FEATURES), features.T @ targets)


def main():
    random = np.random.default_rng(0)
    faces, backgrounds = labelled_faces()
    samples = [(relit(grey, random), eyes) for grey, eyes in faces for _ in range(GUESSES)]
    guesses = [guess(eyes, random) for _, eyes in samples]
    real = len(samples)
    samples += backgrounds * 2 * GUESSES
    guesses += [not_a_face(eyes, random) for _, eyes in samples[real:]]
    steps = []
    for _ in range(STEPS):
        seen = [window_features(grey, eyes) for (grey, _), eyes in zip(samples, guesses)]
        features = np.array([features for features, _ in seen])
        moves = [
            (transform(eyes, cv2.invertAffineTransform(back)) - WINDOW_EYES).ravel()
            for (_, eyes), (_, back) in zip(samples[:real], seen)
        ]
        move = ridge(features[:real], np.array(moves))
        steps.append(np.column_stack([move, ridge(features, np.arange(len(samples)) < real)]))
        guesses = [
            transform(WINDOW_EYES + shift.reshape(2, 2), back)
            for shift, (_, back) in zip(features @ move, seen)
        ]
    EYE_REGRESSION.write_bytes(np.array(steps, "<f2").tobytes())
    print(f"fitted on {len(faces) // 2} faces and their mirror images")


if __name__ == "__main__":
    main()
