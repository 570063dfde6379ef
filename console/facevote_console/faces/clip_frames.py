"""Keeping only the frames that were chosen from a clip, and so no sound and no location."""

import os
import shutil
from pathlib import Path
from typing import Any, cast

import cv2

from facevote.media.pictures import encode, read_picture
from facevote.media.videos import Frame, video_header
from facevote_console.faces.values import Source
from facevote_models.private import private_folder

ENDING = ".avi"
FRAMES_A_SECOND = 2  # so few that each is looked at when the clip is read again
QUALITY = 95
WHOLE = 2**16  # a side to which no frame is reduced


class FrameStore:
    """Holds frames on the disk until it is known which are chosen, so a clip is decoded once."""

    def __init__(self, source: Source) -> None:
        self._clip = source.stripped(ENDING)
        self._folder = private_folder(source.stripped(".frames"))

    def add(self, frame: Frame) -> None:
        self._path(frame.time).write_bytes(encode(frame.pixels))

    def keep_only(self, times: list[float]) -> None:
        """Write the frames with these times as a clip, if there are any, and delete the rest."""
        writer = None
        for time in times:
            pixels = read_picture(self._path(time), WHOLE).pixels
            writer = writer or self._writer(pixels.shape[1], pixels.shape[0])
            writer.write(pixels)
        if writer:
            writer.release()
            self._check_written(len(times))
        shutil.rmtree(self._folder)

    def _check_written(self, count: int) -> None:
        """OpenCV says nothing if the disk is full."""
        if video_header(self._clip).seconds < count / FRAMES_A_SECOND:
            raise OSError("a clip's frames could not be written")
        with self._clip.open("rb") as file:
            os.fsync(file.fileno())

    def _writer(self, width: int, height: int) -> cv2.VideoWriter:
        self._clip.touch(0o600)
        name = cast(Any, os.fsencode(self._clip))  # text that is not UTF-8 crashes OpenCV
        codec = cv2.VideoWriter.fourcc(*"MJPG")
        writer = cv2.VideoWriter(
            name, cv2.CAP_OPENCV_MJPEG, codec, FRAMES_A_SECOND, (width, height)
        )
        writer.set(cv2.VIDEOWRITER_PROP_QUALITY, QUALITY)
        return writer

    def _path(self, time: float) -> Path:
        return self._folder / f"{time}.jpg"
