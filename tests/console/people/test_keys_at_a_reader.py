"""PINs and cards, from the console to the readers of a running door."""

import re
import time
from contextlib import closing

import pytest

from consoles import Console, secret_on, traces
from doors import lock_settings
from readers import Keyboard
from support import run, wait_until

pytestmark = pytest.mark.slow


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
        assert "The card is theirs" in owner.do(f"/people/{noor}/cards", shown=offered[1])
        assert door.sync().after(cards.type, "98765432#") == ("Noor", "card")
        assert door.after(pad.type, f"{duress}#") == ("Noor", "pin")
        wait_until(lambda: console.get("events", person=noor, code="duress"))
        assert "Noor typed their duress PIN" in owner.page("/")

        assert [door.after(pad.type, "1#") for _ in range(6)][-1] == "pin-paused"
        wait_until(lambda: "pin-paused" in dict(door.state["status"]["troubles"]))
        wait_until(lambda: console.get("events", code="pin-paused"))  # after every wrong PIN
        owner.form("/", f"/doors/{door.id}/clear-pause").save()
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
