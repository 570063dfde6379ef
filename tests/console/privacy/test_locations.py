"""No stored photo, and no exported one, says where it was taken."""

import io
import shutil
import subprocess
import zipfile

import numpy as np
import pillow_heif
import pytest
from PIL import Image, PngImagePlugin

from consoles import ADA, Browser, photo, traces
from doors import frames_of
from facevote.media.pictures import read_picture
from facevote.media.videos import read_frames
from facevote_console.db.tables.faces import PHOTOS
from facevote_console.faces import looking
from facevote_console.jobs.schedule import Jobs
from facevote_console.people import changing, gallery, kept_out, photos
from facevote_console.privacy import older_photos
from facevote_console.site.core import TERMINAL
from facevote_models.private import write_private
from facevote_trainer.doorstep import write_clip
from facevote_trainer.photos import shots
from in_process_door import InProcessDoor
from restores import back_up, restore
from support import portrait
from visitors import let_in_as

PLACE = "Quillfeather Lane"
XMP = f"<x:xmpmeta><exif:GPSLatitude>{PLACE}</exif:GPSLatitude></x:xmpmeta>".encode()
GPS, EXIF, ORIENTATION, MAKER_NOTE, AREA = 0x8825, 0x8769, 0x0112, 0x927C, 0x1C

pillow_heif.register_heif_opener(thumbnails=False)


def upright():
    return Image.fromarray(portrait(ADA, 2)).convert("RGB")


def saved(kind, image=None, **options):
    file = io.BytesIO()
    (image or upright()).save(file, kind, **options)
    return file.getvalue()


def from_a_phone(kind):
    """Return a picture that lies on its side, with a place in its GPS, maker's note and XMP."""
    exif = Image.Exif()
    exif[ORIENTATION] = 6
    exif[GPS] = {1: "N", 2: (51.0, 30.0, 26.0), AREA: PLACE.encode()}
    exif[EXIF] = {MAKER_NOTE: PLACE.encode()}
    sideways = upright().transpose(Image.Transpose.ROTATE_90)
    quality = {} if kind in ("PNG", "TIFF") else {"quality": 95}
    return saved(kind, sideways, exif=exif.tobytes(), xmp=XMP, **quality)


def png_with(add):
    info = PngImagePlugin.PngInfo()
    add(info)
    return saved("PNG", pnginfo=info)


PICTURES = {
    **{kind: lambda x=kind: from_a_phone(x) for kind in ("JPEG", "HEIF", "PNG", "WEBP", "TIFF")},
    "a JPEG's XMP": lambda: saved("JPEG", quality=95, xmp=XMP),
    "a JPEG's comment": lambda: saved("JPEG", quality=95, comment=PLACE),
    "after a JPEG's end": lambda: saved("JPEG", quality=95) + PLACE.encode() + b"\xff\xd9",
    "a PNG's text": lambda: png_with(lambda info: info.add_text("Location", PLACE)),
    "a PNG's own chunk": lambda: png_with(lambda info: info.add(b"prVt", PLACE.encode(), True)),
    "after a PNG's end": lambda: saved("PNG") + PLACE.encode(),
}


def exported_photos(console, person):
    archive = zipfile.ZipFile(io.BytesIO(console.api.get(f"people/{person}/export").content))
    return {name: archive.read(name) for name in archive.namelist() if name.startswith("photos/")}


def assert_is_upright_and_plain(data):
    image = Image.open(io.BytesIO(data))
    assert PLACE.encode() not in data
    assert not image.getexif()
    assert np.abs(np.asarray(image, int) - np.asarray(upright())).mean() < 2


def forget_the_cache(console):
    """Have each photo read again from its file, as after a restore."""
    for entry in (console.root / "faces").iterdir():
        entry.unlink()


def descriptors(found):
    return np.array([shot.faces[0].descriptor for shot in found], float)


def as_stored(console):
    (stored,) = gallery.current(console.site).people[0].photos
    return descriptors(looking.shots_of(stored, looking.profile_for(console.site.tools)).values())


def test_a_picture_loses_its_place_and_keeps_its_face(local, tmp_path):
    for kind, make in PICTURES.items():
        data, ada = make(), local.add(kind)
        assert PLACE.encode() in data
        assert local.upload(ada, data, "IMG_1.jpg")["kept"] == 1, kind
        assert traces(local.root, PLACE.encode()) == [], kind
        assert_is_upright_and_plain(*exported_photos(local, ada).values())
        (tmp_path / "original").write_bytes(data)
        original = descriptors(
            shots.look(tmp_path / "original", looking.profile_for(local.site.tools))
        )
        forget_the_cache(local)
        assert np.array_equal(as_stored(local), original)
        assert "same as another" in local.upload(ada, data)["left_out"][0]["reason"]
        local.call("DELETE", f"people/{ada}")


def test_a_link_and_a_face_to_keep_out_lose_it_too(local):
    files = [("file", ("a.jpg", from_a_phone("JPEG")))]
    link = f"/enrol/{changing.invite(local.site, TERMINAL, local.add('Ada'))}"
    Browser(local.url, local.transport).form(link).save(files=files, consent="on")
    upload = photos.Upload("b.heic", io.BytesIO(from_a_phone("HEIF")))
    kept_out.keep_photos_out(local.site, TERMINAL, [upload])
    assert len(list((local.root / "photos").iterdir())) == 2
    assert traces(local.root, PLACE.encode()) == []


def test_a_plain_picture_is_stored_as_it_came(local):
    ada = local.add("Ada")
    given = {photo(ADA), saved("JPEG")}
    for data in given:
        local.upload(ada, data)
    assert set(exported_photos(local, ada).values()) == given


