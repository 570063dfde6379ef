"""Our time from a frame to a name, beside that of OpenCV's own pipeline, on this device."""

import timeit
from pathlib import Path

import cv2
import numpy as np

from facevote.batch.workers import cores
from facevote.faces.yunet import ACCEPTED, SEARCH_SIDE, SMALLEST_SEEN
from facevote.recognizer import Recognizer
from facevote_device.rules.loading import MAX_THREADS

WIDTH, HEIGHT, ROUNDS = 640, 480, 9


def race(recognizer: Recognizer, backbone: Path) -> tuple[float, float]:
    """Median seconds: ours, and stock's. Each stage runs once, on a frame with no face."""
    frame, zoom = np.full((HEIGHT, WIDTH, 3), 128, np.uint8), SEARCH_SIDE / WIDTH
    size, network = (SEARCH_SIDE, round(HEIGHT * zoom)), recognizer.metadata.detector
    detector = cv2.FaceDetectorYN.create(
        "onnx", np.frombuffer(network, np.uint8), np.empty(0, np.uint8), size, ACCEPTED
    )
    sface = cv2.FaceRecognizerSF.create(
        "onnx", np.fromfile(backbone, np.uint8), np.empty(0, np.uint8)
    )
    face = np.append([0, 0, 112, 112], recognizer.metadata.alignment.landmarks).astype(np.float32)

    def ours() -> None:
        recognizer.trial_run(frame, SMALLEST_SEEN / zoom, with_spoof_check=False)

    def stock() -> None:
        detector.detect(cv2.resize(frame, size))
        sface.feature(sface.alignCrop(frame, face))

    cv2.setNumThreads(min(cores(), MAX_THREADS))
    times = [[timeit.timeit(each, number=1) for each in (ours, stock)] for _ in range(ROUNDS)]
    return tuple(np.median(times, axis=0).tolist())
