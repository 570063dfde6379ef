"""Running the real door loop in a test, and real servers for it to talk to."""

import getpass
import json
import os
import shutil
import subprocess
import threading
import time
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path

import numpy as np
import onnx
import pytest
from paho.mqtt.client import Client, MQTTv5
from paho.mqtt.enums import CallbackAPIVersion

from facevote.media.videos import Frame
from facevote_device.app.door import open_door
from facevote_device.app.scene_file import stored_scene
from facevote_device.hardware.cameras.sources import LiveCamera
from facevote_device.state.folder import DoorState
from facevote_device.system.clock import Clock
from facevote_models.private import write_private
from facevote_models.seal import METADATA_KEY, seal
from facevote_trainer.doorstep import FPS, STAYS, scene, turning
from facevote_trainer.photos.orl import read_orl
from support import free_port, process, wait_until

# The classic model has no spoof check, so these settings must say so to drive the lock.
LOCK = """
[recognition]
require_spoof_check = false
[lock]
pin = 17
unlocks_on = "{level}"
seconds = {seconds}
"""


def lock_settings(level="high", seconds=0.4):
    return LOCK.format(level=level, seconds=seconds)


TURN = STAYS * FPS  # frames
NO_TURN = "[recognition]\nrequire_turn = false\n"  # for clips in which nobody turns
WIRING = lock_settings() + '[log]\npath = "log.sqlite"\n'


def history(pin):
    return [bool(state.state) for state in pin.states]


@cache
def views_of(person, turns):
    """An ORL face, frame by frame. A simulated turn takes TURN frames, of which ten look ahead."""
    face = read_orl(person, 6)
    return list(turning(face)) if turns else [face] * TURN


def frames_of(*script, turns=False, behind=None):
    """Each step is a count of frames, and the ORL people in them from left to right."""
    random = np.random.default_rng(0)
    for count, *people in script:
        places = (110,) if len(people) == 1 else (30, 190)
        for number in range(count):
            faces = [views_of(person, turns)[number % TURN] for person in people]
            yield scene(zip(faces, places), random, behind)


class Doorstep:
    """A live camera at 20 fps that shows whoever the test puts there."""

    def __init__(self):
        self.person, self.turns, self.is_dead = None, False, False

    def __call__(self):
        random, number = np.random.default_rng(0), 0
        while not self.is_dead:
            time.sleep(0.05)
            if person := self.person:
                yield scene([(views_of(person, self.turns)[number % TURN], 110)], random)
                number += 1
            else:
                yield scene([], random)
                number = 0


class RunningDoor:
    name = "the test"

    def __init__(self):
        self.records, self.doorstep, self.error = [], Doorstep(), None

    def hear(self, record):
        self.records.append(record)

    def events(self, *kinds):
        return [each.event for each in list(self.records) if each.event.kind in kinds]

    def wait_for(self, kind, reason="", count=1):
        def found():
            assert self.error is None
            matches = [event for event in self.events(kind) if reason in event.reason]
            return matches[count - 1 :]

        return wait_until(found)[0]

    def wait_for_scene(self, config=None):
        wait_until(lambda: stored_scene(DoorState(config)))


@contextmanager
def running_door(model, config, source=None, listeners=()):
    door, stop = RunningDoor(), threading.Event()

    def run():
        try:
            camera = LiveCamera(door.doorstep) if source is None else source or None
            open_door(model, config, camera, [*listeners, door]).run(stop.is_set)
        except Exception as error:
            door.error = error

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    try:
        door.wait_for("started")
        yield door
    finally:
        stop.set()
        thread.join(20)
    assert not thread.is_alive()


class HandClock(Clock):
    """Moves only when the test moves it. It starts on a Monday at noon, years after any model."""

    def __init__(self):
        self.now, self.offset = 0.0, timedelta()

    def seconds(self):
        return self.now

    def calendar(self):
        return datetime(2080, 1, 1, 12, tzinfo=UTC) + timedelta(seconds=self.now) + self.offset


class SteppedDoor(RunningDoor):
    """A live door on the test's own thread, with a camera, a clock and reloads moved by hand."""

    is_replay, problem = False, None

    def __init__(self, model, config, clock=None, listeners=()):
        super().__init__()
        self.clock, self._next = clock or HandClock(), None
        self.door = open_door(model, config, self, [*listeners, self], clock=self.clock)
        self.core = self.door.core

    def __iter__(self):
        while True:
            yield None if self._next is None else Frame(self._next, self.clock.now)

    def reconnect(self):
        pass

    close = reconnect

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.door.close()

    def show(self, frames, interval=0.1):
        for self._next in frames:
            self.clock.now += interval
            self.door.step()

    def reload(self, model=False):
        self.door.reloader.reload_model() if model else self.door.reloader.reload_rules()
        self.show([None], 0)

    def visit(self, person, turns=False):
        """The outcome for one ORL person who comes and goes: granted, or the refusal's code."""
        count = len(self.events("granted", "denied"))
        self.show(frames_of((TURN, person), turns=True) if turns else visit_of(person))
        self.show(frames_of((3,)), interval=1)
        (event,) = wait_until(lambda: self.events("granted", "denied")[count:])
        return event.kind if event.kind == "granted" else event.code


