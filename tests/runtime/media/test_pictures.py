import io
import os
import struct
import subprocess
import sys
import zlib

import cv2
import numpy as np
import pillow_heif
import pytest
from PIL import Image

from facevote import PictureError
from facevote.limits import MAX_PICTURE_BYTES
from facevote.media.pictures import read_picture
from facevote_trainer.photos.orl import read_orl
from support import lines, portrait

PICTURE = Image.fromarray(portrait(12)).convert("RGB")
TURN = Image.Transpose
# How the pixels are stored, for each EXIF orientation.
STORED = {
    2: TURN.FLIP_LEFT_RIGHT,
    3: TURN.ROTATE_180,
    4: TURN.FLIP_TOP_BOTTOM,
    5: TURN.TRANSPOSE,
    6: TURN.ROTATE_90,
    7: TURN.TRANSVERSE,
    8: TURN.ROTATE_270,
}


def saved(image, kind, **options):
    image.save(buffer := io.BytesIO(), kind, **options)
    return buffer.getvalue()


def oriented(orientation, kind):
    exif = Image.Exif()
    exif[0x0112] = orientation
    stored = PICTURE.transpose(STORED[orientation])
    if kind == "HEIC":
        stored.info["exif"] = exif.tobytes()
        pillow_heif.encode(
            "RGB",
            stored.size,
            stored.tobytes(),
            buffer := io.BytesIO(),
            exif=exif.tobytes(),
            quality=90,
        )
        return buffer.getvalue()
    return (
        saved(stored, kind, exif=exif, quality=95)
        if kind != "TIFF"
        else saved(stored, kind, exif=exif)
    )


def sixteen_bits(extension, channels=1):
    return cv2.imencode(extension, np.dstack([portrait(12).astype(np.uint16) * 257] * channels))[
        1
    ].tobytes()


FORMS = {
    **{f"jpeg {n}": lambda n=n: oriented(n, "JPEG") for n in STORED},
    **{
        f"{kind} turned": lambda kind=kind: oriented(6, kind)
        for kind in ("PNG", "WEBP", "TIFF", "HEIC", "AVIF")
    },
    **{kind: lambda kind=kind: saved(PICTURE, kind) for kind in ("GIF", "BMP", "PPM")},
    "pgm": lambda: saved(PICTURE.convert("L"), "PPM"),
    "cmyk": lambda: saved(PICTURE.convert("CMYK"), "JPEG", quality=95),
    "progressive": lambda: saved(PICTURE, "JPEG", progressive=True, quality=95),
    "alpha": lambda: saved(PICTURE.convert("RGBA"), "PNG"),
    "grey alpha": lambda: saved(PICTURE.convert("LA"), "PNG"),
    "16-bit png": lambda: sixteen_bits(".png"),
    "16-bit colour png": lambda: sixteen_bits(".png", 3),
    "16-bit pgm": lambda: sixteen_bits(".pgm"),
    "16-bit tiff": lambda: sixteen_bits(".tiff"),
    "float tiff": lambda: saved(Image.fromarray(portrait(12).astype(np.float32) / 255), "TIFF"),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_clean_answer(recognizer, form):
    (clean,), (face,) = recognizer.identify(PICTURE), recognizer.identify(FORMS[form]())
    assert face.person == clean.person == "s12"
    assert face.score == pytest.approx(clean.score, abs=0.03)
    assert np.abs(np.subtract(face.eyes, clean.eyes)).max() < 3


def test_a_48_megapixel_photo_is_answered_in_its_own_pixels(recognizer):
    large = PICTURE.resize((PICTURE.width * 20, PICTURE.height * 20))
    assert large.width * large.height > 48e6
    (clean,), (face,) = recognizer.identify(PICTURE), recognizer.identify(saved(large, "JPEG"))
    assert face.person == "s12"
    assert np.abs(np.divide(face.eyes, 20) - clean.eyes).max() < 3


def test_a_face_under_full_transparency_is_not_seen(recognizer):
    hidden = PICTURE.copy()
    hidden.putalpha(0)
    assert recognizer.identify(saved(hidden, "PNG")) == []


def test_any_file_name_works_and_clutter_is_passed_over(model, tmp_path):
    names = [
        "UPPER.JPG",
        "none",
        "wrong.png",
        "wrong.txt",
        "wrong.mp4",
        "é 写真.jpg",
        "caf\udce9.jpg",
    ]
    for name in names:
        (tmp_path / name).write_bytes(saved(PICTURE, "JPEG"))
    for name in (".DS_Store", "._UPPER.JPG", "Thumbs.db", "notes.txt", "IMG_1.AAE"):
        (tmp_path / name).write_text("clutter")
    (tmp_path / "loop").symlink_to(tmp_path)
    found = {
        line["source"]: line["faces"][0]["person"] for line in lines("identify", model, tmp_path)
    }
    assert found == {str(tmp_path / name): "s12" for name in names}


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "GIF", "HEIC", "PPM"])
@pytest.mark.parametrize("share", [0.002, 0.6])
def test_a_truncated_picture_is_an_error(recognizer, kind, share):
    data = oriented(6, kind) if kind == "HEIC" else saved(PICTURE, kind)
    with pytest.raises(PictureError):
        recognizer.identify(data[: int(len(data) * share)])


