"""The day on which a photo was taken, and what photos of several days say of a threshold."""

import re
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from datetime import date
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image

from facevote.media.pictures import DECODER_ERRORS, picture_header
from facevote_models.learning import FEWEST_SCORES, USUAL_SPREAD
from facevote_trainer.method.space import compare
from facevote_trainer.photos.selection import Photo, descriptors
from facevote_trainer.profiles.profile import Profile

ENROLLED_AT_A_DOOR = re.compile(r"door-(\d{8})-\d{6}-\d+")  # as `facevote enrol` names pictures
HIGHEST = 0.60  # lower than a door's own limit, since one model may serve several cameras
# Another camera's photos may agree with one another better than they will with the door's. With
# only those, the days must agree by this much more, and the threshold rises only a little.
ALLOWANCE, HIGHEST_ELSEWHERE = 0.05, 0.57


def day_taken(path: Path) -> date | None:
    """A file's own times are never used, since they may say only when it was copied."""
    named = ENROLLED_AT_A_DOOR.fullmatch(path.stem)
    digits = named[1] if named else _exif_time(path)[:10].replace(":", "")
    with suppress(ValueError):
        return date.fromisoformat(digits)
    return None


def _exif_time(path: Path) -> str:
    if picture_header(path):  # only the formats that facevote reads are opened
        with suppress(*DECODER_ERRORS), Image.open(path) as image:
            exif = Image.Image.getexif(image)  # a PNG's own method would decode every pixel
            return str(exif.get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.DateTimeOriginal, ""))
    return ""


def threshold_from(photos: list[Photo], days: Mapping[str, date], profile: Profile) -> float | None:
    """Score each day's photos against the other days', and leave room below the worst day.

    `days` is by the photo's name. Undated photos can be the worst day, but do not count as one.
    """
    by_day = defaultdict(list)
    for photo in photos:
        by_day[days.get(photo.name)].append(photo)
    if profile.name != "deep" or len(by_day.keys() - {None}) < FEWEST_SCORES:
        return None
    saw_a_door = any(ENROLLED_AT_A_DOOR.search(photo.name) for photo in photos)
    threshold, allowance = (HIGHEST, 0) if saw_a_door else (HIGHEST_ELSEWHERE, ALLOWANCE)
    space = profile.neutral_space()
    for day, own in by_day.items():
        others = descriptors([photo for photo in photos if days.get(photo.name) != day])
        similarity = compare(space, descriptors(own), others, np.zeros(len(others), int))
        score = float(np.median(similarity @ profile.prior.weights))
        threshold = min(threshold, score - USUAL_SPREAD - allowance)
    return threshold
