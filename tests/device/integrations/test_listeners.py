import threading
from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from doors import WIRING, SteppedDoor, frames_of, history
from facevote_device.integrations import listeners
from facevote_trainer.doorstep import write_clip
from support import lines, run, wait_until


@pytest.mark.parametrize("error", [RuntimeError("bug"), BrokenPipeError("bug")])
def test_a_listener_that_raises_is_a_fault_and_starves_nobody(model, config, pins, error):
    broken = SimpleNamespace(name="the bell", hear=Mock(side_effect=error))
    with SteppedDoor(model, config, listeners=[broken]) as door:
        assert door.visit(12) == "granted"
        wait_until(lambda: broken.hear.call_count == 5)
        broken.hear.side_effect = None
        door.visit(5)
        door.wait_for("recovered", "the bell")
    (fault,) = lines("log", "--config", config, "--event", "fault")
    assert fault["code"] == "listener" and fault["reason"].startswith("the bell failed")


def test_a_slow_listener_is_a_fault_and_delays_nothing(model, config, pins, monkeypatch):
    monkeypatch.setattr(listeners, "SLOW", 0)
    release = threading.Event()
    stuck = SimpleNamespace(name="the bell", hear=lambda _: release.wait())
    with SteppedDoor(model, config, listeners=[stuck]) as door:
        assert door.visit(12) == "granted" and history(pins.pin(17)) == [False, True, False]
        door.wait_for("fault", "the bell is not keeping up")
        release.set()


def test_quiet_names_nobody(model, config, pins, tmp_path):
    config.write_text(WIRING)
    clip = write_clip(tmp_path / "clip.avi", frames_of((5, 12)))
    said = run("door", model, "--source", clip, "--config", config, "--quiet").stdout
    assert "unlocked" in said and "s12" not in said
