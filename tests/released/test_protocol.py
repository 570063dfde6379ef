"""Today's door with the first console, and today's console with that release's door and site."""

from contextlib import closing
from datetime import UTC, datetime
from typing import get_args

import pytest

from consoles import ADA, BEN, Console, PairedDoor, ScriptedDoor, words_on
from facevote_access.events import Code, Event, Record
from facevote_access.protocol import Logged
from facevote_console.db.database import SITE_VERSION
from facevote_device.audit.writer import LogWriter
from facevote_device.settings.schema import Log
from facevote_device.sync.console_client import LinkError
from released.comparing import assert_holds
from support import run, wait_until

pytestmark = pytest.mark.slow


@pytest.fixture
def old_console(tmp_path, first_console):
    with Console(tmp_path / "site", program=first_console) as running:
        yield running


def write_log(path, *events, person_id=None):
    with closing(LogWriter(path, Log(), lambda: datetime.now(UTC), print)) as log:
        for event in events:
            log.put(Record(event, datetime.now(UTC), "", person_id=person_id))


def test_the_first_console_takes_every_code_that_a_door_has(old_console, tmp_path):
    old_console.add("Ada", ADA)
    door, codes = ScriptedDoor(old_console, tmp_path / "front"), get_args(Code)
    for code in codes:
        door.poll(troubles=((code, "the cause"),))
    write_log(log := tmp_path / "log.sqlite", *(Event("fault", code, code) for code in codes))
    assert door.syncer.upload(log)
    assert {each["reason"] for each in old_console.get("events")} == set(codes)
    with pytest.raises(LinkError, match="cannot be read"):  # which is why there are stand-ins
        door.syncer.client.send(
            "events", [Logged(1, datetime.now(UTC), "denied", "no-turn", "", "")]
        )


def test_the_first_console_takes_a_ring_for_no_visit_or_alarm(old_console, tmp_path):
    door = ScriptedDoor(old_console, tmp_path / "front")
    door.poll()
    write_log(log := tmp_path / "log.sqlite", Event("ring", "bell-button", "the bell was rung"))
    assert door.syncer.upload(log)
    (event,) = old_console.get("events")
    assert (event["event"], event["reason"]) == ("reloaded", "the bell was rung")


def test_an_upgraded_door_works_with_the_first_console(old_console, tmp_path):
    ada, browser = old_console.add("Ada", ADA), old_console.browser()
    door = old_console.pair(tmp_path / "front", settings="")
    refusal = Event("denied", "no-turn", "did not turn", "Ada")
    write_log(door.folder / "door.sqlite", refusal, person_id=ada)
    door.camera.fps = 5
    with door:
        (event,) = wait_until(lambda: old_console.get("events", event="denied"))
        assert (event["person"], event["code"]) == ("Ada", "unsteady")
        wait_until(lambda: "camera-slow" in [each["code"] for each in door.events("fault")])
        troubles = wait_until(lambda: dict(door.sync().state["status"]["troubles"]))
        assert troubles["too-slow"] in words_on(browser.page("/"))
        wait_until(lambda: "What the camera sees" in browser.page(f"/doors/{door.id}/aim"), 30, 0.3)
        old_console.change(ada, revoked=True)
        assert door.sync().visit(ADA) == "revoked"
        wait_until(lambda: len(old_console.get("events")) == len(door.logged()))


def test_todays_console_runs_a_door_that_is_not_upgraded(first_console, tmp_path):
    with Console(tmp_path / "site") as console:
        ada, browser = console.add("Ada", ADA), console.browser()
        with console.pair(tmp_path / "front", program=first_console) as door:
            console.call("PATCH", f"doors/{door.id}", {"infrared_face": True})
            assert door.sync().visit(ADA) == "Ada"
            assert wait_until(lambda: console.get("events", code="face"))
            aim = f"/doors/{door.id}/aim"
            wait_until(lambda: "What the camera sees" in browser.page(aim), 30, 0.3)
            assert "nor its frame rate until it is upgraded" in browser.page(aim)
            console.change(ada, revoked=True)
            assert door.sync().visit(ADA) == "revoked"

            door.config.write_text('[log]\npath = "door.sqlite"\n')  # so it checks for pictures
            wait_until(lambda: door.state["status"]["checks_pictures"])
            now = words_on(browser.page("/"))
            assert "A cut-out print passes for a member at Front door until" in now
            assert "under 10 frames a second" in now and "cannot report its rate" in now
            assert "until the door is upgraded" in browser.page(f"/doors/{door.id}")


def test_check_finds_a_slow_stream_beside_a_door_that_is_not_upgraded(
    old_console, first_console, tmp_path
):
    old_console.add("Ada", ADA)
    door = old_console.pair(tmp_path / "front", program=first_console)
    door.config.write_text(f'[camera]\nsource = "{door.camera.url}"\n[log]\npath = "door.sqlite"')
    door.camera.fps = 5
    with door:
        said = run("check", "--config", door.sync().config, "--model", door.model).stdout
        assert "Warning: the camera gives" in said and "turn your head" in said
        assert door.events("fault") == []


def test_a_site_its_backup_and_its_door_outlive_an_upgrade(old_console, first_console, tmp_path):
    def contents(console):
        return [console.get(each) for each in ("people", "groups", "settings", "events")]

    old_console.add("Ada", ADA)
    old_console.change(old_console.add("Ben", BEN), revoked=True)
    with old_console.pair(tmp_path / "front", program=first_console) as door:
        assert door.sync().visit(ADA) == "Ada"
        door.stop()
    before = contents(old_console)
    old_console.run("backup", old_console.root, "-o", backup := tmp_path / "site.zip")
    old_console.stop()

    with PairedDoor(None, door.id, door.folder) as door:  # on the revision that it had stored
        assert [door.visit(ADA), door.visit(BEN)] == ["Ada", "revoked"]
    run("restore", backup, tmp_path / "restored")
    for root in (old_console.root, tmp_path / "restored"):
        with Console(root) as console:
            assert_holds(contents(console), before)
            assert console.get(f"doors/{door.id}")["infrared_face"] is False
            assert console.sql("PRAGMA user_version") == [(SITE_VERSION,)]
            assert console.call("PATCH", f"doors/{door.id}", {"infrared_face": True})


def test_a_door_that_is_not_upgraded_never_stands_open(first_console, tmp_path):
    with Console(tmp_path / "site") as console:
        console.add("Ada", ADA)
        with console.pair(tmp_path / "front", program=first_console) as door:
            hours = {"unlock_hours": ["Mon-Sun 00:00-23:59"], "first_person_in": False}
            word = {"may_stand_open": True, "on_fire": "release"}
            console.call("PATCH", f"doors/{door.sync().id}", word | hours)
            console.call("POST", "evacuation")
            door.sync()
            assert console.get("evacuation")["unconfirmed"] == [door.id]
            refusal = console.api.post(f"doors/{door.id}/hold", json={"minutes": 5})
            assert refusal.status_code == 409 and "upgrade" in refusal.text
            assert "it needs an upgrade" in words_on(console.browser().page("/"))
            console.call("POST", f"doors/{door.id}/lock")
            assert door.sync().events("unlocked") == []
            assert door.visit(ADA) == "Ada"
