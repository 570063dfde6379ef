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
JPEG_XL = (b"\xff\x0a", b"\0\0\0\x0cJXL \r\n\x87\n")  # bare, and in its container
# Pictures that filetype knows and `read_picture` does not read.
UNREAD = {
    "cr2": "Canon raw",
    "dcm": "DICOM",
    "dwg": "AutoCAD",
    "ico": "Windows icon",
    "jxr": "JPEG XR",
    "psd": "Photoshop",
    "xcf": "GIMP",
}
HEAD = 512  # bytes that tell a format


def is_readable(path: StrPath) -> bool:
    return os.path.isfile(path) and os.access(path, os.R_OK)  # noqa: PTH113 - never raises


def sniff(path: StrPath) -> Content | None:
    """An animation is read as a picture, but can be replayed.

    FFmpeg is not asked: it would play a text file too.
    """
    if not is_readable(path):
        return None
    with Path(path).open("rb") as file:
        head = file.read(HEAD)
    if head and Path(path).suffix.lower() in BARE_STREAMS:
        return "video"
    if head.startswith(b"GIF8"):
        return "animation"
    is_netpbm = head[:2] in NETPBM and head[2:3].isspace()
    if is_netpbm or head[8:12] in STILL_BRANDS or filetype.is_image(head) or unread_format(head):
        return "picture"
    # HEIC and AVIF share MP4's container, and MP4 has more brands than filetype knows.
    return "video" if head[4:8] == b"ftyp" or filetype.is_video(head) else None


def unread_format(head: bytes) -> str | None:
    """Name the format of a picture that starts like this, if it is one that we cannot read."""
    if head.startswith(JPEG_XL):
        return "JPEG XL"
    kind = filetype.image_match(head)
    return UNREAD.get(kind.extension) if kind else None


def is_video(path: StrPath) -> bool:
    return sniff(path) == "video"
