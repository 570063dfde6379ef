"""Today's door carries on from the state, scene, model and log of the first console's door."""

import json
import shutil
import subprocess
import time
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import numpy as np
import pytest
import segno

from consoles import ADA, BEN, CARL, STRANGER, Console, DoorProcess, PairedDoor, frames
from doors import NO_TURN, renamed
from facevote.media.pictures import encode, read_picture
from readers import Keyboard
from released.comparing import assert_holds
from support import FACEVOTE, lines, parsed, run, wait_until

pytestmark = pytest.mark.slow

BETWEEN_PASSES = 3.7  # seconds, so that the door has seen the first one go


@contextmanager
def readers(folder):
    """Yield a keypad, a card reader, and the settings of a door with both and no lock."""
    with (
        closing(Keyboard(folder / "pad", "keypad")) as pad,
        closing(Keyboard(folder / "cards", "cards")) as cards,
    ):
        yield pad, cards, pad.settings + cards.settings


def show_pass(door, code):
    squares = np.array(segno.make_qr(code).matrix, np.uint8)
    picture = np.kron(230 - 200 * squares, np.ones((3, 3), np.uint8))
    picture = np.pad(picture, 9, constant_values=230)
    shown = [read_picture(each).pixels.copy() for each in frames(None)]
    for pixels in shown:
        pixels[140 : 140 + len(picture), 15 : 15 + len(picture)] = picture[..., None]
    outcome = door.after(setattr, door.camera, "showing", [encode(each) for each in shown])
    door.camera.showing = frames(None)
    return outcome


@pytest.fixture(scope="module")
def cut_off(first_console, tmp_path_factory):
    """A released door that worked on after its console stopped, and then stopped too."""
    folder = tmp_path_factory.mktemp("cut-off") / "live"
    folder.mkdir()
    with (
        Console(folder / "site", program=first_console) as console,
        readers(folder) as (pad, _, settings),
    ):
        console.call("PATCH", "settings", {"snapshots": True})
        ada, ben, _ = (console.add(*x) for x in (("Ada", ADA), ("Ben", BEN), ("Carl", CARL)))
        console.change(ben, revoked=True)
        pin = console.call("POST", f"people/{ada}/pin", {})["pin"]
        console.call("POST", f"people/{ada}/cards", {"number": "98765432"})
        door = console.pair(folder / "front", settings=settings, program=first_console)
        ends = (datetime.now(UTC) + timedelta(days=1)).isoformat()
        spent, unspent = (
            console.call("POST", "passes", {"name": name, "ends": ends, "once": True})["code"]
            for name in ("Courier", "Guest")
        )
        with door:
            door.run("revoke", "Carl", "--config", door.config)
            wait_until((door.folder / "door.state/scene").exists)
            assert door.sync().visit(ADA) == "Ada"
            wait_until(lambda: console.get("events", event="granted"))
            console.stop()
            assert [door.visit(STRANGER), door.visit(ADA)] == ["unknown", "Ada"]
            assert show_pass(door, spent) == ("Courier", "pass")
            assert [door.after(pad.type, "1#") for _ in range(6)][-1] == "pin-paused"
            door.stop()
    logged = parsed(door.run("log", "--config", door.config, "--json"))
    kept = shutil.copytree(folder, folder.with_name("kept"))
    secrets = {"pin": pin, "spent": spent, "unspent": unspent}
    return SimpleNamespace(
        folder=folder, kept=kept, port=console.port, id=door.id, ada=ada, logged=logged, **secrets
    )


@pytest.fixture
def stored(cut_off):
    """Its files as the release left them, and in the same place, since some hold paths."""
    shutil.rmtree(cut_off.folder)
    shutil.copytree(cut_off.kept, cut_off.folder)
    return cut_off


@contextmanager
def door_on(stored, program=FACEVOTE):
    """Yield the door, not yet started, with its readers. Nobody need turn at it."""
    with readers(stored.folder) as (pad, cards, settings):
        settings += NO_TURN if program is FACEVOTE else ""
        yield PairedDoor(None, stored.id, stored.folder / "front", settings, program), pad, cards