@pytest.mark.slow
def test_a_large_picture_keeps_the_detail_that_its_face_needs(local):
    for name, zoom, width in (("Near", 4, 1600), ("Far", 0.8, 3200)):
        face, large = upright(), Image.new("RGB", (3200, 1200), "grey")
        large.paste(face.resize((int(face.width * zoom), int(face.height * zoom))))
        person = local.add(name)
        assert local.upload(person, saved("JPEG", large, quality=95, xmp=XMP))["kept"] == 1
        (data,) = exported_photos(local, person).values()
        assert Image.open(io.BytesIO(data)).width == width


@pytest.fixture
def phone_clip(tmp_path):
    if not shutil.which("ffmpeg"):
        pytest.skip("ffmpeg is not installed")
    plain = write_clip(tmp_path / "plain.avi", frames_of((10, ADA), turns=True))
    sideways, clip = tmp_path / "sideways.mov", tmp_path / "IMG_2.MOV"
    place = ["-metadata", f"com.apple.quicktime.location.ISO6709={PLACE}"]
    turned = ["-c", "copy", "-metadata:s:v", "rotate=90", "-movflags", "use_metadata_tags"]
    for arguments in (
        [plain, "-vf", "transpose=1", "-q:v", "2", "-c:v", "mpeg4", sideways],
        [sideways, *turned, *place, clip],
    ):
        subprocess.run(["ffmpeg", "-v", "error", "-i", *arguments], check=True)
    assert PLACE.encode() in clip.read_bytes()
    return clip


def test_of_a_clip_only_the_chosen_frames_are_stored(local, phone_clip, tmp_path):
    ada = local.add("Ada")
    kept = local.upload(ada, phone_clip.read_bytes(), phone_clip.name)["kept"]
    assert traces(local.root, PLACE.encode()) == []
    (stored,) = (local.root / "photos").iterdir()
    assert stored.stat().st_mode & 0o077 == 0
    frames, originals = list(read_frames(stored)), list(read_frames(phone_clip))
    assert len(frames) == kept
    for frame in frames:
        assert min(np.abs(frame.pixels.astype(int) - x.pixels).mean() for x in originals) < 2
    forget_the_cache(local)
    assert local.upload(ada, phone_clip.read_bytes(), phone_clip.name)["kept"] == 0
    assert let_in_as(InProcessDoor(local, tmp_path / "front"), ADA) == "Ada"


@pytest.mark.slow
def test_older_files_stay_whole_and_lose_their_place_in_an_export(local, phone_clip):
    ada = local.add("Ada", ADA, range(1, 5))
    older = [from_a_phone("HEIF"), phone_clip.read_bytes(), photo(ADA), PLACE.encode()]
    rows = photos.of(local.site, ada)
    for row, data in zip(rows, older):
        (local.root / "photos" / row["file"]).write_bytes(data)
    local.sql("UPDATE photos SET is_stripped = 0")
    exported = exported_photos(local, ada)
    picture, clip, plain = exported.values()  # the last could not be read, so it is left out
    assert_is_upright_and_plain(picture)
    assert PLACE.encode() not in clip
    assert np.array_equal(read_picture(plain).pixels, read_picture(photo(ADA)).pixels)
    assert [(local.root / "photos" / row["file"]).read_bytes() for row in rows] == older
    assert list((local.root / "incoming").iterdir()) == []


def stored_by_the_release(console, files):
    """Give Ada these files as the first version stored them, and return her id and their paths."""
    ada = console.add("Ada", ADA, range(1, 2))
    (first,) = photos.of(console.site, ada)
    rows = [{**first, "id": f"old{n}", "file": f"old{n}.heic"} for n in range(len(files))]
    with console.site.db.write():
        for row, data in zip(rows, files):
            write_private(console.root / "photos" / row["file"], data)
            console.site.db.insert(PHOTOS, **row | {"is_stripped": False})
    return ada, [console.root / "photos" / row["file"] for row in rows]


def test_older_photos_lose_their_place_and_no_pixel(local):
    large = upright().resize((3100, 400))
    older = [make() for make in PICTURES.values()]
    older += [saved("JPEG", large, xmp=XMP, progressive=True), saved("WEBP", large, xmp=XMP)]
    older += [saved("JPEG", upright().convert("CMYK"), comment=PLACE), photo(ADA)]
    ada, paths = stored_by_the_release(local, older)
    backup = back_up(local)
    for _ in ("after the upgrade", "after restoring the old backup"):
        Jobs(local.site).strip_older_photos()
        assert traces(local.root, PLACE.encode()) == []
        assert not older_photos.unstripped(local.site)
        for path, data in zip(paths, older):
            assert np.array_equal(read_picture(path, 9999).pixels, read_picture(data, 9999).pixels)
            assert path.stat().st_mode & 0o077 == 0
        assert dict(Image.open(paths[0]).getexif()) == {ORIENTATION: 6}
        assert PLACE.encode() not in back_up(local, "new.zip").read_bytes()
        assert "photos/old1.png" in exported_photos(local, ada)
        restore(local, backup)


def test_stripping_that_is_cut_short_loses_nothing(local, monkeypatch):
    older = [from_a_phone("JPEG"), PLACE.encode()]
    _, (picture, unreadable) = stored_by_the_release(local, older)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(older_photos, "sync_folder", lambda folder: 1 / 0)
        Jobs(local.site).strip_older_photos()
    assert len(older_photos.unstripped(local.site)) == 2
    Jobs(local.site).strip_older_photos()
    assert np.array_equal(read_picture(picture).pixels, read_picture(older[0]).pixels)
    assert [row["file"] for row in older_photos.unstripped(local.site)] == [unreadable.name]
    assert unreadable.read_bytes() == older[1]
