"""PINs, cards, passes and webhooks, from the console to a live door."""

import base64
import hmac
import json
import re
import threading
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
import segno

from consoles import ADA, STRANGER, Console, frames, secret_on, traces
from doors import lock_settings
from facevote.media.pictures import encode, read_picture
from facevote_console.errors import Refused
from facevote_console.notifications import webhooks
from facevote_console.site.core import TERMINAL
from facevote_device.state import counters
from facevote_device.state.folder import DoorState
from readers import Keyboard
from support import run, wait_until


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
    assert show(door, once["code"][::-1]) == "unknown-pass"
    console.start()
    wait_until(lambda: {each["state"] for each in console.get("passes")} == {"used", "withdrawn"})
    console.browser().do(f"/passes/{once['id']}", erase="1")
    door.sync()
    for folder in (console.root, door.folder):
        assert traces(folder, b"Courier", once["code"].encode(), guest["code"].encode()) == []


def test_a_clock_is_true_only_after_agreeing_in_this_boot(tmp_path, monkeypatch):
    monkeypatch.setattr(counters, "SYNCHRONISED", tmp_path / "synchronised")
    monkeypatch.setattr(counters, "BOOT_ID", boot := tmp_path / "boot")
    boot.write_text("first")
    state = DoorState(tmp_path / "door.toml")
    is_true = counters.Remembered(state, 0, False).has_true_clock
    assert not is_true()
    for consoles, expected in ((5, True), (300, False), (-5, True)):
        counters.compare_clocks(state, time.time() + consoles)
        assert is_true() == expected
    with monkeypatch.context() as later:
        later.setattr(time, "time", lambda real=time.time: real() - 3600)
        assert not is_true()
    boot.write_text("second")
    assert not is_true()
    counters.SYNCHRONISED.touch()
    assert is_true()


def test_a_member_with_no_face_a_mode_and_a_restore(console, tmp_path):
    owner = console.browser()
    with (
        closing(Keyboard(tmp_path / "pad", "keypad")) as pad,
        closing(Keyboard(tmp_path / "cards", "cards")) as cards,
        console.pair(
            tmp_path / "door", settings=lock_settings() + pad.settings + cards.settings
        ) as door,
    ):
        owner.do("/people", name="Noor", how="none", groups="1")
        noor = console.get("people")[0]["id"]
        pin, duress = (
            secret_on(owner.do(f"/people/{noor}/pin", kind=x)) for x in ("pin", "duress")
        )
        assert door.sync().after(cards.type, "0098765432#") == "unknown-card"
        offered = wait_until(
            lambda: re.search(r'name="shown" value="(\w+)"', owner.page(f"/people/{noor}"))
        )
        assert "ends in 5432" in owner.do(f"/people/{noor}/cards", shown=offered[1])
        assert door.sync().after(cards.type, "98765432#") == ("Noor", "card")
        assert door.after(pad.type, f"{duress}#") == ("Noor", "pin")
        wait_until(lambda: "Noor typed their duress PIN" in owner.page("/"))

        assert [door.after(pad.type, "1#") for _ in range(6)][-1] == "pin-paused"
        wait_until(lambda: "Clear the PIN pause" in owner.page("/"))
        owner.do(f"/doors/{door.id}/clear-pause")
        wait_until(lambda: not door.state["status"]["troubles"])

        run("backup", console.root, "-o", backup := tmp_path / "backup.zip")
        new = console.call("POST", f"people/{noor}/pin", {})["pin"]
        console.call("PATCH", f"doors/{door.id}", {"modes": {"card_and_pin": ["always"]}})
        door.sync()
        console.stop()
        pad.type(f"{new}#")
        time.sleep(0.3)
        assert door.after(cards.type, "98765432#") == ("Noor", "card-pin")
        assert traces(tmp_path, *(each.encode() for each in (pin, duress, new, "98765432"))) == []

        run("restore", backup, tmp_path / "restored")
        with Console(tmp_path / "restored", port=console.port) as door.console:
            assert door.sync().state["modes"] == {"card_and_pin": ["always"]}
            assert door.after(pad.type, f"{pin}#") == "wrong-pin"


def test_a_revoked_face_does_not_get_in_under_another_name(console, door, ada):
    console.change(ada, revoked=True)
    console.add("Somebody new", ADA, range(6, 11))
    assert door.sync().visit(ADA) in ("revoked", "unknown")
    assert "who is revoked" in console.browser().page("/")


class Receiver(ThreadingHTTPServer):
    def __init__(self, status=200, delay=0):
        self.status, self.delay, self.received = status, delay, []
        super().__init__(("127.0.0.1", 0), Answerer)
        self.url = f"http://127.0.0.1:{self.server_port}/hook"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.socket.close()


class Answerer(BaseHTTPRequestHandler):
    def do_POST(self):
        server, body = self.server, self.rfile.read(int(self.headers["content-length"]))
        server.received.append((status := server.status, self.headers, body))
        time.sleep(server.delay)
        self.send_response(status)
        self.send_header("location", server.url)
        self.end_headers()

    def log_message(self, *_):
        pass


def test_webhooks_are_signed_retried_and_hold_nothing_up(console, door):
    owner = console.browser()
    with Receiver(delay=60) as slow, Receiver(status=307) as flaky:
        _, secret = (
            secret_on(owner.do("/settings/webhooks", url=x.url, topics="visit"))
            for x in (slow, flaky)
        )
        hook = f"/settings/webhooks/{console.sql('SELECT id FROM webhooks ORDER BY rowid')[1][0]}"
        assert "status 307" in owner.submit(hook).text
        assert [door.visit(STRANGER), door.visit(ADA)] == ["unknown", "Ada Quillfeather"]
        wait_until(lambda: len(flaky.received) > 2 and "A webhook is failing" in owner.page("/"))
        console.kill()
        flaky.status = 200
        console.start()
        arrived = wait_until(
            lambda: len(x := [each for each in flaky.received if each[0] == 200]) == 2 and x
        )
        assert "The test arrived" in owner.do(hook)
    told = [json.loads(body) for *_, body in arrived]
    assert [(x["event"], x["door"], x["score"] is None) for x in told] == [
        ("denied", "Front door", True),
        ("granted", "Front door", False),
    ]
    assert arrived[0][1]["webhook-id"] == flaky.received[1][1]["webhook-id"]
    for _, headers, body in arrived:
        signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
        signature = hmac.digest(base64.b64decode(secret[6:]), signed, "sha256")
        assert headers["webhook-signature"] == f"v1,{base64.b64encode(signature).decode()}"


@pytest.mark.parametrize(
    "url",
    [
        "file:///x",
        "example.org",
        "http://",
        "http://a:b@127.0.0.1/",
        "http://[::1",
        "http://0.0.0.0/",
    ],
)
def test_a_webhook_needs_a_servers_address(site, url):
    with pytest.raises(Refused):
        webhooks.add(site, TERMINAL, url, ["visit"])
