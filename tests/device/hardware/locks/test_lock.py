"""The relay's whole history, on mock pins, with a live camera."""

import json
import os
import signal
import socket
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing
from unittest.mock import Mock

import pytest

from doors import frames_of, history, lock_settings, running_door
from facevote import Recognizer
from facevote_device.hardware.locks.relay import Relay
from facevote_device.settings.schema import Lock
from facevote_trainer.doorstep import write_clip
from support import lines, process, run, wait_until

INPUTS = (
    "[exit_button]\npin = 27\n[contact]\npin = 22\nheld_open_seconds = 0.3\n[indicator]\npin = 23\n"
)


@pytest.mark.parametrize("level", ["high", "low"])
def test_a_grant_is_one_pulse_with_no_blip(model, config, pins, level):
    config.write_text(lock_settings(level))
    locked, pin = level == "low", pins.pin(17)
    pin.drive_high() if locked else pin.drive_low()  # the external resistor
    pin.clear_states()
    with running_door(model, config) as door:
        door.doorstep.person = 12
        door.wait_for("locked")
    assert history(pin) == [locked, not locked, locked] and pin.function == "output"


def test_it_relocks_and_lets_people_out_while_the_recogniser_hangs(
    model, config, pins, monkeypatch
):
    config.write_text(lock_settings() + "[exit_button]\npin = 27\n")
    release, step = threading.Event(), Recognizer.load(model).finder.__class__.follow
    with running_door(model, config) as door:
        door.doorstep.person = 12
        door.wait_for("unlocked")
        monkeypatch.setattr(
            "facevote.faces.haar.HaarFinder.follow", lambda *args: release.wait() and step(*args)
        )
        door.wait_for("locked")
        pins.pin(27).drive_low()
        door.wait_for("locked", count=2)
        assert history(pins.pin(17)) == [False, True, False, True, False]
        release.set()


def test_a_verdict_that_comes_late_opens_nothing(model, config, pins, monkeypatch):
    match, calls = Recognizer.match, []

    def slow_third_look(*args, **options):
        calls.append(1)
        if len(calls) == 3:
            door.doorstep.person = None
            time.sleep(2.2)
        return match(*args, **options)

    with running_door(model, config) as door:
        monkeypatch.setattr(Recognizer, "match", slow_third_look)
        door.doorstep.person = 12
        door.wait_for("fault", "too slow")
    assert history(pins.pin(17)) == [False]


def test_the_relay_shuts_on_its_own_timer(pins):
    Relay(pins.pin, Lock(17, "high")).unlock(0.1)
    wait_until(lambda: history(pins.pin(17)) == [False, True, False])


def test_an_exception_shuts_the_lock(model, config, pins, monkeypatch):
    config.write_text(lock_settings(seconds=60))
    with running_door(model, config) as door:
        door.doorstep.person = 12
        door.wait_for("unlocked")
        monkeypatch.setattr(
            "facevote_device.vision.view_monitor.thumbnail", Mock(side_effect=RuntimeError("bug"))
        )
        wait_until(lambda: door.error)
    assert (
        history(pins.pin(17)) == [False, True, False]
        and door.events("fault")[0].reason == "RuntimeError: bug"
    )


def test_button_contact_and_indicator_with_the_camera_dead(model, config, pins):
    config.write_text(lock_settings(seconds=60) + INPUTS)
    with running_door(model, config) as door:
        door.doorstep.is_dead = True
        pins.pin(22).drive_low()
        door.wait_for("closed")
        door.wait_for("fault", "camera lost")
        alarms = len(door.events("alarm"))
        pins.pin(22).drive_high()
        door.wait_for("alarm", "forced open")
        wait_until(
            lambda: len(door.events("alarm")) == alarms + 2 and len(history(pins.pin(23))) > 2
        )
        pins.pin(22).drive_low()
        door.wait_for("closed", count=2)
        pins.pin(27).drive_low()  # and it sticks
        door.wait_for("unlocked", "exit")
        pins.pin(22).drive_high()
        door.wait_for("locked", "door opened")
        time.sleep(0.2)
    assert history(pins.pin(17)) == [False, True, False]


def test_a_grant_is_on_disk_before_the_lock_opens(model, config, pins, monkeypatch):
    logged, unlock = [], Relay.unlock

    def spy(relay, seconds):
        with closing(sqlite3.connect(config.with_name("log.sqlite"))) as log:
            logged.extend(log.execute("SELECT person FROM events WHERE event = 'granted'"))
        return unlock(relay, seconds)

    monkeypatch.setattr(Relay, "unlock", spy)
    with running_door(model, config) as door:
        door.doorstep.person = 12
        door.wait_for("locked")
    assert logged == [("s12",)]


RECORDING = """
import resource, sys
from gpiozero.pins.mock import MockPin
change = MockPin._change_state
def record(pin, value):
    if change(pin, value) and pin.info.name == "GPIO17":
        print('{"pin": %d}' % value, file=sys.stderr, flush=True)
MockPin._change_state = record
import facevote.__main__
"""


