"""Slow work waits in lanes of its own, and holds up no revocation, lock-down, poll or alarm."""

import errno
import gc
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest

from consoles import ADA, PASSWORD, Browser, photo
from facevote_console.auth import passwords
from facevote_console.auth.signing_in import Admission
from facevote_console.backup import backups
from facevote_console.faces.tasks import DecodingStep
from facevote_console.limits import MAX_DOWNLOADS, MAX_FORM_BYTES, MAX_SIGN_INS, MAX_UPLOADS
from facevote_console.people import photos
from facevote_console.storage.folder import Folder
from facevote_console.web import once
from facevote_console.web.app import make_app
from facevote_console.web.lanes import Lanes
from facevote_console.web.request import Console
from in_process_door import InProcessDoor
from support import wait_until


@pytest.fixture
def ada(local):
    return local.add("Ada")


@pytest.mark.parametrize("slow", ["uploads", "downloads", "sign-ins"])
def test_control_and_alarms_pass_a_full_lane(local, ada, slow, tmp_path, monkeypatch):
    pin = local.call("POST", f"people/{ada}/pin", {})["pin"]
    door, owner = InProcessDoor(local, tmp_path / "front"), local.owner()
    stranger, may_go_on = Browser(local.url, local.transport), threading.Event()
    files, typed = {"file": ("a.png", photo(ADA))}, {"name": "Olga", "password": PASSWORD}
    module, work, result, most, send = {
        "uploads": (
            *(photos, "add", [], MAX_UPLOADS),
            lambda: local.api.post(f"people/{ada}/photos", files=files),
        ),
        "downloads": (backups, "back_up", None, MAX_DOWNLOADS, lambda: local.api.post("backup")),
        "sign-ins": (
            *(passwords, "sign_in", Admission("a-session", False), MAX_SIGN_INS),
            lambda: stranger.submit("/sign-in", **typed),
        ),
    }[slow]

    def stuck(*_, **__):
        may_go_on.wait()
        return result

    monkeypatch.setattr(module, work, stuck)
    threads = threading.active_count()
    with ThreadPoolExecutor(most + 1) as senders:
        try:
            sent = [senders.submit(send) for _ in range(most + 1)]
            (refused,) = wait_until(lambda: [each for each in sent if each.done()])
            assert refused.result().status_code == 503

            assert door.sync().present(pin=pin) == "pin"
            owner.form(f"/people/{ada}", f"/people/{ada}/revoke").save()
            assert door.sync().present(pin=pin) == "revoked"
            local.call("PATCH", f"doors/{door.id}", {"locked_down": True})
            assert door.sync().state["in_sync"]
            door.saw("alarm", "forced-open")
            assert [each["code"] for each in local.get("events", event="alarm")] == ["forced-open"]

            assert sum(each.done() for each in sent) == 1
            assert threading.active_count() - threads - len(sent) < most / 2 + 20
        finally:
            may_go_on.set()
    assert sum(each.result().status_code < 400 for each in sent) == most
    assert send().status_code < 400


def test_a_form_that_could_hold_files_but_has_none_waits_for_no_upload(local, ada, monkeypatch):
    may_go_on, began = threading.Event(), threading.Semaphore(0)

    def stuck(*_, **__):
        began.release()
        may_go_on.wait()
        return []

    monkeypatch.setattr(photos, "add", stuck)
    form = local.owner().form("/people/new", "/people")
    with ThreadPoolExecutor(8) as senders:
        try:
            for _ in range(8):
                senders.submit(local.upload, ada, photo(ADA))
            assert all(began.acquire(timeout=30) for _ in range(4))
            form.save(name="Bob", how="none", files={"file": ("", b"")})
        finally:
            may_go_on.set()


def test_photos_pass_any_number_of_long_clips(local, ada, monkeypatch):
    may_go_on, do = threading.Event(), local.site.inspector.do

    def slow_on_clips(task):
        if isinstance(task, DecodingStep):
            may_go_on.wait()
        return do(task)

    monkeypatch.setattr(local.site.inspector, "do", slow_on_clips)
    with ThreadPoolExecutor(11) as senders:
        try:
            clips = [senders.submit(local.upload, ada, b"a clip", "a.mts") for _ in range(10)]
            wait_until(lambda: len(list(local.site.folder.incoming.glob("*/*.mts"))) == 10, 30)
            assert senders.submit(local.upload, ada, photo(ADA)).result(timeout=60)["kept"] == 1
            assert not any(clip.done() for clip in clips)
        finally:
            may_go_on.set()
    assert [clip.result()["kept"] for clip in clips] == [0] * 10


def test_each_slow_change_is_a_route(site):
    paths = {route.path for route in make_app(Console(site, None, False)).routes}
    assert set(Lanes().slow_changes) <= paths


def test_each_file_of_a_form_arrives_whole(local, ada, monkeypatch):
    arrived, sent = [], [("a.png", b"a" * 3_000_000), ("empty.png", b""), ("c.png", b"c\r\n--")]

    def note(site, by, person, uploads):
        arrived.extend((each.name, each.content.read()) for each in uploads)
        return []

    monkeypatch.setattr(photos, "add", note)
    form = local.owner().form(f"/people/{ada}", f"/people/{ada}/photos")
    form.save(files=[("file", each) for each in sent])
    assert arrived == sent


def test_uploads_that_are_malformed_or_too_much_are_refused(local, ada, monkeypatch):
    path, file = f"people/{ada}/photos", ("a.png", photo(ADA))
    head = b'--x\r\nContent-Disposition: form-data; name="file"; filename="a.png"\r\n\r\n'
    for kind, body in (
        ("multipart/form-data", head),
        ("multipart/form-data; boundary=x", head + b"half"),
        ("multipart/form-data; boundary=x", b""),
        ("application/x-www-form-urlencoded", bytes(MAX_FORM_BYTES + 1)),
    ):
        assert local.api.post(path, content=body, headers={"content-type": kind}).status_code == 400
    essay = {"note": "a" * (MAX_FORM_BYTES + 1)}
    assert local.api.post(path, data=essay, files={"file": file}).status_code == 413
    assert local.api.post(path, files=[("file", ("a", b""))] * 1001).status_code == 400
    monkeypatch.setattr(Folder, "is_nearly_full", True)
    assert local.api.post(path, files={"file": file}).status_code == 503
    assert local.get(f"people/{ada}/photos") == []


def nameless_files(folder):
    """How many this process holds open there."""
    targets = []
    for handle in Path("/proc/self/fd").iterdir():
        with suppress(OSError):
            targets.append(str(handle.readlink()))
    return sum(each.startswith(str(folder)) and each.endswith("(deleted)") for each in targets)


def test_uploads_and_downloads_give_their_room_back(local, ada, monkeypatch):
    def fill_the_disk(site, by, file):
        file.write(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(once, "DOWNLOAD_LASTS", 0.01)
    form = local.owner().form("/settings", "/settings/backup")
    gc.disable()  # a collection may be a long time coming
    try:
        local.upload(ada, photo(ADA))
        assert local.api.post("backup").is_success and form.send().is_success
        monkeypatch.setattr(backups, "back_up", fill_the_disk)
        assert local.api.post("backup").status_code == 507
        wait_until(lambda: not nameless_files(local.root), 10)
    finally:
        gc.enable()
