"""Real RTSP streams that are late, still, slow to answer or not to be had."""

import os
import socket
import subprocess
import threading
import time
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import count
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from benchmarks.data import DATA
from doors import frames_of, running_door
from facevote import FacevoteError
from facevote_device.hardware.cameras import captures, causes, sources
from facevote_device.settings.schema import Camera
from facevote_trainer.doorstep import write_clip
from support import FACEVOTE, free_port, lines, process, wait_until

pytestmark = [pytest.mark.slow, pytest.mark.needs("mediamtx", "ffmpeg")]

X264 = ["-c:v", "libx264", "-pix_fmt", "yuv420p"]
LIVE = [*X264, "-preset", "ultrafast", "-tune", "zerolatency", "-g", "15"]
BITS = 16


def url(port, login="door:hunter2@", path="door"):
    return f"rtsp://{login}127.0.0.1:{port}/{path}"


def publishing(port):
    return ["-f", "rtsp", "-rtsp_transport", "tcp", url(port)]


def case(name):
    if not (path := DATA.parent / "cases/cameras" / name).is_file():
        pytest.skip(f"the case is not at {path}")
    return path


@contextmanager
def server(folder, login="basic"):
    port = free_port()
    (config := folder / "mediamtx.yml").write_text(
        f"rtspAddress: 127.0.0.1:{port}\nrtspTransports: [tcp]\nrtspAuthMethods: [{login}]\n"
        "rtmp: false\nhls: false\nwebrtc: false\nsrt: false\n"
        "authInternalUsers:\n- {user: door, pass: hunter2,"
        " permissions: [{action: read}, {action: publish}]}\n"
        "paths: {door: {}, idle: {}}\n"
    )
    with process("mediamtx", config, port=port, cwd=folder):
        yield port


@contextmanager
def playing(folder, clip):
    """A camera that sends a clip just as it was encoded."""
    feed = ["ffmpeg", "-re", "-stream_loop", "-1", "-i", clip, "-c", "copy"]
    with server(folder) as port, process(*feed, *publishing(port)):
        yield port


@contextmanager
def numbered_camera(folder):
    """Each frame shows its number in stripes. Yields the port, and each frame's true time."""
    taken = []

    def film(pipe):
        began = time.monotonic()
        with suppress(OSError, ValueError):
            for number in count():
                time.sleep(max(0, began + number / 15 - time.monotonic()))
                stripes = np.uint8([60 + 140 * (number >> bit & 1) for bit in range(BITS)])
                taken.append(time.monotonic())
                pipe.write(np.tile(stripes.repeat(20), (240, 1)).tobytes())

    raw = ["-probesize", "32", "-f", "rawvideo", "-pix_fmt", "gray", "-s", "320x240", "-r", "15"]
    with server(folder) as port:
        command = ["ffmpeg", "-v", "quiet", *raw, "-i", "-", *LIVE, *publishing(port)]
        with subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0) as encoder:
            threading.Thread(target=film, args=[encoder.stdin], daemon=True).start()
            try:
                yield port, taken
            finally:
                encoder.kill()


def number_of(frame):
    return sum(1 << bit for bit in range(BITS) if frame.pixels[120, 20 * bit + 10, 1] > 128)


@contextmanager
def relay(port, answers_after=0.0, bunch=0.0):
    """A way to a camera that answers late, or passes on what it sends every `bunch` seconds."""
    way = SimpleNamespace(connections=0)

    def carry(source, sink, pause):
        with suppress(OSError):
            while data := source.recv(2**20):
                sink.sendall(data)
                time.sleep(pause)
        with suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)

    def serve(door):
        time.sleep(answers_after)
        with suppress(OSError), door, socket.create_connection(("127.0.0.1", port)) as camera:
            threading.Thread(target=carry, args=[door, camera, 0], daemon=True).start()
            carry(camera, door, bunch)

    def accept():
        with suppress(OSError):
            while True:
                threading.Thread(target=serve, args=[listener.accept()[0]], daemon=True).start()
                way.connections += 1

    with socket.create_server(("127.0.0.1", 0)) as listener:
        way.port = listener.getsockname()[1]
        threading.Thread(target=accept, daemon=True).start()
        yield way
        listener.shutdown(socket.SHUT_RDWR)


@pytest.fixture
def decoder(monkeypatch):
    """OpenCV's own, but each frame costs `seconds` more of work."""
    decoder, real = SimpleNamespace(seconds=0.0), cv2.VideoCapture

    class Capture:
        def __init__(self, *arguments):
            self._capture = real(*arguments)

        def __getattr__(self, name):
            return getattr(self._capture, name)

        def grab(self):
            until = time.thread_time() + decoder.seconds
            while time.thread_time() < until:
                os.urandom(2**16)  # like a decoder, this lets other threads run
            return self._capture.grab()

    monkeypatch.setattr(cv2, "VideoCapture", Capture)
    return decoder


def watch(camera, seconds):
    """Return what the camera gives in so many seconds from its next frame, and when."""
    seen, deadline = [], time.monotonic() + 30
    for frame in camera:
        if frame:
            seen.append((frame, time.monotonic()))
            deadline = seen[0][1] + seconds
        if time.monotonic() > deadline:
            return seen


