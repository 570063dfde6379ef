"""Rules that change while a grant waits for the disk, and the main thread with it."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from doors import WIRING, SteppedDoor, history, visit_of
from facevote_access.credentials import Face, Remote
from facevote_device.audit import journal
from facevote_device.audit.writer import LogWriter
from support import lines, run, wait_until

ACTS = ("granted", "remote", "denied", "unlocked")


class SlowDisk:
    """Each grant's write lasts until the test ends it."""

    def __init__(self, monkeypatch):
        self._is_writing, self._is_done = threading.Event(), threading.Event()
        put = LogWriter.put

        def slowly(writer, record, *rest):
            row = put(writer, record, *rest)
            if record.event.kind in ("granted", "remote"):
                self._is_writing.set()
                assert self._is_done.wait(30)
            return row

        monkeypatch.setattr(LogWriter, "put", slowly)
        monkeypatch.setattr(journal, "COMMIT_TIMEOUT", 30)

    def during(self, arrive, change):
        with ThreadPoolExecutor(1) as pool:
            arrival = pool.submit(arrive)
            try:
                assert self._is_writing.wait(30)
                change()
            finally:
                self._is_done.set()
            arrival.result()


@pytest.fixture
def disk(monkeypatch):
    return SlowDisk(monkeypatch)


def assert_refused(door, config, pins, code, person):
    """The relay, the listeners and the log all tell of one refusal."""
    assert history(pins.pin(17)) == [False]
    heard = [(each.kind, each.code, each.person) for each in door.events(*ACTS)]
    logged = [(x["event"], x["code"], x["person"]) for x in lines("log", "--config", config)]
    assert heard == [each for each in logged if each[0] in ACTS] == [("denied", code, person)]


def lock_down(paired):
    paired.console.call("PATCH", f"doors/{paired.id}", {"locked_down": True})
    wait_until(lambda: paired.door.core.rules.newest().is_locked_down)
    assert not paired.door.core.rules.in_force.is_locked_down


@pytest.mark.parametrize("way", ["face", "pin", "console", "pass"])
def test_a_lock_down_while_a_grant_waits_for_a_slow_disk(paired, disk, pins, way):
    guest = paired.console.call(
        "POST", "passes", {"name": "Gus", "ends": "2030-01-08T00:00:00Z", "once": True}
    )
    with paired.running() as door:
        gate = door.core.gate
        paired.step_until(lambda: door.core.rules.in_force.keys.guests)
        arrive, person = {
            "face": (lambda: door.show(visit_of(12)), "Ada"),
            "pin": (lambda: gate.offer("pin", paired.pin), "Ada"),
            "console": (lambda: gate.present(Remote("unlocked by Olga", True)), None),
            "pass": (lambda: gate.offer("pass", guest["code"]), "Gus"),
        }[way]
        disk.during(arrive, lambda: lock_down(paired))
    assert_refused(door, paired.config, pins, "locked-down", person)
    wait_until(lambda: paired.console.get("events", event="denied"))
    assert not paired.console.get("events", event="granted")
    if way == "pass":  # it was not used up
        paired.console.call("PATCH", f"doors/{paired.id}", {"locked_down": False})
        paired.device.sync()
        with paired.running() as door:
            door.core.gate.offer("pass", guest["code"])
            assert pins.pin(17).state


@pytest.mark.parametrize(
    ("edit", "code"),
    [
        (None, "revoked"),
        ("[access", "rules-in-doubt"),
        ("[people.s12]\nexpires = 2040-01-01", "expired"),
        ('[modes]\nface_and_pin = ["always"]', "second-factor"),
    ],
)
def test_stricter_rules_while_a_grant_waits(model, config, pins, disk, edit, code):
    def change():
        if edit:
            config.write_text(WIRING + edit)
        else:
            run("revoke", "s12", "--config", config)
        door.door.reloader.reload_rules()

    with SteppedDoor(model, config) as door:
        disk.during(lambda: door.show(visit_of(12)), change)
    assert_refused(door, config, pins, code, "s12")


def test_remote_unlock_is_turned_off_while_one_waits(model, config, pins, disk):
    def change():
        config.write_text(WIRING)
        door.door.reloader.reload_rules()

    config.write_text(WIRING + "[console]\nremote_unlock = true")
    with SteppedDoor(model, config) as door:
        disk.during(lambda: door.core.gate.present(Remote("unlocked by Olga", True)), change)
    assert_refused(door, config, pins, "remote-off", None)


def test_a_change_for_someone_else_takes_no_grant_back(model, config, pins, disk):
    def change():
        run("revoke", "s05", "--config", config)
        door.door.reloader.reload_rules()

    with SteppedDoor(model, config) as door:
        disk.during(lambda: door.show(visit_of(12)), change)
    assert history(pins.pin(17)) == [False, True, False] and not door.events("denied")


def test_rules_that_are_not_yet_in_force_refuse_but_do_not_grant(model, config, pins):
    config.write_text(WIRING + '[access]\nrevoked = ["s05"]')
    with SteppedDoor(model, config) as door:
        config.write_text(WIRING + '[access]\nrevoked = ["s12"]')
        door.door.reloader.reload_rules()
        faces = [Face(name, "face", "match") for name in ("s12", "s05")]
        assert [door.core.gate.present(face) for face in faces] == [False, False]
        door.show([None])
        assert [door.core.gate.present(face) for face in faces] == [False, True]


def test_a_lock_down_ends_an_unlock_while_the_main_thread_is_held_up(paired, pins):
    with paired.running() as door:
        door.core.gate.offer("pin", paired.pin)
        lock_down(paired)
        assert door.wait_for("locked").code == "remote"
        assert history(pins.pin(17)) == [False, True, False]
