"""Who gets a door's live picture, for how long, and what is recorded."""

from datetime import timedelta
from io import BytesIO
from zipfile import ZipFile

import msgspec
import numpy as np
import pytest

from consoles import traces, words_on
from facevote.media.pictures import read_picture
from facevote_access.live_picture import MAX_PICTURE_BYTES, Demand, Picture
from facevote_console.limits import MAX_WATCHERS
from facevote_console.web.pages import live_picture
from facevote_device.sync.console_client import Declined
from facevote_device.sync.picture_sender import small_jpeg
from in_process_door import InProcessClient, InProcessDoor
from logins import Login
from support import run

SCRIPTED = {"x-facevote": "refresh"}


class Camera:
    """A door whose pictures the test sends."""

    def __init__(self, console, folder):
        self.console, self.door = console, InProcessDoor(console, folder)
        self.client = InProcessClient(self.door.syncer.client.pairing, self.door)
        self.path = f"/doors/{self.door.id}"
        self.report()

    def report(self, **facts):
        self.door.sync(**{"sends_pictures": True} | facts)

    def send(self, jpeg=b"a picture", age=0.0):
        """Says whether the console wants more."""
        answer = self.client.send("picture", Picture(jpeg, self.console.time.seconds - age))
        return msgspec.msgpack.decode(answer, type=Demand).is_watched

    def watch(self, browser):
        token = next(x for name, x in browser.cookies.items() if name.endswith("-form"))
        return browser.post(f"{self.path}/watch", headers={"x-csrftoken": token} | SCRIPTED)

    def fetch(self, browser, **query):
        return browser.get(f"{self.path}/picture", params=query, headers=SCRIPTED)

    def later(self, seconds):
        self.console.time.advance(seconds=seconds)
        self.report()


@pytest.fixture
def camera(local, tmp_path, monkeypatch):
    monkeypatch.setattr(live_picture, "HOLD", 0)
    return Camera(local, tmp_path / "front")


@pytest.fixture
def olga(local, camera):
    browser = local.owner()
    assert camera.watch(browser).is_success
    return browser


def looks(console):
    return console.sql("SELECT actor, door FROM changes WHERE kind = 'live-picture-watched'")


def test_no_picture_is_taken_or_given_until_a_look_is_recorded(local, camera):
    browser = local.owner()
    assert not camera.send()
    assert camera.fetch(browser).status_code == 409
    camera.watch(browser)
    assert camera.fetch(browser).json() == {"detail": None}
    assert camera.send()
    response = camera.fetch(browser)
    assert (response.content, response.headers["cache-control"]) == (b"a picture", "no-store")
    assert camera.fetch(browser, after=response.headers["x-taken"]).json() == {"detail": None}
    assert looks(local) == [("Olga", camera.door.id)]
    changes = words_on(browser.page(f"/history?show=changes&door={camera.door.id}"))
    assert "Olga looked at a door's live picture: Front door" in changes


@pytest.mark.parametrize("age", [1.5, 60, -1, float("nan")])
def test_a_picture_that_comes_late_or_misdated_is_not_shown(camera, olga, age):
    camera.send(age=age)
    assert "x-taken" not in camera.fetch(olga).headers


def test_a_picture_is_live_for_a_moment_whatever_the_calendar_says(local, camera, olga):
    camera.send(age=0.25)
    local.clock.error = timedelta(days=-1)
    local.time.advance(seconds=1)
    assert float(camera.fetch(olga).headers["x-live-for"]) == 0.25
    local.time.advance(seconds=0.25)
    assert "x-taken" not in camera.fetch(olga).headers


def test_the_door_stops_when_nobody_asks_and_a_short_break_is_one_spell(local, camera, olga):
    camera.later(2)
    assert not camera.send()
    assert camera.watch(olga).is_success
    assert camera.send()
    assert len(looks(local)) == 1
    camera.later(30)
    assert camera.fetch(olga).status_code == 409
    camera.watch(olga)
    assert len(looks(local)) == 2


