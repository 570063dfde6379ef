"""From a live door, through a running console, to a real ntfy and a real mail server."""

import sys
import time
from contextlib import closing

import httpx
import pytest

from alerting import Inbox, Mailbox, Ntfy
from consoles import ADA, BEN, PASSWORD, STRANGER, Console, ScriptedDoor, secret_on, words_on
from doors import lock_settings, running_door
from facevote.media.pictures import encode
from facevote_console.notifications.alerts.kinds import KINDS
from readers import Keyboard
from support import portrait, wait_until

pytestmark = [pytest.mark.slow, pytest.mark.needs("ntfy")]

PUBLIC = "https://doors.office.test"
BELL, FIRE, CONTACT = 25, 26, 22
WIRING = f"""{lock_settings()}
[doorbell]
pin = {BELL}
[fire]
pin = {FIRE}
active = "low"
[contact]
pin = {CONTACT}
closed = "high"
"""
# `python -m benchmarks.alerts` waits for as long as a real console does.
IMPATIENT = """
import runpy
from facevote_console.notifications.alerts import door_watch
door_watch.SILENT_FOR = door_watch.LAGGING_FOR = 2
runpy.run_module("facevote", run_name="__main__")
"""


def test_every_kind_goes_from_a_live_door_to_ntfy_and_mail(tmp_path, pins):
    program = [sys.executable, "-c", IMPATIENT]
    with (
        Ntfy(tmp_path / "ntfy").running() as ntfy,
        Mailbox() as mailbox,
        Console(tmp_path / "site", "--public-url", f"{PUBLIC}/", program=program) as console,
        closing(Keyboard(tmp_path / "pad", "keypad")) as pad,
    ):
        ada, ben = console.add("Adá <b>", ADA), console.add("Ben", BEN)
        console.call("POST", f"people/{ben}/pin", {})
        duress = console.call("POST", f"people/{ben}/pin", {"duress": True})["pin"]
        owner = console.browser(console.link().removeprefix(PUBLIC))
        for url in (ntfy.address(), mailbox.address):
            console.call("POST", "alerts", {"url": url, "kinds": list(KINDS), "people": [ada]})
        paired = console.pair(tmp_path / "front", settings=WIRING + pad.settings)
        paired.camera.close()  # the door runs in this process, where its pins can be driven

        with running_door(paired.model, paired.config) as door:
            pins.pin(CONTACT).drive_high()
            door.wait_for("closed")
            paired.sync()
            pins.pin(BELL).drive_low()
            ring = ntfy.wait_for("Doorbell at Front door")
            assert ring["click"] == f"{PUBLIC}/doors/{paired.id}/answer"
            assert ring["priority"] == 4 and "icon" not in ring
            assert "Ignore" in words_on(owner.page(ring["click"].removeprefix(PUBLIC)))

            pins.pin(CONTACT).drive_low()
            ntfy.wait_for("Alarm at Front door: forced open")
            pins.pin(CONTACT).drive_high()
            door.doorstep.person = ADA
            ntfy.wait_for("Adá <b> arrived at Front door")
            door.doorstep.person = None
            time.sleep(2.5)  # or the door would take both faces for one visit
            door.doorstep.person = STRANGER
            assert "attachment" not in ntfy.wait_for("A stranger at Front door")
            door.doorstep.person = None

            pad.type(f"{duress}#")
            assert "Ben typed their duress PIN" in ntfy.wait_for("Duress alarm")["message"]
            pins.pin(FIRE).drive_low()
            console.call("POST", "evacuation")
            for title in ("Duress alarm", "Fire alarm at Front door", "Evacuation"):
                assert ntfy.wait_for(title)["priority"] == 5
            owner.page(ntfy.wait_for("Evacuation")["click"].removeprefix(PUBLIC))
            pins.pin(FIRE).drive_high()
            console.call("DELETE", "evacuation")
            ntfy.wait_for("All clear")
            door.doorstep.is_dead = True
            assert "camera" in ntfy.wait_for("Fault at Front door")["message"]
            paired.sync()

        ntfy.wait_for("Offline: Front door")
        console.change(ben, revoked=True)
        assert "Ben" in ntfy.wait_for("A revocation has not reached Front door")["message"]
        with running_door(paired.model, paired.config):
            ntfy.wait_for("Back online: Front door")

        titles = {each["title"] for each in ntfy.messages()}
        wait_until(lambda: titles <= {each["subject"] for each in mailbox.mail})
        mail = {each["subject"]: each for each in mailbox.mail}
        assert ring["click"] in mail[ring["title"]].get_body(["plain"]).get_content()
        for part in mail["Adá <b> arrived at Front door"].walk():
            assert part.get_content_type() != "text/html" or "<b>" not in part.get_content()


def test_links_and_cookies_follow_the_public_url(tmp_path):
    with Console(tmp_path / "site", "--public-url", f"{PUBLIC}:443") as console:
        owner = console.browser(console.link().removeprefix(PUBLIC))
        link = secret_on(owner.do("/settings/accounts", name="Mia", role="manager"))
        assert link.startswith(f"{PUBLIC}/welcome/")
        assert f"facevote pair {console.url} " in owner.do("/doors", name="Front door")
        assert owner.get("/static/logo.svg", headers={"host": "other.test"}).status_code == 400
        # A proxy passes on the name and the cookies that it was sent.
        cookies = "; ".join(f"{name}={value}" for name, value in owner.cookies.items())
        owner.headers.update({"host": "doors.office.test", "cookie": cookies})
        signed_in = owner.submit("/sign-in", name="Olga", password=PASSWORD)
        assert signed_in.status_code == 303 and "Secure" in signed_in.headers["set-cookie"]


def test_alerts_outlive_a_kill_and_wait_for_no_other_recipient(console, tmp_path):
    ntfy, door = Ntfy(tmp_path / "ntfy"), ScriptedDoor(console, tmp_path / "front")
    console.call("PATCH", "settings", {"snapshots": True})
    with Inbox() as hanging:
        hanging.is_answering.clear()
        console.call("POST", "alerts", {"url": hanging.address() + "?rto=600"})
        choices = {"url": ntfy.address(), "kinds": ["alarm", "stranger"], "pictures": True}
        id = console.call("POST", "alerts", choices)["id"]
        refused = console.api.post(f"alerts/{id}/test")
        assert refused.status_code == 503 and "cannot be reached" in refused.text
        door.poll()
        door.saw("alarm", "duress", times=2)
        door.saw("denied", "unknown", times=40, snapshot=(face := encode(portrait(STRANGER))))
        wait_until(lambda: hanging.tries)
        console.kill()
        with ntfy.running():
            console.start()
            folded = ntfy.wait_for("A stranger")
            assert "This happened 40 times" in folded["message"]
            assert httpx.get(folded["attachment"]["url"], trust_env=False).content == face
            console.call("POST", f"alerts/{id}/test")
            ntfy.wait_for("A test")
            told = [(each["title"], each.get("priority")) for each in ntfy.messages()]
    assert told[:2] == [("Duress alarm at Front door", 5)] * 2 and len(told) == 4
    assert hanging.address() not in console.output.read_text()
