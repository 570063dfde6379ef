"""Uploads, enrolling oneself, review, and someone's data."""

import io
import json
import re
import zipfile
from datetime import UTC, datetime, timedelta

import cv2
import pillow_heif
import pytest
from PIL import Image

from consoles import ADA, BEN, CARL, STRANGER, Browser, Console, photo, secret_on
from doors import frames_of
from facevote.media.pictures import encode
from facevote_access.protocol import Logged
from facevote_console.doors import doors
from facevote_console.errors import Conflict
from facevote_console.history import history, intake
from facevote_console.people import people, review_answers
from facevote_console.site import preferences
from facevote_console.site.core import TERMINAL
from facevote_trainer.doorstep import write_clip
from support import portrait, wait_until


def test_each_upload_is_kept_or_says_why_not(console, tmp_path):
    ada = console.add("Ada", ADA, [1])
    heic, sideways = io.BytesIO(), encode(cv2.rotate(portrait(ADA, 3), cv2.ROTATE_90_CLOCKWISE))
    pillow_heif.from_pillow(Image.fromarray(portrait(ADA, 2)).convert("RGB")).save(heic)
    clip = write_clip(tmp_path / "clip.avi", frames_of((10, ADA))).read_bytes()
    for name, data in (("IMG.HEIC", heic.getvalue()), ("../../x.jpg", sideways), ("clip", clip)):
        assert console.upload(ada, data, name)["kept"] >= 1
    for data, why in (
        (photo(ADA), "the same as another"),
        (encode(portrait(ADA)[:, -140:]), "no face"),
        (b"%PDF-1.4", "unreadable"),
        (b"", "empty"),
    ):
        answer = console.upload(ada, data)
        assert (answer["kept"], why in answer["left_out"][0]["reason"]) == (0, True), answer
        assert str(tmp_path) not in str(answer)
    assert (
        len(list((console.root / "photos").iterdir()))
        == console.get(f"people/{ada}")["photos"]
        == 4
    )
    assert list((console.root / "incoming").iterdir()) == []


def test_another_persons_photos_never_take_over(tmp_path, networks):
    with Console(tmp_path / "site", "--models", networks, profile="deep") as console:
        owner, ada = console.browser(), console.add("Ada", ADA, [1])
        others = [("file", (f"{n}.png", photo(BEN, n))) for n in range(1, 6)]
        page = owner.do(
            f"/people/{ada}/photos", files=[*others, ("file", ("ok.png", photo(ADA, 2)))]
        )
        assert "Kept 1 of 6" in page
        assert page.count("does not look like their other photos") == 5
        page = owner.do(
            "/people", name="Two", consent="on", files=[others[0], ("file", ("c.png", photo(8)))]
        )
        assert page.count("more than one person") == 2


def test_a_twin_who_may_not_use_a_door_does_not_pass_as_the_one_who_may(console, ada, tmp_path):
    console.add("Twin", ADA, range(6, 11), groups=[])
    with console.pair(tmp_path / "front") as door:
        assert door.visit(ADA) == "unknown"
    assert "seem to be one person" in console.browser().page("/")


def test_enrolling_oneself_counts_only_after_approval(console, door):
    owner, guest = console.browser(), Browser(console.url)
    link = secret_on(owner.do("/people", name="Carl", how="link", groups="1"))
    carl = console.get("people", q="carl")[0]["id"]
    files = [("file", (f"{n}.png", photo(CARL, n))) for n in range(1, 6)]
    assert console.api.post(f"people/{carl}/photos", files=files[:1]).status_code == 409
    assert guest.submit(link, files=files).status_code == 400
    assert "None of these" in guest.submit(link, consent="on", files={"file": ("a.txt", b"x")}).text
    assert "Thank you" in guest.do(link, consent="on", files=files)
    assert guest.get(link).status_code == 404
    assert "themselves" in console.get(f"people/{carl}")["consent"]
    assert door.sync().visit(CARL) == "unknown"
    sent = re.findall(r'name="photos" value="(\w+)"', owner.page(f"/people/{carl}"))
    owner.do(f"/people/{carl}/pending", answer="approve", photos=sent)
    assert door.sync().visit(CARL) == "Carl"


