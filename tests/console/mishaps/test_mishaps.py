"""Kills, full disks and cut links, with real processes."""

import random
import resource
import threading
import time
import zipfile
from contextlib import closing, contextmanager, suppress

import httpx
import pytest

from consoles import ADA, BEN, CARL, Cable, Console, photo
from facevote import Recognizer
from facevote_device.state.revision import read_revision
from restores import dump
from support import run, wait_until

pytestmark = pytest.mark.slow


def received(console):
    return sorted((x["time"], x["event"], x["code"]) for x in console.get("events", limit=1000))


def assert_level(console, door):
    """Each of the door's events is at the console, once."""
    door.sync()
    wait_until(lambda: received(console) == sorted(door.logged()), pause=0.2)


@contextmanager
def meanwhile(work):
    def repeat():
        for turn in range(10**6):
            if done.wait(0.03):
                return
            with suppress(httpx.TransportError):
                work(turn)

    done, thread = threading.Event(), threading.Thread(target=repeat)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


@contextmanager
def full_disk(process):
    """No write may extend past a file's first byte."""
    unlimited = resource.RLIM_INFINITY
    resource.prlimit(process.child.pid, resource.RLIMIT_FSIZE, (1, unlimited))
    yield
    resource.prlimit(process.child.pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))


def test_kills_at_random_lose_nothing_and_apply_nothing_by_half(console, door, ada):
    def work(turn):
        console.api.post(f"doors/{door.id}/unlock")
        console.api.patch(f"people/{ada}", json={"revoked": turn % 2 == 1, "name": f"Ada {turn}"})

    chance = random.Random(1)
    console.change(ada, name="Ada 0")
    door.sync()
    with meanwhile(work):
        for _ in range(12):
            time.sleep(chance.uniform(0.5, 2))
            (victim := chance.choice([console, door])).kill()
            stored = read_revision((door.folder / "door.state/revision").read_bytes()).revision
            (her,) = (each for each in stored.members if each.id == ada)
            assert her.is_revoked == int(her.name.split()[1]) % 2
            assert Recognizer.load(door.model).people
            victim.start()
    assert_level(console, door)
    assert len(door.events("remote")) > 20
    assert console.sql("PRAGMA integrity_check") == [("ok",)]
    assert door.visit(BEN) == "Ben"


def test_a_cut_link_loses_and_doubles_nothing(console, ada, ben, tmp_path):
    with (
        closing(Cable(console.port)) as cable,
        console.pair(tmp_path / "front", url=cable.url) as door,
    ):
        door.sync()
        cable.loses_answers = True
        assert door.visit(BEN) == "Ben"
        time.sleep(5)  # it sends them again
        cable.is_cut = True
        console.change(ada, revoked=True)
        assert door.visit(ADA) == "Ada Quillfeather"
        wait_until(lambda: not door.state["online"])
        assert not door.state["in_sync"]
        cable.is_cut = cable.loses_answers = False
        assert door.sync().visit(ADA) == "revoked"
        assert_level(console, door)


def test_a_full_disk_at_the_console_changes_nothing_and_loses_nothing(console, door, ada):
    with full_disk(console):
        refused = console.api.patch(f"people/{ada}", json={"revoked": True})
        assert (refused.status_code, "Nothing was changed" in refused.text) == (507, True)
        assert not console.api.post(
            f"people/{ada}/photos", files={"file": photo(ADA, 7)}
        ).is_success
        assert door.visit(BEN) == "Ben"
        assert console.get("events", event="granted") == []
    assert console.get(f"people/{ada}") | {"revoked": False, "photos": 5} == console.get(
        f"people/{ada}"
    )
    assert_level(console, door)


def test_a_door_with_a_full_disk_obeys_a_revocation_and_never_forgets_it(console, door, ada):
    with full_disk(door):
        console.change(ada, revoked=True)
        wait_until(lambda: "state" in dict(door.state["status"]["troubles"]))
        assert not door.state["in_sync"]
        assert not (door.folder / "door.state/revision").exists()
    assert door.sync().visit(ADA) == "revoked"
    assert_level(console, door)


def test_a_backup_under_load_restores_to_an_equal_site(console, door, tmp_path):
    def work(turn):
        console.api.post(f"doors/{door.id}/unlock")
        console.call("DELETE", f"people/{console.add(f'Guest {turn}', CARL, [1 + turn % 9])}")

    with meanwhile(work):
        for number in range(4):
            time.sleep(0.3)
            run("backup", console.root, "-o", backup := tmp_path / "backup.zip")
            run("restore", backup, copy := tmp_path / f"copy{number}")
            with zipfile.ZipFile(backup) as archive:
                tables = dump(archive.extract("site.sqlite", tmp_path / "unpacked"))
            assert dump(copy / "site.sqlite") == tables
            assert {x.name for x in (copy / "photos").iterdir()} == {x[1] for x in tables["photos"]}

    assert_level(console, door)
    (backup := tmp_path / "quiet.zip").write_bytes(console.api.post("backup").content)
    before = [console.get(each) for each in ("people", "groups", "settings")], received(console)
    assert door.visit(BEN) == "Ben"  # after the backup, so only the door has it
    assert_level(console, door)
    console.stop()
    run("restore", backup, tmp_path / "new")
    with Console(tmp_path / "new", port=console.port) as door.console:
        assert [door.console.get(each) for each in ("people", "groups", "settings")] == before[0]
        assert set(before[1]) < set(
            wait_until(
                lambda: door.console.get("events", event="granted") and received(door.console)
            )
        )
        assert_level(door.console, door)
        assert door.visit(ADA) == "Ada Quillfeather"
