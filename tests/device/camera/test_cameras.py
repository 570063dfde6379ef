import os
import signal
import subprocess
import threading
import time
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count, cycle, pairwise
from unittest.mock import Mock

import cv2
import numpy as np
import pytest

from doors import frames_of, rtsp_camera, rtsp_url, running_door
from facevote import FacevoteError
from facevote.media.pictures import encode
from facevote_device.camera import captures
from facevote_device.camera import sources as cameras
from facevote_device.config.settings import Camera
from facevote_trainer.demo import write_clip
from support import FACEVOTE, free_port, process, wait_until


def first_frame(source):
    return next(frame for frame, _ in zip(source, range(100)) if frame)


def test_a_slow_reader_gets_the_newest_frame():
    made = []

    def connect():
        for number in count():
            made.append(number)
            yield np.array([number])
            time.sleep(0.005)

    with closing(cameras.LiveCamera(connect)) as camera:
        wait_until(lambda: len(made) > 50)
        assert first_frame(camera).pixels[0] >= 49


def test_reconnection_backs_off(monkeypatch):
    monkeypatch.setattr(cameras, "FIRST_RETRY", 0.05)
    tries = []

    def connect():
        tries.append(time.monotonic())
        yield from ()

    with closing(cameras.LiveCamera(connect)):
        wait_until(lambda: len(tries) >= 5)
    assert all(b - a >= 0.05 * 2**n for n, (a, b) in enumerate(pairwise(tries[:5])))


def test_a_reader_stuck_in_the_driver_is_replaced(monkeypatch):
    monkeypatch.setattr(cameras, "HUNG_AFTER", 0.3)
    release, attempts = threading.Event(), count()

    def connect():
        number = next(attempts)
        release.wait(None if number == 0 else 0)
        yield np.array([number])

    with closing(cameras.LiveCamera(connect)) as camera:
        assert first_frame(camera).pixels[0] == 1
    release.set()


def test_an_old_frame_after_a_stall_is_dropped(monkeypatch):
    monkeypatch.setattr(captures, "SLOW_READ", 0.2)
    pauses = iter([0, 0, 0.3, 0])
    capture = Mock(read=lambda: (True, time.sleep(next(pauses))))
    monkeypatch.setattr(cv2, "VideoCapture", Mock(return_value=capture))
    assert len(list(captures.connect(Camera("/dev/v4l/by-id/usb-camera")))) == 2
    assert [call.args[0] for call in capture.set.call_args_list[:2]] == [
        cv2.CAP_PROP_FOURCC,
        cv2.CAP_PROP_FRAME_WIDTH,
    ]
    assert capture.release.called


def test_the_pi_camera_keeps_red_red(tmp_path, monkeypatch):
    """A stand-in for rpicam-vid, which needs a Pi."""
    red = np.full((480, 640, 3), (0, 0, 255), np.uint8)
    (tmp_path / "frame").write_bytes(cv2.cvtColor(red, cv2.COLOR_BGR2YUV_I420).tobytes())
    (script := tmp_path / "rpicam-vid").write_text(
        f'#!/bin/sh\ncd {tmp_path}\necho "$@" >args\ncat frame frame\n'
    )
    script.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    with closing(cameras.open_source(Camera("picamera", rotate=90))) as camera:
        pixels = first_frame(camera).pixels
    assert pixels.shape == (640, 480, 3) and pixels[0, 0].tolist() == pytest.approx(
        (0, 0, 255), abs=3
    )
    assert (tmp_path / "args").read_text().startswith("-t 0 -n --flush --codec yuv420 --width 640")
    with pytest.raises(FacevoteError, match="multiple of 128"):
        cameras.open_source(Camera("picamera", width=800))


def test_mjpeg_over_http(model, home):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
            self.end_headers()
            for data, _ in zip(cycle(map(encode, frames_of((20, 12)))), range(400)):
                head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(data)}\r\n\r\n"
                self.wfile.write(head.encode() + data + b"\r\n")
                time.sleep(0.05)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.handle_error = lambda *_: None  # the door hangs up mid-stream
        threading.Thread(target=server.serve_forever, daemon=True).start()
        with running_door(model, None, f"http://127.0.0.1:{server.server_port}/video") as door:
            assert door.wait_for("granted").person == "s12"
        server.shutdown()


@pytest.mark.needs("mediamtx", "ffmpeg")
def test_rtsp_survives_a_pause_and_a_kill_and_never_shows_its_password(model, tmp_path, home):
    port, clip = free_port(), write_clip(tmp_path / "clip.avi", frames_of((30, 12)))
    output = tmp_path / "output"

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
