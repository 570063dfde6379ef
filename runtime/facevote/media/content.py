"""Telling what a file is by its content, whatever its name."""

import os
from pathlib import Path
from typing import Literal

import filetype

from facevote_models.private import StrPath

Content = Literal["picture", "animation", "video"]

# Formats that start with no signature to go by.
BARE_STREAMS = {".h264", ".h265", ".m2ts", ".mjpeg", ".mjpg", ".mts", ".ts"}
STILL_BRANDS = (b"heic", b"heix", b"hevc", b"mif1", b"msf1", b"avif", b"avis")
NETPBM = (b"P5", b"P6")


def is_readable(path: StrPath) -> bool:
    return os.path.isfile(path) and os.access(path, os.R_OK)  # noqa: PTH113 - never raises


def sniff(path: StrPath) -> Content | None:
    """An animation is read as a picture, but can be replayed.

    FFmpeg is not asked: it would play a text file too.
    """
    if not is_readable(path):
        return None
    with Path(path).open("rb") as file:
        head = file.read(512)
    if head and Path(path).suffix.lower() in BARE_STREAMS:
        return "video"
    if head.startswith(b"GIF8"):
        return "animation"
    is_netpbm = head[:2] in NETPBM and head[2:3].isspace()
    if is_netpbm or head[8:12] in STILL_BRANDS or filetype.is_image(head):
        return "picture"
    # HEIC and AVIF share MP4's container, and MP4 has more brands than filetype knows.
    return "video" if head[4:8] == b"ftyp" or filetype.is_video(head) else None


def is_video(path: StrPath) -> bool:
    return sniff(path) == "video"