def cases(owner, count):
    def found():
        forms = owner.page("/review").split("<article")[1:]
        visits = [re.findall(r'name="visits" value="(\d+)"', form) for form in forms]
        return sum(map(len, visits)) == count and visits

    return wait_until(found, pause=0.2)


def test_review_groups_by_face_and_each_answer_can_be_undone(console, door, ada):
    owner, carl = console.browser(), console.add("Carl")
    assert door.visit(STRANGER) == "unknown"
    assert "Snapshots are off" in owner.page("/review")
    console.call("PATCH", "settings", {"snapshots": True})
    assert [door.sync().visit(each) for each in (CARL, STRANGER, CARL)] == ["unknown"] * 3
    carls, strangers = cases(owner, 3)
    assert (len(carls), len(strangers)) == (2, 1)

    owner.do("/review", visits=strangers, answer="keep out")
    page = owner.do("/review", visits=carls, answer="is", person="carl")
    assert "To be looked at again on" in page
    assert owner.submit("/review", visits=carls, answer="keep out").status_code == 409
    assert door.sync().visit(CARL) == "Carl"
    for undo in re.findall(r"/review/answers/\d+/undo", page):
        owner.do(undo)
    assert console.get(f"people/{carl}")["photos"] == 0
    assert console.sql("SELECT * FROM kept_out") == []
    assert door.sync().visit(CARL) == "unknown"

    # Taken for Ada, and the owner says that it was not her.
    assert door.visit(ADA) == "Ada Quillfeather"
    event = wait_until(lambda: console.get("events", person=ada))[0]["id"]
    owner.do("/review", visits=event, answer="is not", suggested=ada)
    assert door.sync().visit(ADA) == "unknown"

    exported = zipfile.ZipFile(io.BytesIO(console.api.get(f"people/{ada}/export").content))
    assert json.loads(exported.read("about.json"))["name"] == "Ada Quillfeather"
    assert photo(ADA, 3) in map(exported.read, exported.namelist())
    assert {f"snapshots/{event}.jpg", "visits.csv"} < set(exported.namelist())
    console.call("PATCH", "settings", {"snapshots": False})
    assert console.sql("SELECT * FROM snapshots") == []


@pytest.mark.parametrize("code", ["spoof", "too-dark", "no-colour", "scene-unknown"])
def test_a_face_that_was_not_proved_live_is_never_enrolled(site, code):
    preferences.change(site, TERMINAL, snapshots=True)
    visit = Logged(1, datetime.now(UTC), "denied", code, "", "", snapshot=photo(ADA))
    intake.take(site, doors.add(site, TERMINAL, "Front"), [visit])
    with pytest.raises(Conflict, match="cannot be enrolled"):
        review_answers.this_is(site, TERMINAL, [1], people.add(site, TERMINAL, "Ada", "yes"))


def test_history_is_corrected_once_and_pruned_by_age(site):
    preferences.change(site, TERMINAL, snapshots=True)
    door, now = doors.add(site, TERMINAL, "Front"), datetime.now(UTC)
    times = [now - timedelta(days) for days in (100, 30, 1)] + [
        now.replace(1970),
        now.replace(2999, 1, 1),
    ]
    grants = [
        Logged(n, x, "granted", "face", "", "", snapshot=b"jpeg") for n, x in enumerate(times)
    ]
    for batch in (grants, [Logged(2, times[2], "denied", "gpio", "", "")], grants):
        intake.take(site, door, batch)
    intake.prune(site)
    kept = history.events(site, history.Filter(), 10)
    assert [(x.event, x.has_snapshot) for x in kept] == [
        *[("granted", True)] * 2,  # a clock that cannot be right gives way to the console's
        ("denied", True),
        ("granted", False),
    ]
