"""A guest pass, from the console to the camera of a running door."""

import time
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
import segno

from consoles import STRANGER, frames, traces
from facevote.media.pictures import encode, read_picture
from support import run, wait_until

pytestmark = pytest.mark.slow


def holding(code, person=None):
    squares = np.array(segno.make_qr(code).matrix, np.uint8)
    picture = np.pad(
        np.kron(230 - 200 * squares, np.ones((3, 3), np.uint8)), 9, constant_values=230
    )
    shown = [read_picture(each).pixels.copy() for each in frames(person)]
    for pixels in shown:
        pixels[140 : 140 + len(picture), 15 : 15 + len(picture)] = picture[..., None]
    return [encode(each) for each in shown]


def show(door, code, person=None):
    time.sleep(max(0, getattr(door, "shown_at", 0) + 3.7 - time.monotonic()))
    outcome = door.after(setattr, door.camera, "showing", holding(code, person))
    time.sleep(2 * bool(person))
    door.camera.showing, door.shown_at = frames(None), time.monotonic()
    return outcome


def make_pass(console, name, **more):
    now = datetime.now(UTC)
    period = {
        "starts": (now - timedelta(hours=1)).isoformat(),
        "ends": (now + timedelta(hours=1)).isoformat(),
    }
    return console.call("POST", "passes", {"name": name, **period, **more})


def test_guest_passes(console, door, ada):
    console.call("PATCH", "settings", {"snapshots": True})
    guest, once = make_pass(console, "Ada Quillfeather"), make_pass(console, "Courier", once=True)
    assert door.sync().visit(STRANGER) == "unknown"  # before they have their phone out
    wait_until(lambda: console.sql("SELECT * FROM snapshots"))
    assert show(door, guest["code"], STRANGER) == ("Ada Quillfeather", "pass")
    wait_until(lambda: not console.sql("SELECT * FROM snapshots"))
    assert (
        run("log", "--config", door.config, "--snapshots", door.folder / "faces")
        and not (door.folder / "faces").exists()
    )
    assert console.get("events", person=ada) == []  # a namesake
    assert len(door.events("granted", "denied")) == 2

    console.call("DELETE", f"passes/{guest['id']}")
    door.sync()
    console.stop()
    assert show(door, once["code"]) == ("Courier", "pass")
    door.kill()
    assert show(door.start(), once["code"]) == "pass-used"
    assert show(door, guest["code"]) == "revoked"
    console.start()
    wait_until(lambda: {each["state"] for each in console.get("passes")} == {"used", "withdrawn"})
    console.browser().do(f"/passes/{once['id']}", erase="1")
    door.sync()
    for folder in (console.root, door.folder):
        assert traces(folder, b"Courier", once["code"].encode(), guest["code"].encode()) == []
