from contextlib import closing

import pytest

from facevote_device.state.folder import DoorState
from facevote_device.sync import pairing
from in_process import InProcessConsole
from in_process_door import InProcessClient, InProcessClock, InProcessDoor


@pytest.fixture
def local(tmp_path):
    with closing(InProcessConsole(tmp_path / "site")) as running:
        yield running


@pytest.fixture
def member(local):
    """Add someone with no face, and return their id and their PIN."""

    def member(name, **more):
        id = local.add(name, **more)
        return id, local.call("POST", f"people/{id}/pin", {})["pin"]

    return member


@pytest.fixture
def catch_up(local, door, monkeypatch):
    """Do what a replay, or `facevote pair`, does for a door that is not running."""
    monkeypatch.setattr(pairing, "ConsoleClient", lambda paired: InProcessClient(paired, door))
    monkeypatch.setattr(pairing, "DoorClock", lambda state: InProcessClock(state, door.machine))

    def catch_up():
        local.train()
        pairing.catch_up(DoorState(door.config), door.log)

    return catch_up


@pytest.fixture
def door(local, tmp_path):
    return InProcessDoor(local, tmp_path / "front")
