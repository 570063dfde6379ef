"""The console's side of decoding new files: small tasks, so that no upload holds up another."""

import threading
import time
from collections.abc import Callable
from contextlib import nullcontext, suppress
from contextvars import ContextVar
from pathlib import Path

from facevote.media.content import is_video
from facevote.media.pictures import WORKING_SIDE
from facevote_console.faces import clip_frames
from facevote_console.faces.tasks import (
    ClipClosing,
    DecodingStep,
    PictureDecoding,
    Stripping,
    WarmUp,
)
from facevote_console.faces.values import Source, Tools
from facevote_console.faces.worker import CutShort, TooSlow, Worker, others_paused

PICTURES_A_TASK = 8
SMALL_FACE = 96  # pixels; a smaller one may have been read at twice the working side
LONGEST_CLIP_DECODING = 900.0  # seconds; a Pi needs a few minutes for the most that is read
TOO_SLOW = "it takes too long to decode: choose a smaller picture, or a shorter clip"
TOO_LARGE = "it needs too much memory to decode, or it is damaged: choose a smaller one"

# A clip stays open in the worker between its steps, and there is memory for only one.
_decoding_alone = threading.Lock()
_next_clip = threading.Lock()  # clips queue here first, so that no picture waits for them all
_next_large_file = threading.Lock()

# It is called before a file that may take minutes, so that a caller can let other uploads go first.
before_long_wait: ContextVar[Callable[[], object]] = ContextVar("wait", default=lambda: None)


def decode(worker: Worker, tools: Tools, sources: list[Source]) -> dict[str, str]:
    """Have the worker cache what each file shows. Return why it could not, by the source's id."""
    worker.do(WarmUp(tools))  # if the networks are missing, no file is to blame
    alone = [source for source in sources if is_video(source.path)]
    pictures = [source for source in sources if source not in alone]
    for start in range(0, len(pictures), PICTURES_A_TASK):
        some = pictures[start : start + PICTURES_A_TASK]
        try:
            alone += worker.do(PictureDecoding(tools, some))
        except (TooSlow, CutShort):
            alone += some
    problems = {source.id: _decode_alone(worker, tools, source) for source in alone}
    return {id: problem for id, problem in problems.items() if problem}


def stripped(
    worker: Worker, source: Source, smallest_face: float = 0, is_exact: bool = False
) -> Path | None:
    """Return a file with nothing but this one's pixels, or None if none can be made.

    For a clip, `decode` has made it. A picture keeps the detail that its `smallest_face` needs,
    or with `is_exact` every pixel.
    """
    if is_video(source.path):
        frames = source.stripped(clip_frames.ENDING)
        return frames if frames.exists() else None
    side = WORKING_SIDE if smallest_face >= SMALL_FACE else 2 * WORKING_SIDE
    if is_exact:
        side = clip_frames.WHOLE
    with suppress(TooSlow, CutShort):
        if path := worker.do(Stripping(source, side, is_large=False)):
            return path
    before_long_wait.get()()
    with suppress(TooSlow, CutShort), _next_large_file, others_paused(worker), _decoding_alone:
        return worker.do(Stripping(source, side, is_large=True))
    return None


def _decode_alone(worker: Worker, tools: Tools, source: Source) -> str | None:
    """Return what went wrong, if anything. Other uploads' pictures go between a clip's steps."""
    before_long_wait.get()()
    with _next_clip if is_video(source.path) else nullcontext():
        try:
            _decode_in_enough_memory(worker, tools, source)
        except TooSlow:
            return TOO_SLOW
        except CutShort:
            return TOO_LARGE
    return None


def _decode_in_enough_memory(worker: Worker, tools: Tools, source: Source) -> None:
    """Only a file that needs the larger limit waits for a training, and keeps the next waiting."""
    try:
        _decode_in_steps(worker, DecodingStep(tools, source, is_large=False))
    except CutShort:
        with _next_large_file, others_paused(worker):
            _decode_in_steps(worker, DecodingStep(tools, source, is_large=True))


def _decode_in_steps(worker: Worker, step: DecodingStep) -> None:
    with _decoding_alone:
        deadline = time.monotonic() + LONGEST_CLIP_DECODING
        while not worker.do(step):
            if time.monotonic() > deadline:
                worker.do(ClipClosing())
                raise TooSlow
