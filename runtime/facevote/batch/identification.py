"""Identifying faces in many files, folders and videos."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from facevote.batch.workers import ordered_map
from facevote.media.content import is_video
from facevote.media.folders import walk
from facevote.media.pictures import ImageLike
from facevote.media.videos import read_frames
from facevote.recognizer import Recognizer
from facevote.results import Identification
from facevote_models.errors import PictureError
from facevote_models.private import StrPath

Task = tuple[Identification, ImageLike | None]  # a result to fill in, and from what


def identify_all(
    recognizer: Recognizer,
    sources: StrPath | Iterable[StrPath],
    top: int = 1,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Iterator[Identification]:
    """One result for each picture and video frame, in order. A bad file is that result's error."""
    listed = [sources] if isinstance(sources, str | os.PathLike) else sources
    return ordered_map(partial(_identify, recognizer, top), tasks(listed), jobs, scheduler)


def tasks(sources: Iterable[StrPath]) -> Iterator[Task]:
    for source in sources:
        path = None
        for path in walk(source):
            yield from _frames(path) if is_video(path) else [_picture(path)]
        if path is None:
            yield Identification(os.fspath(source), error="the folder holds no pictures"), None


def _picture(path: str) -> Task:
    return Identification(path), Path(path).absolute()  # a cluster's workers are elsewhere


def _frames(path: str) -> Iterator[Task]:
    try:
        for number, frame in enumerate(read_frames(path)):
            yield Identification(path, frame=number, time=round(frame.time, 3)), frame.pixels
    except PictureError as error:
        yield Identification(path, error=str(error)), None


def _identify(recognizer: Recognizer, top: int, task: Task) -> Identification:
    result, image = task
    if image is None:
        return result
    try:
        return replace(
            result, faces=tuple(recognizer.identify(image, top, result.frame is not None))
        )
    except PictureError as error:
        return replace(result, error=str(error))
