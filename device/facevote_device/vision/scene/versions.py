"""A scene in each kind of light, and how it is stored."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import cv2
import msgspec
import numpy as np

from facevote.media.pictures import Array, encode
from facevote_access.view import Light
from facevote_device.vision.scene import texture
from facevote_models.errors import FacevoteError


@dataclass
class Version:
    first: Array  # as it was adopted. Later views must share something with it, so none can creep
    latest: Array

    @cached_property
    def is_plain(self) -> bool:
        return texture.is_plain(self.first)

    @cached_property
    def is_mostly_plain(self) -> bool:
        return texture.is_mostly_plain(self.first)


Versions = dict[Light, Version]


class _Stored(msgspec.Struct):
    version: Literal[1]
    pictures: dict[Light, tuple[bytes, bytes]]  # grey PNGs


def pack(versions: Versions) -> bytes:
    pictures = {
        light: (encode(each.first, ".png"), encode(each.latest, ".png"))
        for light, each in versions.items()
    }
    return msgspec.msgpack.encode(_Stored(1, pictures))


def unpack(data: bytes) -> Versions:
    try:
        pictures = msgspec.msgpack.decode(data, type=_Stored).pictures
        return {light: Version(*map(_decode, pair)) for light, pair in pictures.items()}
    except (ValueError, msgspec.DecodeError, cv2.error):
        raise FacevoteError("the stored scene is damaged, or a newer facevote's") from None


def _decode(data: bytes) -> Array:
    if (picture := cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_GRAYSCALE)) is None:
        raise ValueError("not a picture")
    return picture
