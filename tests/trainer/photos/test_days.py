from datetime import date

import pillow_heif
import pytest
from PIL import ExifTags, Image

from facevote import Recognizer
from facevote_trainer import train
from facevote_trainer.photos.days import day_taken
from support import portrait


def save(path, taken=None, person=5, photo=1):
    exif = Image.Exif()
    if taken:
        exif[ExifTags.IFD.Exif] = {ExifTags.Base.DateTimeOriginal: taken}
    path.parent.mkdir(exist_ok=True)
    Image.fromarray(portrait(person, photo)).convert("RGB").save(path, exif=exif.tobytes())
    return path


@pytest.mark.parametrize(
    ("name", "taken", "day"),
    [
        *((f"a.{x}", "2026:03:04 10:11:12", date(2026, 3, 4)) for x in ("jpg", "png", "heic")),
        ("door-20260305-101112-1.jpg", None, date(2026, 3, 5)),
        ("door-20261399-101112-1.jpg", None, None),
        ("a.jpg", "0000:00:00 00:00:00", None),
        ("a.jpg", "last Tuesday", None),
        ("a.jpg", None, None),
    ],
)
def test_a_photos_day_comes_from_its_camera_or_from_enrol(tmp_path, name, taken, day):
    pillow_heif.register_heif_opener()
    assert day_taken(save(tmp_path / name, taken)) == day


@pytest.mark.parametrize(
    ("name", "days", "photos", "threshold"),
    [
        ("door-2026030{}-100000-1.png", (1, 2, 3), (4, 6, 10), 0.6),
        ("phone {}.png", (1, 2, 3), (4, 6, 10), 0.57),
        ("phone {}.png", (1, 2, 0), (4, 6, 10), None),  # day 0 is no date
        ("door-2026030{}-100000-1.png", (1, 2, 3, 4), (4, 6, 10, 9), None),  # one day is unlike
    ],
)
def test_photos_that_agree_on_three_days_raise_a_threshold(
    tmp_path, networks, name, days, photos, threshold
):
    for photo, day in zip(photos, days):
        taken = None if name.startswith("door") else f"2026:03:0{day} 10:00:00"
        save(tmp_path / "Ada" / name.format(day), taken, 6, photo)
    train(tmp_path, models=networks, cache=False).save(tmp_path / "model.onnx")
    recognizer = Recognizer.load(tmp_path / "model.onnx")
    assert recognizer.metadata.identities[0].threshold == threshold
    assert recognizer.verify(portrait(6, 1), "Ada")
