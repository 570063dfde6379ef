"""Cards that the first console stored go on opening, and their last digits are gone."""

import re
from contextlib import closing

import pytest

from consoles import Console, traces
from doors import lock_settings
from in_process import InProcessConsole
from readers import Keyboard
from support import run, wait_until

pytestmark = pytest.mark.slow


def test_an_upgrade_and_a_restore_keep_cards_and_drop_their_digits(first_console, tmp_path):
    root, backup = tmp_path / "site", tmp_path / "backup.zip"
    with Console(root, program=first_console) as old:
        noor = old.call("POST", "people", {"name": "Noor", "face": False, "consent": False})["id"]
        for number in ("8A:41:0C:F3", "9876QZQZ", "5432QZQZ"):
            key = old.call("POST", f"people/{noor}/cards", {"number": number})
        old.call("DELETE", f"keys/{key['id']}")
        old.run("backup", root, "-o", backup)
    assert traces(root, b"QZQZ")
    run("restore", backup, tmp_path / "restored")
    assert traces(tmp_path / "restored", b"QZQZ") == []
    with closing(InProcessConsole(tmp_path / "restored")) as restored:
        assert restored.call("POST", "cards/check", {"number": "9876QZQZ"})["items"][0]["holders"]

    with Console(root) as console, closing(Keyboard(tmp_path / "cards", "cards")) as cards:
        assert traces(root, b"QZQZ") == []
        console.call("POST", f"people/{noor}/cards", {"number": "0x7B3CA15D"})
        settings, owner = lock_settings() + cards.settings, console.browser()
        with console.pair(tmp_path / "door", settings=settings, program=first_console) as door:
            for typed in ("8A410CF3#", "7B3CA15D#"):
                assert door.sync().after(cards.type, typed) == ("Noor", "card")
            assert door.after(cards.type, "1234FEED#") == "unknown-card"
            page = f"/people/{noor}"
            offer = wait_until(lambda: re.search(r'name="shown" value="(\w+)"', owner.page(page)))
            assert "FEED" not in owner.do(f"{page}/cards", shown=offer[1]) + str(door.state)
            assert door.sync().after(cards.type, "1234FEED#") == ("Noor", "card")
        assert traces(root, b"FEED") == []
