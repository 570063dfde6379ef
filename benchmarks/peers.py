"""The peers, as their own documentation has them used.

This file imports nothing of facevote: LBPH and dlib run in an environment of their own.
"""

from pathlib import Path

import cv2
import numpy as np

from benchmarks.data import NETWORKS

SEARCH_SIDE = 192  # as facevote.yunet


def central(boxes, shape):
    """The index of the subject, by the rule that facevote uses."""
    boxes = np.array(boxes, float)[:, :4]
    offsets = boxes[:, :2] + boxes[:, 2:] / 2 - np.array(shape[1::-1]) / 2
    return int((np.sqrt(boxes[:, 2] * boxes[:, 3]) - np.linalg.norm(offsets, axis=1) / 2).argmax())


def fit_within(image, side):
    zoom = min(1.0, side / max(image.shape[:2]))
    return (cv2.resize(image, None, fx=zoom, fy=zoom) if zoom < 1 else image), zoom


class Peer:
    """`name` gives the nearest person and a score, higher for more alike; or None and -inf."""

    def enrol(self, folder):
        found = [(path.parent.name, self.describe(self.read(path))) for path in pictures(folder)]
        self.names = [name for name, code in found if code is not None]
        self.fit([code for _, code in found if code is not None])
        return self

    def read(self, path):
        return cv2.imread(str(path))

    def fit(self, codes):
        self.codes = np.array(codes)

    def name(self, image):
        code = self.describe(image)
        return (None, -np.inf) if code is None else self.match(code)

    def save(self, folder):
        np.savez(folder / "peer.npz", names=self.names, codes=self.codes)

    def load(self, folder):
        with np.load(folder / "peer.npz") as saved:
            self.names, self.codes = saved["names"].tolist(), saved["codes"]
        return self


class Stock(Peer):
    """OpenCV's YuNet and SFace, with our detector size and our detection threshold."""

    threshold = 0.363
    side = SEARCH_SIDE

    def __init__(self):
        detector = str(NETWORKS / "face_detection_yunet_2023mar.onnx")
        self.detector = cv2.FaceDetectorYN.create(detector, "", (320, 240), 0.6)
        network = str(NETWORKS / "face_recognition_sface_2021dec_int8bq.onnx")
        self.recogniser = cv2.FaceRecognizerSF.create(network, "")

    def find(self, image):
        small, zoom = fit_within(image, self.side)
        self.detector.setInputSize(small.shape[1::-1])
        rows = self.detector.detect(small)[1]
        return [] if rows is None else rows / zoom

    def describe(self, image):
        faces = self.find(image)
        return self.code(image, faces[central(faces, image.shape)]) if len(faces) else None

    def name_all(self, image):
        return [self.match(self.code(image, face)) for face in self.find(image)]

    def code(self, image, face):
        code = self.recogniser.feature(self.recogniser.alignCrop(image, face))[0]
        return code / np.linalg.norm(code)

    def match(self, code):
        scores = self.codes @ code
        return self.names[scores.argmax()], float(scores.max())


class Dlib(Peer):
    """dlib with the calls and defaults of the face_recognition package."""

    threshold = -0.6

    def __init__(self):
        import dlib
        import face_recognition_models as files

        self.detector = dlib.get_frontal_face_detector()
        self.landmarks = dlib.shape_predictor(files.pose_predictor_five_point_model_location())
        self.encoder = dlib.face_recognition_model_v1(files.face_recognition_model_location())

    def describe(self, image):
        rgb = cv2.cvtColor(image, cv2.COLOR_BGR2RGB)
        if not (faces := self.detector(rgb, 1)):
            return None
        face = faces[
            central([(f.left(), f.top(), f.width(), f.height()) for f in faces], rgb.shape)
        ]
        return np.array(self.encoder.compute_face_descriptor(rgb, self.landmarks(rgb, face), 1))

    def match(self, code):
        distances = np.linalg.norm(self.codes - code, axis=1)
        return self.names[distances.argmin()], -float(distances.min())


class Lbph(Peer):
    """LBPH behind a Haar cascade, which searches the same 160-pixel picture as ours."""

    threshold = -np.inf  # it publishes none

    def __init__(self):
        cascade = Path(cv2.data.haarcascades, "haarcascade_frontalface_alt2.xml")
        self.detector = cv2.CascadeClassifier(str(cascade))
        self.model = cv2.face.LBPHFaceRecognizer.create()

    def describe(self, image):
        grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
        small, zoom = fit_within(grey, 160)
        if not len(boxes := self.detector.detectMultiScale(small)):
            return None
        x, y, width, height = (boxes[central(boxes, small.shape)] / zoom).astype(int)
        return cv2.resize(
            grey[y : y + height, x : x + width], (64, 64), interpolation=cv2.INTER_AREA
        )

    def fit(self, codes):
        self.codes = np.array(codes)
        self.model.train(codes, np.arange(len(codes)))

    def load(self, folder):
        self.fit(list(super().load(folder).codes))
        return self

    def match(self, code):
        photo, distance = self.model.predict(code)
        return self.names[photo], -distance


def pictures(folder):
    return sorted(Path(folder).glob("*/*"))
