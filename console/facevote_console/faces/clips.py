"""Reading a clip for enrolment: no more of it than a few good faces need."""

from itertools import islice
from pathlib import Path

from facevote.media.videos import Frame, read_frames, video_header
from facevote_console.faces.clip_frames import FrameStore
from facevote_models.errors import PictureError
from facevote_trainer.photos.shots import (
    Shot,
    View,
    best_of_clip,
    check_clip_length,
    fingerprint,
    sample_clip,
)
from facevote_trainer.profiles.profile import Profile

MAX_FRAME_PIXELS = 4096 * 2304  # 4K, at its widest
# At 30 frames a second, this is 30 s of 4K, 2 minutes of 1080p, or all 10 of 640 by 480.
PIXELS_READ = 3840 * 2160 * 30 * 30
LEAST_FRAME_COST = 320 * 240  # pixels; a smaller frame is no quicker to read


def check_header(path: Path) -> None:
    header = video_header(path)
    if header.pixels > MAX_FRAME_PIXELS:
        raise PictureError("its frames are larger than the limit of 4K")
    check_clip_length(int(header.seconds))


class ClipReader:
    """Reads a clip one sampled frame at a time, so that other work can go in between."""

    def __init__(self, path: Path, profile: Profile, store: FrameStore | None = None) -> None:
        self.path, self._profile, self._store = path, profile, store
        self._latest: Frame | None = None
        self._frames = read_frames(path)
        most = PIXELS_READ // max(video_header(path).pixels, LEAST_FRAME_COST)
        self._samples = sample_clip(map(self._note, islice(self._frames, most)), profile)
        self._views: list[View] = []

    def advance(self) -> bool:
        """Read one more sample. Return False if there is none."""
        view = next(self._samples, None)
        if view is not None:
            self._views.append(view)
            if self._store and self._latest and view.faces:
                self._store.add(self._latest)
        return view is not None

    def finish(self) -> list[Shot]:
        while self.advance():
            pass
        has_more = next(self._frames, None) is not None
        self.close()
        shots = best_of_clip(self._views, fingerprint(self.path), self._profile)
        if self._store:
            self._store.keep_only([x.time for x in shots if x.faces and x.time is not None])
        if has_more and shots[0].problem:
            read = f"in its first {self._views[-1].time:.0f} seconds, and no more is read"
            return [Shot([], problem=f"{shots[0].problem} ({read})")]
        return shots

    def close(self) -> None:
        self._frames.close()

    def _note(self, frame: Frame) -> Frame:
        self._latest = frame
        return frame