def as_announced(events):
    """The log's events, less what only the log may know."""
    secret = {"score": None, "nearest": None}
    return [each | secret if each["event"] == "denied" else each for each in events]


@cache
def visit_of(person):
    random = np.random.default_rng(0)
    return [scene([(read_orl(person, 1), 110)], random) for _ in range(4)]


def renamed(model, path, **names):
    """A copy of a model in which people have other names, or with None, no name."""
    proto = onnx.load(model)
    entry = next(each for each in proto.metadata_props if each.key == METADATA_KEY)
    metadata = json.loads(entry.value)
    for identity in metadata["identities"]:
        identity["name"] = names.get(identity["name"], identity["name"])
    entry.value = json.dumps(metadata)
    del proto.metadata_props[-1]  # the seal
    write_private(path, seal(proto.SerializeToString()))
    return path


@contextmanager
def broker(folder, port, extra="allow_anonymous true"):
    config = folder / "mosquitto.conf"
    config.write_text(f"user {getpass.getuser()}\nlistener {port} 127.0.0.1\n{extra}\n")
    with process("mosquitto", "-c", config, port=port) as server:
        yield server


@contextmanager
def subscriber(port):
    """A client whose `heard` lists every (topic, payload) on the broker."""
    client, ready = Client(CallbackAPIVersion.VERSION2, protocol=MQTTv5), threading.Event()
    client.heard = []
    client.on_message = lambda _, __, note: client.heard.append(
        (note.topic, note.payload.decode("latin-1"))
    )
    client.on_subscribe = lambda *_: ready.set()
    client.connect("127.0.0.1", port)
    client.subscribe("#")
    client.loop_start()
    assert ready.wait(10)
    try:
        yield client
    finally:
        client.disconnect()
        client.loop_stop()


@contextmanager
def rtsp_camera(folder, port, clip):
    """mediamtx with a password, and ffmpeg feeding it a clip over and over."""
    (config := folder / "mediamtx.yml").write_text(
        f"rtspAddress: 127.0.0.1:{port}\nrtspTransports: [tcp]\n"
        "rtmp: false\nhls: false\nwebrtc: false\nsrt: false\n"
        "authInternalUsers:\n- {user: door, pass: hunter2,"
        " permissions: [{action: read}, {action: publish}]}\n"
        "paths: {door: {}}\n"
    )
    feed = ["ffmpeg", "-re", "-stream_loop", "-1", "-i", clip, "-c:v", "libx264", "-g", "10"]
    feed += ["-preset", "ultrafast", "-tune", "zerolatency", "-crf", "18", "-pix_fmt", "yuv420p"]
    feed += ["-f", "rtsp", "-rtsp_transport", "tcp", rtsp_url(port)]
    with process("mediamtx", config, port=port, cwd=folder) as server, process(*feed):
        yield server


def rtsp_url(port):
    return f"rtsp://door:hunter2@127.0.0.1:{port}/door"


@contextmanager
def sshd(folder, path=""):
    """Yields an ssh command. For it, `door` is this server and `dead` a closed loopback port."""
    is_root = os.geteuid() == 0
    if is_root and not Path("/run/sshd").is_dir():
        pytest.skip("sshd needs the folder /run/sshd")
    for key in ("host", "user"):
        subprocess.run(
            ["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key], check=True
        )
    port = free_port()
    (folder / "sshd_config").write_text(
        f"ListenAddress 127.0.0.1:{port}\nHostKey {folder}/host\nPidFile none\nStrictModes no\n"
        f"AuthorizedKeysFile {folder}/user.pub\nPasswordAuthentication no\n"
        f"UsePAM {'yes' if is_root else 'no'}\n"
        f"SetEnv PATH={path}:/usr/bin:/bin\n"
    )
    (folder / "known").write_text(f"[127.0.0.1]:{port} {(folder / 'host.pub').read_text()}")
    (folder / "ssh_config").write_text(
        f"Host door\nPort {port}\nHost dead\nPort {free_port()}\nHost *\nHostName 127.0.0.1\n"
        f"IdentityFile {folder}/user\nUserKnownHostsFile {folder}/known\nBatchMode yes\n"
    )
    with process(shutil.which("sshd"), "-D", "-f", folder / "sshd_config", port=port):
        yield f"ssh -F {folder}/ssh_config"
