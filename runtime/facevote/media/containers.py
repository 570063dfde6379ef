"""Whether a video's file has lost its end, by the length that its container declares."""

import os
from typing import BinaryIO

MATROSKA, SEGMENT = b"\x1a\x45\xdf\xa3", b"\x18\x53\x80\x67"
UNWRITTEN = bytes(4096)  # a download may reserve its room first


def is_whole(file: BinaryIO) -> bool:
    """False also for a container that does not say."""
    size = file.seek(0, os.SEEK_END)
    head = _read(file, 0, 256)
    if _read(file, max(0, size - len(UNWRITTEN)), len(UNWRITTEN)) == UNWRITTEN:
        return False
    if head.startswith(b"RIFF"):
        return 0 < int.from_bytes(head[4:8], "little") <= size - 8
    if head.startswith(MATROSKA) and (at := head.find(SEGMENT) + len(SEGMENT)) in range(4, 248):
        width = 9 - head[at].bit_length()
        return at + width + int.from_bytes(head[at : at + width]) % 2 ** (7 * width) <= size
    return head[4:8] == b"ftyp" and _end_of_boxes(file, size) == size


def _end_of_boxes(file: BinaryIO, size: int) -> int:
    at = 0
    while at < size:
        header = _read(file, at, 16)
        length = int.from_bytes(header[8:] if header[:4] == b"\0\0\0\1" else header[:4])
        if length < 8:
            break
        at += length
    return at


def _read(file: BinaryIO, at: int, count: int) -> bytes:
    file.seek(at)
    return file.read(count)