def test_a_paired_door_decides_as_before_with_no_console(stored):
    with door_on(stored) as (door, pad, cards), door:
        assert door.after(pad.type, f"{stored.pin}#") == "pin-paused"
        assert door.after(cards.type, "98765432#") == ("Ada", "card")
        assert [door.visit(each) for each in (ADA, BEN, CARL)] == ["Ada", "revoked", "revoked"]
        assert show_pass(door, stored.spent) == "pass-used"
        time.sleep(BETWEEN_PASSES)
        assert show_pass(door, stored.unspent) == ("Guest", "pass")
        run("pin", "--clear-pause", "--config", door.config)
        wait_until(lambda: door.after(pad.type, f"{stored.pin}#") == ("Ada", "pin"), pause=0.3)
        assert {each["code"] for each in door.events("fault")} <= {"console", "camera-slow"}
    old, new = (
        json.loads((folder / "front/door.state/memory.json").read_text())
        for folder in (stored.kept, stored.folder)
    )
    assert len(old["roster"]) == 3
    assert_holds(new, old)


def test_its_scene_decides_on_someone_who_waits_while_it_starts(stored):
    """A door with no scene grants no face until the view has been empty."""
    with door_on(stored) as (door, _, _):
        count = len(door.events("granted", "denied"))
        door.camera.showing = frames(ADA)
        with door:
            first, *_ = wait_until(lambda: door.events("granted", "denied")[count:])
    assert (first["event"], first["person"]) == ("granted", "Ada")


def test_its_log_is_read_whole_and_its_unsent_rows_arrive_once(stored):
    config = "--config", stored.folder / "front/door.toml"
    assert_holds(lines("log", *config), stored.logged)
    with Console(stored.folder / "site", port=stored.port) as console:
        assert console.get("events", event="denied") == []
        with door_on(stored) as (door, _, _), door:
            door.console = console
            door.sync()
            wait_until(lambda: len(console.get("events")) == len(door.logged()))
        old = len(stored.logged)
        assert_holds(lines("log", *config)[:old], stored.logged)
        arrived = console.get("events")[::-1][:old]
        for new, logged in zip(arrived, stored.logged, strict=True):
            assert_holds(new, {key: logged[key] for key in ("event", "code", "person", "reason")})
        pictured = [(each["event"], each["person"]) for each in arrived if each["has_snapshot"]]
        assert pictured == [("granted", "Ada")] * 2  # the pass took the stranger's away
        assert {each["state"] for each in console.get("passes")} == {"used", "valid"}


@pytest.mark.parametrize("upgraded", ["the console", "the door"])
def test_revocations_still_arrive_when_only_one_side_is_upgraded(stored, first_console, upgraded):
    programs = (FACEVOTE, first_console) if upgraded == "the console" else (first_console, FACEVOTE)
    with (
        Console(stored.folder / "site", port=stored.port, program=programs[0]) as console,
        door_on(stored, programs[1]) as (door, _, cards),
        door,
    ):
        door.console = console
        assert door.sync().visit(ADA) == "Ada"
        console.change(stored.ada, revoked=True)
        assert door.sync().visit(ADA) == "revoked"
        assert door.after(cards.type, "98765432#") == "revoked"


def test_a_lone_door_keeps_its_keys_and_whom_it_revoked(first_console, photos, tmp_path):
    def released(*arguments):
        return subprocess.check_output([*first_console, *map(str, arguments)], text=True).strip()

    (folder := tmp_path / "door").mkdir()
    with readers(tmp_path) as (pad, cards, settings):
        door = DoorProcess(folder, settings)
        released("train", photos, "-o", door.model, "--profile", "classic")
        options = "--config", door.config, "--model", door.model
        pin, duress = released("pin", "s12", *options), released("pin", "s12", "--duress", *options)
        released("card", "Bob Ek", "98765432", "--no-face", *options)
        released("card", "s05", "11112222", *options)
        released("revoke", "s05", *options)
        released("revoke", "s06", *options)

        # Only the released roster knows that these photos had a revoked name.
        renamed(door.model, door.model, s06="Carl")
        door.config.write_text(door.config.read_text() + NO_TURN)
        with door:
            assert door.after(pad.type, f"{pin}#") == ("s12", "pin")
            assert door.after(cards.type, "98765432#") == ("Bob Ek", "card")
            assert door.after(cards.type, "11112222#") == "revoked"
            assert door.events("alarm") == []
            assert door.after(pad.type, f"{duress}#") == ("s12", "pin")
            assert [each["code"] for each in wait_until(lambda: door.events("alarm"))] == ["duress"]
            wait_until((folder / "door.state/scene").exists)
            assert [door.visit(ADA), door.visit(CARL)] == ["s12", "revoked"]