def door_process(model, config, clip, prelude="", **options):
    command = [
        sys.executable,
        "-c",
        prelude + RECORDING,
        "door",
        model,
        "--config",
        config,
        "--source",
        clip,
        "--json",
    ]
    return process(*command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)


def levels(text):
    return [json.loads(line)["pin"] for line in text.splitlines()]


SLOWLY = """
import time
from facevote_device.system.clock import ReplayClock
show = ReplayClock.show
ReplayClock.show = lambda *arguments: (show(*arguments), time.sleep(0.1))
"""
FILLING_UP = """
import resource
from facevote_device.app.loop import DoorLoop
step = DoorLoop.step
DoorLoop.step = lambda door: resource.setrlimit(resource.RLIMIT_FSIZE, (1, 1)) or step(door)
"""


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGKILL])
def test_signals_shut_the_lock_and_lose_nothing(model, config, tmp_path, how):
    config.write_text(lock_settings(seconds=60) + '[log]\npath = "log.sqlite"\n')
    clip = write_clip(tmp_path / "clip.avi", frames_of((200, 12)))
    with door_process(model, config, clip, SLOWLY) as child:
        assert levels(child.stderr.readline()) == [1]
        child.send_signal(how)
        child.wait(20)
        assert levels(child.stderr.read()) == ([] if how == signal.SIGKILL else [0])
    assert "granted s12" in run("log", "--config", config).stdout


def test_a_full_disk_is_reported_and_opens_nothing(model, config, tmp_path):
    clip = write_clip(tmp_path / "clip.avi", frames_of((10, 12)))
    with door_process(model, config, clip, FILLING_UP) as child:
        output, errors = child.communicate(timeout=30)
    events = [json.loads(line) for line in output.splitlines()]
    assert [(each["event"], each["code"]) for each in events] == [
        ("started", "replay"),
        ("fault", "log"),
        ("denied", "log"),
        ("stopped", "stopping"),
    ]
    assert levels(errors) == []


def test_systemd_hears_from_the_real_loop_and_relock_needs_no_settings(
    model, config, pins, tmp_path, monkeypatch
):
    config.write_text(lock_settings("low"))
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(f"\0facevote-{os.getpid()}")
        systemd.settimeout(1.5)
        for key, value in {
            "NOTIFY_SOCKET": f"@facevote-{os.getpid()}",
            "WATCHDOG_USEC": 800_000,
            "RUNTIME_DIRECTORY": tmp_path,
        }.items():
            monkeypatch.setenv(key, str(value))
        release = threading.Event()
        with running_door(model, config):
            assert [systemd.recv(99) for _ in range(3)] == [
                b"READY=1",
                b"WATCHDOG=1",
                b"WATCHDOG=1",
            ]
            monkeypatch.setattr(
                "facevote_device.vision.face_pipeline.FacePipeline.step",
                lambda *_: release.wait() and [],
            )
            with pytest.raises(TimeoutError):
                for _ in range(5):
                    systemd.recv(99)
            release.set()
    config.write_text("broken [")
    pins.pin(17).state = False  # as a crash would leave it: unlocked
    run("relock", "--config", config)
    assert pins.pin(17).state


def failing(pin, monkeypatch, when):
    change = pin._change_state

    def write(level):
        if when(level):
            raise OSError("bad handle")
        return change(level)

    monkeypatch.setattr(pin, "_change_state", write)


def test_a_relay_that_cannot_open_is_no_grant_and_stops_the_door(model, config, pins, monkeypatch):
    with running_door(model, config) as door:
        failing(pins.pin(17), monkeypatch, lambda level: level)
        door.doorstep.person = 12
        assert str(wait_until(lambda: door.error)) == "GPIO failed: bad handle"
    story = [("started", "live"), ("denied", "gpio"), ("fault", "gpio"), ("stopped", "stopping")]
    assert [(each.event.kind, each.event.code) for each in door.records] == story
    assert [(each["event"], each["code"]) for each in lines("log", "--config", config)] == story
    assert history(pins.pin(17)) == [False]


def test_a_relay_that_cannot_shut_is_never_called_shut(model, config, pins, monkeypatch):
    with running_door(model, config) as door:
        failing(pins.pin(17), monkeypatch, lambda level: not level)
        door.doorstep.person = 12
        wait_until(lambda: door.error)
    assert not door.events("locked") and "could not" in door.events("stopped")[0].reason


def test_an_input_that_fails_shuts_the_lock(model, config, pins, monkeypatch):
    config.write_text(lock_settings(seconds=60) + "[exit_button]\npin = 27\n")
    with running_door(model, config) as door:
        door.doorstep.person = 12
        door.wait_for("unlocked")
        monkeypatch.setattr(pins.pin(27), "_get_state", Mock(side_effect=OSError("gone")))
        assert "GPIO failed" in str(wait_until(lambda: door.error))
    assert history(pins.pin(17)) == [False, True, False]


def test_relock_falls_back_on_the_last_good_wiring(model, config, pins):
    with running_door(model, config):
        config.write_text("broken [")
    pins.pin(17).state = True
    run("relock", "--config", config)
    assert not pins.pin(17).state
