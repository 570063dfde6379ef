"""Which uploads are kept, and why the others are not."""

import io
from contextlib import closing

import cv2
import pillow_heif
import pytest
from PIL import Image

from consoles import ADA, BEN, photo, words_on
from doors import frames_of
from facevote.media.pictures import encode
from facevote_console.faces import clips, decoding, looking
from facevote_console.faces.tasks import DecodingStep, PictureDecoding
from facevote_console.faces.worker import CutShort, TooSlow
from facevote_console.people import gallery, photos
from facevote_console.site import preferences
from facevote_console.site.core import TERMINAL
from facevote_trainer.doorstep import write_clip
from facevote_trainer.photos import shots
from in_process import InProcessConsole
from in_process_door import InProcessDoor
from support import portrait
from visitors import let_in_as


def reason(console, person, data, name="photo.png"):
    answer = console.upload(person, data, name)
    assert answer["kept"] == 0
    return answer["left_out"][0]["reason"]


def test_each_upload_is_kept_or_says_why_not(local, tmp_path):
    ada = local.add("Ada", ADA, [1])
    heic, sideways = io.BytesIO(), encode(cv2.rotate(portrait(ADA, 3), cv2.ROTATE_90_CLOCKWISE))
    pillow_heif.from_pillow(Image.fromarray(portrait(ADA, 2)).convert("RGB")).save(heic)
    clip = write_clip(tmp_path / "clip.avi", frames_of((10, ADA))).read_bytes()
    for name, data in (("IMG.HEIC", heic.getvalue()), ("../../x.jpg", sideways), ("clip", clip)):
        assert local.upload(ada, data, name)["kept"] >= 1
    for data, why in (
        (photo(ADA), "the same as another"),
        (encode(portrait(ADA)[:, -140:]), "no face"),
        (b"%PDF-1.4", "unreadable"),
        (b"\xff\x0a" + bytes(100), "JPEG XL files cannot be read: save it as JPEG or PNG"),
        (clip[:300], "unreadable"),
        (b"", "empty"),
    ):
        given = reason(local, ada, data)
        assert why in given
        assert str(tmp_path) not in given
    assert len(list((local.root / "photos").iterdir())) == local.get(f"people/{ada}")["photos"] == 4
    assert list((local.root / "incoming").iterdir()) == []


def test_another_persons_photos_never_take_over(tmp_path, networks, monkeypatch):
    monkeypatch.setenv("FACEVOTE_MODELS", str(networks))
    with closing(InProcessConsole(tmp_path / "site")) as local:
        preferences.change(local.site, TERMINAL, profile="deep")
        owner, ada = local.owner(), local.add("Ada", ADA, [1])
        others = [("file", (f"{n}.png", photo(BEN, n))) for n in range(1, 6)]
        files = [*others, ("file", ("ok.png", photo(ADA, 2)))]
        page = owner.do(f"/people/{ada}/photos", files=files)
        assert local.get(f"people/{ada}")["photos"] == 2
        assert words_on(page).count("does not look like their other photos") == 5
        two = local.add("Two")
        page = owner.do(f"/people/{two}/photos", files=[others[0], ("file", ("c.png", photo(8)))])
        assert words_on(page).count("more than one person") == 2


def test_a_twin_who_may_not_use_a_door_does_not_pass_as_the_one_who_may(
    local, ada, owner, tmp_path
):
    local.add("Twin", ADA, range(6, 11), groups=[])
    assert let_in_as(InProcessDoor(local, tmp_path / "front"), ADA, 6) is None
    assert "seem to be one person" in owner.page("/")


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
def test_what_would_decode_too_large_is_refused_from_its_header(local, ada, tmp_path, monkeypatch):
    png = io.BytesIO()
    Image.new("1", (10900, 10900)).save(png, "PNG", transparency=0)
    clip = write_clip(tmp_path / "clip.avi", frames_of((40, ADA))).read_bytes()
    monkeypatch.setattr(decoding, "first_look", pytest.fail)
    monkeypatch.setattr(decoding, "ClipReader", pytest.fail)
    assert "119 megapixels" in reason(local, ada, png.getvalue())
    monkeypatch.setattr(shots, "MAX_CLIP_SECONDS", 1)
    assert "longer than the limit" in reason(local, ada, clip)
    monkeypatch.setattr(clips, "MAX_FRAME_PIXELS", 1000)
    assert "larger than the limit of 4K" in reason(local, ada, clip)


def test_a_clip_read_in_steps_gives_the_trainers_faces(local, tmp_path, monkeypatch):
    monkeypatch.setattr(decoding, "STEP", 0)
    path = write_clip(tmp_path / "clip.avi", frames_of((14, ADA), turns=True))
    local.upload(ada := local.add("Ada"), path.read_bytes())
    (stored,) = gallery.current(local.site).people[0].photos
    profile = looking.profile_for(local.site.tools)

    def faces(found):
        return [(shot.time, shot.faces[0].descriptor.tobytes()) for shot in found]

    assert local.get(f"people/{ada}")["photos"] == 1
    assert faces(looking.shots_of(stored, profile).values()) == faces(shots.look(path, profile))


def test_only_the_start_of_a_long_clip_is_read_unless_it_is_stored(local, tmp_path, monkeypatch):
    late = write_clip(tmp_path / "late.avi", frames_of((8,), (6, ADA))).read_bytes()
    local.upload(local.add("Ada"), late)
    monkeypatch.setattr(clips, "PIXELS_READ", 6 * clips.LEAST_FRAME_COST)
    assert "no face (in its first" in reason(local, local.add("Ben"), late)
    for entry in (local.root / "faces").iterdir():  # as after an upgrade
        entry.unlink()
    assert let_in_as(InProcessDoor(local, tmp_path / "front"), ADA) == "Ada"


@pytest.mark.parametrize(("failure", "cause"), [(CutShort, "memory"), (TooSlow, "too long")])
def test_a_file_that_ends_its_worker_costs_only_itself(local, monkeypatch, failure, cause):
    do = local.site.inspector.do

    def fail_on_the_bad_file(task):
        sources = task.sources if isinstance(task, PictureDecoding) else []
        sources = [task.source] if isinstance(task, DecodingStep) else sources
        if any(source.path.suffix == ".bad" for source in sources):
            raise failure
        return do(task)

    monkeypatch.setattr(local.site.inspector, "do", fail_on_the_bad_file)
    names = "1.png", "2.bad", "3.png"
    uploads = [photos.Upload(x, io.BytesIO(photo(ADA, int(x[0])))) for x in names]
    first, bad, third = photos.add(local.site, TERMINAL, local.add("Ada"), uploads)
    assert (first.faces, bad.faces, third.faces) == (1, 0, 1)
    assert cause in bad.reason
