"""The pretrained networks of the deep profile, pinned by hash."""

import hashlib
import os
from pathlib import Path
from typing import NamedTuple

from facevote_models.private import StrPath


class Network(NamedTuple):
    file: str
    url: str
    sha256: str

    def matches(self, data: bytes) -> bool:
        return hashlib.sha256(data).hexdigest() == self.sha256


def named_folder(folder: StrPath | None = None) -> Path | None:
    """Where the user keeps them, if anywhere. Nothing is fetched into it."""
    folder = folder or os.environ.get("FACEVOTE_MODELS")
    return Path(folder) if folder else None


def cache_folder() -> Path:
    import platformdirs  # comes with the trainer and with the door, not with the runtime

    return platformdirs.user_cache_path("facevote") / "networks"


def at_hand(network: Network, folder: StrPath | None = None) -> Path | None:
    path = (named_folder(folder) or cache_folder()) / network.file
    return path if path.is_file() else None


# MIT licence, Shiqi Yu.
DETECTOR = Network(
    "face_detection_yunet_2023mar.onnx",
    "https://huggingface.co/opencv/face_detection_yunet/resolve/main/"
    "face_detection_yunet_2023mar.onnx",
    "8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4",
)
# Apache-2.0, OpenCV Zoo.
BACKBONE = Network(
    "face_recognition_sface_2021dec_int8bq.onnx",
    "https://huggingface.co/opencv/face_recognition_sface/resolve/main/"
    "face_recognition_sface_2021dec_int8bq.onnx",
    "fb143eea07838aa532d1c95df5f69899974ea0140e1fba05e94204be13ed74ee",
)
# Apache-2.0, Minivision; converted to ONNX by the UniFace project.
SPOOF_CHECK = Network(
    "MiniFASNetV2.onnx",
    "https://huggingface.co/yakhyo/uniface-weights/resolve/main/minifasnet_v2.onnx",
    "b32929adc2d9c34b9486f8c4c7bc97c1b69bc0ea9befefc380e4faae4e463907",
)
