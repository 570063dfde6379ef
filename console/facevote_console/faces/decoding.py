"""A worker's side of decoding new files, within its limit of memory. The results are cached."""

import re
import time

from facevote.batch.workers import ordered_map
from facevote.media.content import is_video
from facevote.media.pictures import picture_header
from facevote.media.videos import video_header
from facevote_console.faces.clip_frames import FrameStore
from facevote_console.faces.clips import ClipReader, check_header
from facevote_console.faces.looking import (
    DECODING_THREADS,
    LARGE_PICTURE,
    entry_of,
    first_look,
    profile_for,
)
from facevote_console.faces.memory import LARGE_DECODING, ORDINARY_DECODING
from facevote_console.faces.values import Source, Tools
from facevote_models.errors import PictureError
from facevote_trainer.photos.cache import look_once
from facevote_trainer.photos.shots import Shot, unreadable
from facevote_trainer.profiles.profile import Profile

MAX_WHOLE_PIXELS = 51_000_000  # in a picture that is no JPEG; above a 50-megapixel phone's
MAX_ORDINARY_PIXELS = 25_000_000  # likewise; a larger one is not even tried in less memory
HD, FULL_HD = 1280 * 720, 1920 * 1088  # pixels
STEP = 0.5  # seconds of a clip's decoding, after which other tasks have their turn
# Each decoder has its own error for this, and few of them are a MemoryError.
OUT_OF_MEMORY = re.compile(r"memory|alloc", re.IGNORECASE)

_open_clip: ClipReader | None = None
_is_open_clip_large = False


def memory_limit(tools: Tools, is_large: bool) -> int:
    profile_for(tools)  # loading the networks maps far more than a limit would allow
    return limit_beside_open_clip(is_large)


def limit_beside_open_clip(is_large: bool) -> int:
    """The pictures that go between a large clip's steps share its limit, as they do its process."""
    return LARGE_DECODING if is_large or _is_open_clip_large else ORDINARY_DECODING


def decode_pictures(tools: Tools, sources: list[Source]) -> list[Source]:
    """Return those that may have failed only because others were using the memory."""
    profile = profile_for(tools)

    def is_decoded(source: Source) -> bool:
        try:
            shots = _picture(source, profile, is_large=False)
        except Exception:  # whatever it was, it shows again when the file is tried alone
            return False
        if _may_have_lacked_memory(source, shots[0]):
            return False
        _cache(source, profile, shots)
        return True

    decoded = list(ordered_map(is_decoded, sources, DECODING_THREADS))
    return [source for source, is_done in zip(sources, decoded) if not is_done]


def decode_further(tools: Tools, source: Source, is_large: bool) -> bool:
    """Decode a picture, or a step of a clip. Any other clip that is still open is given up.

    It raises MemoryError for a file that needs more than its limit, or may do so.
    """
    profile = profile_for(tools)
    if _open_clip and _open_clip.path != source.path:
        close_clip()
    try:
        decode = _clip_step if is_video(source.path) else _picture
        shots = decode(source, profile, is_large)
    except PictureError as error:
        shots = [unreadable(error)]
    except Exception as error:
        close_clip()
        if OUT_OF_MEMORY.search(str(error)):
            raise MemoryError from None
        raise
    if shots is None:
        return False
    close_clip()
    if OUT_OF_MEMORY.search(shots[0].problem or ""):
        raise MemoryError
    if _may_have_lacked_memory(source, shots[0]):
        if not is_large:
            raise MemoryError
        shots = [Shot([], problem=f"{shots[0].problem}; or it needs too much memory to decode")]
    _cache(source, profile, shots)
    return True


def _picture(source: Source, profile: Profile, is_large: bool) -> list[Shot]:
    header = picture_header(source.path)
    if header and not header.is_jpeg:
        if header.pixels > MAX_WHOLE_PIXELS:
            size = f"it has {header.pixels / 1e6:.0f} megapixels"
            return [Shot([], problem=f"too large: {size}, and only a JPEG may have more than 50")]
        if header.pixels > MAX_ORDINARY_PIXELS and not is_large:
            raise MemoryError
    return first_look(source, profile)


def _may_have_lacked_memory(source: Source, shot: Shot) -> bool:
    """Say whether a large file seemed damaged, as it does to libjpeg or FFmpeg with no memory."""
    if not (shot.problem or "").startswith("unreadable: damaged"):
        return False
    if is_video(source.path):
        try:
            return video_header(source.path).pixels > HD
        except PictureError:
            return False
    header = picture_header(source.path)
    return header is not None and header.pixels > LARGE_PICTURE


def _clip_step(source: Source, profile: Profile, is_large: bool) -> list[Shot] | None:
    """Return what the clip shows, or None if there is more of it to read."""
    global _open_clip, _is_open_clip_large
    if _open_clip is None:
        check_header(source.path)
        if video_header(source.path).pixels > FULL_HD and not is_large:
            raise MemoryError  # it might fit, but would leave no room for other uploads' pictures
        _open_clip = ClipReader(source.path, profile, FrameStore(source))
        _is_open_clip_large = is_large
    pause_at = time.monotonic() + STEP
    while _open_clip.advance():
        if time.monotonic() > pause_at:
            return None
    return _open_clip.finish()


def close_clip() -> None:
    global _open_clip, _is_open_clip_large
    if _open_clip:
        _open_clip.close()
    _open_clip, _is_open_clip_large = None, False


def _cache(source: Source, profile: Profile, shots: list[Shot]) -> None:
    look_once(entry_of(source, profile), lambda: shots)
