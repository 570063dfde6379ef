import base64
import os
import signal
import ssl
import subprocess
import threading
import time
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count, cycle, islice, pairwise
from unittest.mock import Mock

import cv2
import numpy as np
import pytest
from PIL import Image

from doors import TURN, frames_of, rtsp_camera, rtsp_url, running_door
from facevote import FacevoteError
from facevote.media.pictures import encode
from facevote_device.hardware.cameras import captures, sources, tls
from facevote_device.settings.address import clean_url
from facevote_device.settings.schema import Camera
from facevote_device.vision import health
from facevote_trainer.doorstep import write_clip
from support import FACEVOTE, free_port, process, refusal, wait_until

pytestmark = pytest.mark.slow


def first_frame(source):
    return next(frame for frame, _ in zip(source, range(100)) if frame)


def test_a_slow_reader_gets_the_newest_frame():
    made = []

    def connect():
        for number in count():
            made.append(number)
            yield np.array([number])
            time.sleep(0.005)

    with closing(sources.LiveCamera(connect)) as camera:
        wait_until(lambda: len(made) > 50)
        assert first_frame(camera).pixels[0] >= 49


def test_reconnection_backs_off(monkeypatch):
    monkeypatch.setattr(sources, "FIRST_RETRY", 0.05)
    tries = []

    def connect():
        tries.append(time.monotonic())
        yield from ()

    with closing(sources.LiveCamera(connect)):
        wait_until(lambda: len(tries) >= 5)
    assert all(b - a >= 0.05 * 2**n for n, (a, b) in enumerate(pairwise(tries[:5])))


def test_a_reader_stuck_in_the_driver_is_replaced(monkeypatch):
    monkeypatch.setattr(sources, "HUNG_AFTER", 0.3)
    release, attempts = threading.Event(), count()

    def connect():
        number = next(attempts)
        release.wait(None if number == 0 else 0)
        yield np.array([number])

    with closing(sources.LiveCamera(connect)) as camera:
        assert first_frame(camera).pixels[0] == 1
    release.set()


def test_an_old_frame_after_a_stall_is_dropped(monkeypatch):
    monkeypatch.setattr(captures, "SLOW_READ", 0.2)
    pauses = iter([0, 0, 0.3, 0])
    capture = Mock(grab=lambda: not time.sleep(next(pauses)), get=lambda _: 0)
    monkeypatch.setattr(cv2, "VideoCapture", Mock(return_value=capture))
    frames = captures.connect(Camera("/dev/v4l/by-id/usb-camera"))
    assert len(list(islice(frames, 2))) == 2
    with pytest.raises(FacevoteError, match="the stream stopped"):
        next(frames)
    assert [call.args[0] for call in capture.set.call_args_list[:2]] == [
        cv2.CAP_PROP_FOURCC,
        cv2.CAP_PROP_FRAME_WIDTH,
    ]
    assert capture.release.called


@pytest.fixture
def rpicam(tmp_path, monkeypatch):
    """A stand-in for rpicam-vid, which needs a Pi."""
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")

    def rpicam(lines):
        (script := tmp_path / "rpicam-vid").write_text(f"#!/bin/sh\ncd {tmp_path}\n{lines}\n")
        script.chmod(0o755)

    return rpicam


@pytest.mark.parametrize("colour", [(0, 0, 255), (8, 8, 8), (245, 245, 245), (200, 120, 30)])
def test_the_pi_cameras_full_range_colours_are_kept(rpicam, tmp_path, colour):
    y, cb, cr = Image.new("RGB", (1, 1), colour[::-1]).convert("YCbCr").getpixel((0, 0))
    (tmp_path / "frame").write_bytes(bytes([y] * 640 * 480 + [cb] * 320 * 240 + [cr] * 320 * 240))
    rpicam('echo "$@" >args\nyes "#1 (15.00 fps)" | head -c 200000 >&2\ncat frame frame')
    with closing(sources.open_source(Camera("picamera", rotate=90))) as camera:
        pixels = first_frame(camera).pixels
    assert pixels.shape == (640, 480, 3) and pixels[0, 0].tolist() == pytest.approx(colour, abs=3)
    assert (tmp_path / "args").read_text().startswith("-t 0 -n --flush --codec yuv420 --width 640")
    with pytest.raises(FacevoteError, match="multiple of 128"):
        sources.open_source(Camera("picamera", width=800))