def test_a_forgotten_page_gets_five_minutes(local, camera, olga):
    for _ in range(14):
        camera.later(20)
        assert camera.watch(olga).is_success
    camera.later(20)
    assert "five minutes" in camera.fetch(olga).json()["detail"]
    assert not camera.send()
    assert len(looks(local)) == 1


def test_the_watchers_are_limited_and_a_lock_down_is_not(local, camera):
    *first, last = (local.owner() for _ in range(MAX_WATCHERS + 1))
    assert all(camera.watch(each).is_success for each in first)
    assert camera.watch(last).status_code == 429
    assert len(looks(local)) == MAX_WATCHERS
    last.do(f"{camera.path}/lock-down")
    camera.later(2)
    assert all(camera.fetch(each).is_success for each in first[1:])
    assert camera.watch(last).is_success
    assert camera.fetch(first[0]).status_code == 429


def test_a_lost_role_or_session_ends_it(local, camera):
    mia = Login(local, "Mia").browser
    camera.watch(mia)
    camera.send()
    assert camera.fetch(mia).content == b"a picture"
    assert "<live-picture" in mia.page("/")
    local.sql("UPDATE accounts SET role = 'viewer' WHERE name = 'Mia'")
    assert camera.fetch(mia).status_code == 403
    assert "<live-picture" not in mia.page("/")
    mia.submit("/sign-out")
    assert camera.fetch(mia).status_code == 401


def test_the_page_is_told_why_there_is_no_picture(local, camera, olga):
    camera.report(troubles=(("camera-frozen", "camera frozen"),))
    assert "frozen" in camera.fetch(olga).json()["detail"]
    local.time.advance(seconds=7)
    assert "not connected" in camera.fetch(olga).json()["detail"]
    camera.report(sends_pictures=False)
    assert "needs an upgrade" in camera.watch(olga).json()["detail"]
    for start in "aba":
        camera.report(run=start)
    assert "Two devices" in camera.fetch(olga).json()["detail"]
    assert not camera.send()


def test_aiming_is_recorded_as_a_look_too(local, camera):
    olga = local.owner()
    for pause in (1, 29, 30, 1):
        olga.page(f"{camera.path}/aim")
        camera.later(pause)
    assert [x["actor"] for x in local.get("changes", kind="aiming-view-watched")] == ["Olga"] * 2


def test_a_look_gives_the_door_no_new_rules_and_spoils_no_open_form(local, camera):
    olga = local.owner()
    olga.do(f"{camera.path}/lock-down")
    camera.report()
    lift, rules = olga.form("/", f"{camera.path}/lock-down"), camera.door.syncer.digest
    assert camera.watch(olga).is_success
    camera.report()
    assert camera.door.syncer.digest == rules
    lift.save()
    assert not local.get(f"doors/{camera.door.id}")["locked_down"]


def test_a_backup_holds_no_picture_and_a_restore_keeps_who_looked(local, camera, tmp_path):
    (before := tmp_path / "before.zip").write_bytes(local.api.post("backup").content)
    camera.watch(local.owner())
    assert camera.send(b"a rare picture")
    with ZipFile(BytesIO(local.api.post("backup").content)) as during:
        assert not any(b"a rare picture" in during.read(name) for name in during.namelist())
    assert traces(local.root, b"a rare picture") == []
    local.close()
    run("restore", before, local.root)
    local.start()
    assert looks(local) == [("Olga", camera.door.id)]


def test_an_unpaired_door_shows_nothing(camera, olga):
    olga.do(f"{camera.path}/unpair")
    assert not camera.send()
    assert "x-taken" not in camera.fetch(olga).headers
    assert camera.watch(olga).status_code == 409


def test_the_noisiest_picture_fits_and_a_larger_one_is_refused(camera, olga):
    jpeg = small_jpeg(np.random.default_rng(0).integers(0, 256, (640, 640, 3), np.uint8))
    assert camera.send(jpeg)
    assert read_picture(small_jpeg(np.zeros((1080, 1920, 3), np.uint8))).pixels.shape[1] == 640
    with pytest.raises(Declined):
        camera.send(bytes(MAX_PICTURE_BYTES + 1))
