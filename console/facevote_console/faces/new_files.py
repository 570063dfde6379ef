"""The console's side of decoding new files: small tasks, so that no upload holds up another."""

import threading
import time
from collections.abc import Callable
from contextlib import nullcontext
from contextvars import ContextVar

from facevote.media.content import is_video
from facevote_console.faces.tasks import ClipClosing, DecodingStep, PictureDecoding, WarmUp
from facevote_console.faces.values import Source, Tools
from facevote_console.faces.worker import CutShort, TooSlow, Worker, others_paused

PICTURES_A_TASK = 8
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