LISTINGS = {
    "imx219": """0 : imx219 [3280x2464 10-bit RGGB] (/base/soc/i2c0mux/i2c@1/imx219@10)
    Modes: 'SRGGB10_CSI2P' : 640x480 [103.33 fps - (1000, 752)/1280x960 crop]
                             1640x1232 [41.85 fps - (0, 0)/3280x2464 crop]
                             1920x1080 [47.57 fps - (680, 692)/1920x1080 crop]
                             3280x2464 [21.19 fps - (0, 0)/3280x2464 crop]""",
    "imx708": """0 : imx708 [4608x2592 10-bit RGGB] (/base/soc/i2c0mux/i2c@1/imx708@1a)
    Modes: 'SRGGB10_CSI2P' : 1536x864 [120.13 fps - (768, 432)/3072x1728 crop]
                             2304x1296 [56.03 fps - (0, 0)/4608x2592 crop]
                             4608x2592 [14.35 fps - (0, 0)/4608x2592 crop]""",
    "ov5647": """0 : ov5647 [2592x1944 10-bit GBRG] (/base/soc/i2c0mux/i2c@1/ov5647@36)
    Modes: 'SGBRG10_CSI2P' : 640x480 [58.92 fps - (16, 0)/2560x1920 crop]
                             1296x972 [43.25 fps - (0, 0)/2592x1944 crop]

1 : imx708 [4608x2592 10-bit RGGB] (/base/soc/i2c0mux/i2c@0/imx708@1a)
    Modes: 'SRGGB10_CSI2P' : 2304x1296 [56.03 fps - (0, 0)/4608x2592 crop]""",
}


@pytest.mark.parametrize(
    ("sensor", "settings", "mode"),
    [
        ("imx219", {}, "1640:1232"),
        ("imx219", {"width": 1920, "height": 1080}, "3280:2464"),
        ("imx219", {"width": 1920, "height": 1080, "fps": 30}, "1640:1232"),
        ("imx708", {}, "2304:1296"),
        ("imx708", {"fps": 60}, "1536:864"),
        ("ov5647", {}, "640:480"),
    ],
)
def test_the_pi_camera_uses_its_full_view(rpicam, tmp_path, sensor, settings, mode):
    (tmp_path / "list").write_text(f"Available cameras\n-----------------\n{LISTINGS[sensor]}\n")
    rpicam('if [ "$1" = --list-cameras ]; then cat list; else echo "$@" >args; fi')
    with pytest.raises(FacevoteError):
        next(captures.connect(Camera("picamera", **settings)))
    assert f" --mode {mode} " in (tmp_path / "args").read_text()


def test_the_pi_cameras_reason_for_failing_is_reported(rpicam, model, monkeypatch):
    error = "[0:01:28.6] [$$] ERROR: *** no cameras available ***"
    rpicam(f'echo "INFO libcamera v0.5" >&2\necho "{error}" >&2')
    monkeypatch.setattr(health, "STARTING", 0)
    with running_door(model, None, "picamera") as door:
        fault = door.wait_for("fault")
    assert fault.code == "camera-lost"
    assert fault.reason == "camera lost: rpicam-vid: ERROR: *** no cameras available ***"


