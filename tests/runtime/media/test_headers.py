"""What is known of a file before it is decoded, and decoding a large one in little memory."""

import numpy as np
import pillow_heif
import pytest
from PIL import ExifTags, Image

from doors import frames_of
from facevote.media.pictures import picture_header, read_picture
from facevote.media.videos import read_frames, video_header
from facevote_trainer.doorstep import write_clip
from support import portrait


def test_a_header_gives_the_size_or_nothing(tmp_path):
    for name, is_jpeg in (("a.jpg", True), ("a.png", False)):
        Image.new("RGB", (30, 20)).save(tmp_path / name)
        assert picture_header(tmp_path / name) == (600, is_jpeg)
    (tmp_path / "a.txt").write_text("no picture")
    assert picture_header(tmp_path / "a.txt") is None
    assert video_header(tmp_path / "a.txt").seconds == 0

    clip = write_clip(tmp_path / "clip.avi", frames_of((10,)))
    *_, before_last, last = read_frames(clip)
    length = pytest.approx(2 * last.time - before_last.time)
    assert video_header(clip) == (last.pixels[..., 0].size, length)


@pytest.mark.parametrize("orientation", [1, 6])
def test_a_heif_that_is_reduced_in_strips_has_the_same_pixels(tmp_path, orientation):
    pillow_heif.register_heif_opener()
    (exif := Image.Exif())[ExifTags.Base.Orientation] = orientation
    grey = portrait(12)[:301, :403]
    Image.fromarray(np.dstack([grey, grey // 2, ~grey])).save(tmp_path / "a.heic", exif=exif)
    with Image.open(tmp_path / "a.heic") as image:
        whole = read_picture(image, side=100)
    in_strips = read_picture(tmp_path / "a.heic", side=100)
    assert in_strips.scale == whole.scale == 4
    assert np.array_equal(in_strips.pixels, whole.pixels)