def test_bad_files_get_their_own_line_and_the_batch_goes_on(model, tmp_path):
    (tmp_path / "a.jpg").touch()
    os.mkfifo(tmp_path / "b.jpg")
    (tmp_path / "c.jpg").write_bytes(saved(PICTURE, "JPEG"))
    results = lines("identify", model, tmp_path, tmp_path / "gone.jpg", status=1)
    errors = [line["error"] for line in results]
    assert errors == ["the file is empty", "not a file", None, "No such file or directory"]


def png_claiming(width, height):
    data = saved(Image.new("L", (8, 8)), "PNG")
    header = b"IHDR" + struct.pack(">II", width, height) + data[24:29]
    return data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]


def test_limits_are_enforced_under_a_cap_on_memory(model, tmp_path):
    (tmp_path / "a.png").write_bytes(png_claiming(12_000, 11_000))
    (tmp_path / "b.png").write_bytes(png_claiming(100_000, 100_000))
    with (tmp_path / "c.jpg").open("wb") as file:
        file.truncate(MAX_PICTURE_BYTES + 1)
    cv2.imwrite(str(tmp_path / "d.png"), np.tile(np.pad(read_orl(12, 6), 4), (15, 18)))
    capped = "import resource; resource.setrlimit(resource.RLIMIT_DATA, (2**29, 2**29))"
    capped += "; import facevote.__main__"
    done = subprocess.run(
        [sys.executable, "-c", capped, "identify", model, tmp_path, "--jobs", "2"],
        capture_output=True,
        text=True,
    )
    limits = [line.rpartition("limit of ")[2] for line in done.stdout.splitlines()]
    assert limits == ["120 megapixels", "120 megapixels", "512 MB", "200 faces"], done.stderr


@pytest.mark.parametrize(
    "image", [np.zeros((9, 9)), np.zeros((0, 9), np.uint8), np.zeros(9, np.uint8), None]
)
def test_a_wrong_array_is_a_clear_error(recognizer, image):
    with pytest.raises(PictureError, match="expected"):
        recognizer.identify(image)


@pytest.mark.parametrize("shape", [(1, 1), (1, 4000), (4000, 2), (30, 30)])
def test_odd_shapes_have_no_face(recognizer, shape):
    assert recognizer.identify(np.zeros(shape, np.uint8)) == []


@pytest.mark.parametrize("progressive", [False, True])
def test_a_jpeg_may_lack_its_end_marker_but_no_pixel(progressive):
    data = saved(PICTURE, "JPEG", progressive=progressive)
    assert (read_picture(data[:-2]).pixels == read_picture(data).pixels).all()
    for lost in (60, 300, 1000):
        with pytest.raises(PictureError, match="damaged"):
            read_picture(data[:-lost])
    if not progressive:
        with pytest.raises(PictureError, match="damaged"):
            read_picture(data[:-1000] + data[-2:])
        assert read_picture(saved(Image.new("L", (64, 64), 128), "JPEG")).pixels.mean() == 128


@pytest.mark.parametrize("quarters", [1, 2, 3])
def test_a_photo_on_its_side_is_named_where_it_lies(recognizer, quarters):
    (upright,) = recognizer.identify(pixels := np.pad(portrait(12), ((0, 40), (90, 0)), "edge"))
    (face,) = recognizer.identify(np.rot90(pixels, quarters))
    marks = np.zeros(pixels.shape, bool)
    marks[round(upright.eyes[0][1]), round(upright.eyes[0][0])] = True
    assert face.person == "s12"
    assert face.eyes[0] == pytest.approx(np.argwhere(np.rot90(marks, quarters))[0, ::-1], abs=1)


@pytest.mark.parametrize(
    ("start", "name"),
    [(b"\xff\x0a", "JPEG XL"), (b"\0\0\0\x0cJXL \r\n\x87\n", "JPEG XL"), (b"8BPS", "Photoshop")],
)
def test_a_format_that_is_not_read_is_named_whatever_the_file_is_called(
    model, tmp_path, start, name
):
    (tmp_path / "in").mkdir()
    for file in ("a.jxl", "b.jpg", "c.txt"):
        (tmp_path / "in" / file).write_bytes(start + bytes(100))
    errors = [line["error"] for line in lines("identify", model, tmp_path / "in", status=1)]
    assert errors == [f"{name} files cannot be read: save it as JPEG or PNG"] * 3