def test_a_stream_that_decodes_too_slowly_gives_no_old_frame_and_catches_up(tmp_path, decoder):
    with (
        numbered_camera(tmp_path) as (port, taken),
        closing(sources.open_source(Camera(url(port)))) as camera,
    ):
        seen = watch(camera, 1)
        decoder.seconds = 0.1
        seen += watch(camera, 4)
        assert camera.is_behind
        decoder.seconds = 0
        seen += watch(camera, 1)
        assert not camera.is_behind
    assert max(now - taken[number_of(frame)] for frame, now in seen) < 1.3
    errors = [frame.time - taken[number_of(frame)] for frame, _ in seen]
    assert np.ptp(errors[10:]) < 0.25  # the camera's own delay is the same for all
    assert (np.diff([frame.time for frame, _ in seen]) > 0).all()


def test_a_door_that_is_behind_says_what_to_change(model, tmp_path, decoder):
    decoder.seconds = 0.1
    with (
        numbered_camera(tmp_path) as (port, _),
        relay(port) as way,
        running_door(model, None, url(way.port)) as door,
    ):
        fault = door.wait_for("fault", "behind")
        connections = way.connections
        wait_until(lambda: way.connections > connections)
    assert fault.code == "camera-behind" and "sub-stream" in fault.reason
    assert door.events("fault", "recovered") == [fault]


def test_frames_that_the_network_bunches_are_kept_and_evenly_stamped(tmp_path):
    with (
        numbered_camera(tmp_path) as (port, _),
        relay(port, bunch=0.2) as way,
        closing(sources.open_source(Camera(url(way.port)))) as camera,
    ):
        frames = [frame for frame, _ in watch(camera, 4)[15:]]
    steps = np.diff([number_of(frame) for frame in frames])
    assert np.mean(steps == 1) > 0.9
    assert np.mean(abs(np.diff([frame.time for frame in frames]) - steps / 15) < 0.01) > 0.9


def test_a_still_view_in_h264_is_no_fault_and_keeps_its_connection(model, tmp_path):
    clip = case("quiet-h264.mp4")
    assert [x for x in lines("door", model, "--source", clip) if x["event"] == "fault"] == []
    with playing(tmp_path, clip) as port, relay(port) as way, ExitStack() as parts:
        wait_until(lambda: causes.of_stream(url(port), None, 5) == causes.NO_VIDEO)
        camera = parts.enter_context(closing(sources.open_source(Camera(url(way.port)))))
        door = parts.enter_context(running_door(model, None, camera))
        wait_until(lambda: camera.received > 45)
    assert door.events("fault") == [] and way.connections == 1


@pytest.mark.parametrize("rate", [["-crf", "23"], ["-b:v", "100k"], ["-crf", "35"]])
@pytest.mark.parametrize("key_frames", [3, 10, 250])
def test_a_frozen_face_in_h264_opens_nothing(model, config, pins, tmp_path, rate, key_frames):
    (still,) = frames_of((1, 12))
    clip = write_clip(tmp_path / "clip.avi", [*frames_of((30,)), *[still] * 100])
    encoding = ["ffmpeg", "-v", "error", "-i", clip, *X264, *rate, "-g", str(key_frames)]
    subprocess.run([*encoding, tmp_path / "clip.mp4"], check=True)
    events = lines("door", model, "--source", tmp_path / "clip.mp4", "--config", config)
    assert "granted" not in [each["event"] for each in events]


def test_the_door_and_check_wait_for_a_camera_that_takes_twelve_seconds(model, tmp_path, config):
    """They wait side by side. One process opens one stream at a time, so check has its own."""
    (other := tmp_path / "other").mkdir()
    check = *FACEVOTE, "check", "--config", config
    with (
        playing(tmp_path, case("slow-camera.mp4")) as port,
        numbered_camera(other) as (other_port, _),
        relay(port, answers_after=12) as way,
        relay(other_port, answers_after=12) as other_way,
    ):
        config.write_text(f'[camera]\nsource = "{url(other_way.port)}"')
        with (
            process(*check, stdout=subprocess.PIPE, text=True) as checking,
            running_door(model, None, url(way.port)) as door,
        ):
            door.wait_for_scene()
            said, _ = checking.communicate(timeout=30)
    assert door.events("fault") == [] and way.connections == 1
    assert "frames a second, which is enough" in said and checking.returncode == 0


def cause(source):
    with pytest.raises(FacevoteError) as error:
        next(captures.connect(Camera(source)))
    return str(error.value)


@pytest.mark.parametrize("login", ["basic", "digest"])
def test_a_camera_that_refuses_says_why(tmp_path, login):
    with server(tmp_path, login) as port:
        assert cause(url(port, path="idle")) == causes.NO_STREAM
        assert cause(url(port, "door:hunter3@")) == causes.WRONG_PASSWORD
        assert cause(url(port, "")) == causes.NO_LOGIN
    assert cause(url(port)) == causes.REFUSED


def test_a_camera_that_cannot_be_reached_says_why(monkeypatch):
    monkeypatch.setattr(captures, "OPEN_TIMEOUT", 0.5)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        assert cause(url(silent.getsockname()[1])) == causes.NO_ANSWER
    with relay(free_port()) as way:
        assert cause(url(way.port)) == causes.HUNG_UP

    def no_such_name(*_):
        raise socket.gaierror

    monkeypatch.setattr(socket, "getaddrinfo", no_such_name)  # no test asks a real name server
    assert cause(url(free_port())) == causes.UNKNOWN_HOST


def test_a_device_that_gives_no_picture_says_why(monkeypatch, tmp_path):
    assert cause("/dev/v4l/by-id/no-such-camera") == causes.NO_DEVICE
    (device := tmp_path / "video0").touch()
    assert cause(str(device)) == causes.IN_USE

    def forbidden(*_):
        raise PermissionError

    with monkeypatch.context() as patch:
        patch.setattr(os, "open", forbidden)  # root may open anything
        assert cause(str(device)) == causes.NOT_PERMITTED