@contextmanager
def mjpeg_camera(password=None, certificate=None):
    """Shows s12 while `is_on`, and lists the logins that it is `sent`."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            login = base64.b64decode(self.headers.get("Authorization", "Basic ")[6:]).decode()
            server.sent.append(login)
            is_allowed = password is None or login == f"door:{password}"
            self.send_response(200 if is_allowed else 401)
            self.send_header("WWW-Authenticate", 'Basic realm="camera"')
            self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
            self.end_headers()
            if not is_allowed:
                return
            # The door learns its scene during the first connection, and then remembers it.
            empty = 70 if len(server.sent) == 1 else 20
            frames = frames_of((empty,), (TURN, 12), turns=True)
            for data in islice(cycle(map(encode, frames)), 600):
                if not server.is_on:
                    return
                head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(data)}\r\n\r\n"
                self.wfile.write(head.encode() + data + b"\r\n")
                time.sleep(0.05)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.sent, server.is_on = [], True
        server.handle_error = lambda *_: None  # the door hangs up mid-stream
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate, certificate.with_suffix(".key"))
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def test_mjpeg_over_http_reconnects(model):
    with (
        mjpeg_camera() as camera,
        running_door(model, None, f"http://127.0.0.1:{camera.server_port}/video") as door,
    ):
        assert door.wait_for("granted").person == "s12"
        camera.is_on = False
        door.wait_for("fault", "camera lost")
        camera.is_on = True
        door.wait_for("recovered", "camera lost")
        door.wait_for("granted", count=2)


@pytest.mark.parametrize(("typed", "meant"), [("1#a", "1#a"), ("a@b#c", "a@b#c"), ("a%2Fb", "a/b")])
def test_a_password_as_it_is_typed_reaches_the_camera(typed, meant):
    with mjpeg_camera(meant) as camera:
        url = f"http://door:{typed}@127.0.0.1:{camera.server_port}/video"
        assert clean_url(url).count("#") == 0  # or what follows would ask another host
        with closing(captures.connect(Camera(url))) as frames:
            assert next(frames).pixels().shape == (240, 320, 3)


def test_an_http_camera_that_refuses_says_why():
    with mjpeg_camera("hunter2") as camera, pytest.raises(FacevoteError, match="wrong password"):
        next(captures.connect(Camera(f"http://door:other@127.0.0.1:{camera.server_port}/video")))


@pytest.mark.needs("openssl")
def test_an_https_camera_needs_a_certificate_that_is_trusted(tmp_path, monkeypatch):
    (folder := tmp_path / "a|b; c").mkdir()
    for name in ("camera", "other"):
        certify = f"openssl req -x509 -newkey rsa:2048 -nodes -keyout {name}.key -out {name}.pem"
        subprocess.run(
            f"{certify} -subj /CN={name}".split(), cwd=folder, check=True, capture_output=True
        )
    own, other = str(folder / "camera.pem"), str(folder / "other.pem")
    with mjpeg_camera("hunter2", folder / "camera.pem") as camera:
        url = f"https://door:hunter2@127.0.0.1:{camera.server_port}/video"
        (config := tmp_path / "door.toml").write_text(f'[camera]\nsource = "{url}"')
        assert "camera.ca_file" in refusal("check", "--config", config)
        with monkeypatch.context() as patch:
            patch.setenv("SSL_CERT_FILE", own)  # an authority vouches for it, under another name
            for ca_file in (None, other):
                with pytest.raises(FacevoteError, match="not trusted"):
                    next(captures.connect(Camera(url, ca_file=ca_file)))
        monkeypatch.setattr(
            tls, "check_certificate", Mock()
        )  # the stream's own connection checks too
        for ca_file in (None, other):
            with pytest.raises(FacevoteError, match="not trusted"):
                next(captures.connect(Camera(url, ca_file=ca_file)))
        assert camera.sent == []
        monkeypatch.undo()
        with closing(captures.connect(Camera(url, ca_file=own))) as frames:
            assert next(frames).pixels().shape == (240, 320, 3)


@pytest.mark.needs("mediamtx", "ffmpeg")
def test_rtsp_survives_a_pause_and_a_kill_and_never_shows_its_password(model, tmp_path, home):
    clip = write_clip(tmp_path / "clip.avi", frames_of((50,), (TURN, 12), turns=True))
    port, output = free_port(), tmp_path / "output"

    def said(words, times):
        wait_until(lambda: output.read_text().count(words) >= times, 60)

    with (
        output.open("w") as file,
        process(
            *FACEVOTE,
            "door",
            model,
            "--source",
            rtsp_url(port),
            stdout=file,
            stderr=subprocess.STDOUT,
        ) as door,
    ):
        with rtsp_camera(tmp_path, port, clip) as server:
            said("granted s12", 1)
            lost = output.read_text().count("fault: camera lost")
            server.send_signal(signal.SIGSTOP)
            said("fault: camera lost", lost + 1)
            assert output.read_text().count("granted s12") == 1
            server.send_signal(signal.SIGCONT)
            said("granted s12", 2)
        said("fault: camera lost", lost + 2)
        with rtsp_camera(tmp_path, port, clip):
            said("granted s12", 3)
            door.terminate()
            assert door.wait(20) == 0
    assert not [
        path for path in [output, *home.rglob("*.sqlite*")] if b"hunter2" in path.read_bytes()
    ]
