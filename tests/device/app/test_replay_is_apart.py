"""A replay is built with no way to a real pin, the stored scene or a console's commands."""

import grimp
from gpiozero import Device

from facevote_device.hardware.locks.gpio import mock_pins

LIVE_ONLY = (
    "app.scene_file",
    "app.peripherals",
    "app.view_socket",
    "hardware.locks.note",
    "hardware.readers.reader",
    "integrations.mqtt",
    "integrations.speaker",
    "sync.link",
)


def test_a_replay_imports_nothing_that_only_a_live_door_may_use():
    graph = grimp.build_graph("facevote_device", cache_dir=None)
    live_only = {f"facevote_device.{name}" for name in LIVE_ONLY}
    assert live_only <= graph.find_upstream_modules("facevote_device.app.live")
    assert not live_only & graph.find_upstream_modules("facevote_device.app.replay")


def test_pins_that_are_not_mock_are_withheld_whatever_the_environment_says(pins, monkeypatch):
    assert mock_pins()(17) is pins.pin(17)
    with monkeypatch.context() as patch:
        patch.setattr(Device, "pin_factory", object())
        assert mock_pins() is None
