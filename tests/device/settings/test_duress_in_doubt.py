"""A typo in door.toml shuts everyone out, and silences no duress PIN."""

from contextlib import closing

import pytest

from doors import SteppedDoor
from in_process import InProcessConsole
from in_process_door import InProcessDoor
from readers import Keyboard
from support import run

TYPO = "\n[acess]\n"


def assert_alarm_in_doubt(model, config, pad, pin, name):
    SteppedDoor(model, config).door.close()
    config.write_text(config.read_text() + TYPO)
    with SteppedDoor(model, config) as door:
        pad.type(f"{pin}#")
        alarm = door.wait_for("alarm")
        assert (alarm.code, alarm.person) == ("duress", name)
        assert door.wait_for("denied").code == "rules-in-doubt"


@pytest.fixture
def pad(tmp_path):
    with closing(Keyboard(tmp_path / "pad", "keypad")) as pad:
        yield pad


def test_at_a_door_with_no_console(model, config, pins, pad):
    config.write_text(config.read_text() + pad.settings)
    options = "Bob", "--no-face", "--config", config, "--model", model
    run("pin", *options)
    assert_alarm_in_doubt(
        model, config, pad, run("pin", *options, "--duress").stdout.strip(), "Bob"
    )


def test_at_a_paired_door(tmp_path, config, pins, pad):
    with closing(InProcessConsole(tmp_path / "site")) as local:
        bob = local.add("Bob")
        local.call("POST", f"people/{bob}/pin", {})
        pin = local.call("POST", f"people/{bob}/pin", {"duress": True})["pin"]
        door = InProcessDoor(local, tmp_path / "front", settings=config.read_text() + pad.settings)
    # The door is started for real, and must call no console that happens to run on this machine.
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("facevote_device.sync.link.Link.start", lambda _: None)
        assert_alarm_in_doubt(door.folder / "model.onnx", door.config, pad, pin, "Bob")
