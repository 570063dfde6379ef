"""A running door's view, for its console and for another process."""

import shutil
import socket
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle

import pytest

from doors import WIRING, SteppedDoor, frames_of
from facevote_device.app import live_view, view_socket
from facevote_device.app.view_socket import SOCKET, request_view
from facevote_device.state.folder import DoorState
from facevote_models.errors import FacevoteError
from paired_doors import QuickClient
from support import is_private, wait_until

EMPTY, SOMEONE = list(frames_of((10,))), list(frames_of((10, 12)))


def answer(door, config, frames, adopt=False):
    """Ask through the socket, and show the door these frames until it answers."""
    frames = cycle(frames)
    with ThreadPoolExecutor(1) as pool:
        asking = pool.submit(request_view, DoorState(config), adopt)
        wait_until(lambda: door.show([next(frames)], 0.25) or asking.done())
        return asking.result()


@pytest.mark.parametrize("folder", ["short", "long" * 40])
def test_a_view_comes_through_a_private_socket_and_no_file(model, pins, tmp_path, folder):
    (config := tmp_path / folder / "door.toml").parent.mkdir()
    config.write_text(WIRING)
    state = DoorState(config)
    with SteppedDoor(model, config) as door:
        door.show(SOMEONE)
        before = set(state.folder.iterdir())
        view = answer(door, config, SOMEONE)
        assert view.picture and len(view.faces) == 1 and view.adoption_failure is None
        assert set(state.folder.iterdir()) == before and is_private(state.folder / SOCKET)
    assert not (state.folder / SOCKET).exists() and request_view(state, False) is None


def test_a_socket_that_is_left_over_or_deleted_is_made_anew(model, config, pins, monkeypatch):
    monkeypatch.setattr(view_socket, "CHECK_EVERY", 0.02)
    state = DoorState(config)
    SteppedDoor(model, config).door.close()
    view_socket._bind(state.folder / SOCKET).close()  # as a door that was killed leaves it
    assert request_view(state, False) is None
    with SteppedDoor(model, config) as door:
        door.show(EMPTY)
        assert answer(door, config, EMPTY).picture
        shutil.rmtree(state.folder)
        door.reload()
        wait_until((state.folder / SOCKET).exists)
        assert wait_until(lambda: answer(door, config, EMPTY)).picture


def test_a_caller_that_is_silent_or_talks_nonsense_holds_nobody_up(model, config, pins):
    with (
        SteppedDoor(model, config) as door,
        socket.socket(socket.AF_UNIX) as silent,
        socket.socket(socket.AF_UNIX) as talkative,
        view_socket._address(DoorState(config).folder / SOCKET) as address,
    ):
        silent.connect(address)
        talkative.connect(address)
        talkative.sendall(b"?")
        assert talkative.recv(1) == b""
        door.show(EMPTY)
        assert answer(door, config, EMPTY).picture


def test_an_adoption_says_whether_it_worked_and_why_not(model, config, pins):
    with SteppedDoor(model, config) as door:
        door.show([None], 60)
        lost = answer(door, config, [None], adopt=True)
        assert not lost.picture and "camera lost" in lost.adoption_failure
        door.show(SOMEONE)
        crowded = answer(door, config, SOMEONE, adopt=True)
        assert crowded.adoption_failure == "someone is in view"
        assert not (lost.is_adopted or crowded.is_adopted or door.core.monitor.scene.is_adopting)
        adopted = answer(door, config, EMPTY, adopt=True)
        assert adopted.is_adopted and adopted.adoption_failure is None
    assert [each.code for each in door.events("reloaded")] == ["scene-adopted"]


def test_a_request_that_a_hung_door_missed_adopts_nothing_later(model, config, pins, monkeypatch):
    monkeypatch.setattr(live_view, "TAKEN_UP_WITHIN", 0.05)
    with SteppedDoor(model, config) as door:
        with pytest.raises(FacevoteError, match="does not answer"):
            request_view(DoorState(config), adopt=True)
        door.show(EMPTY[:1])
        assert not door.core.monitor.scene.is_adopting


def test_the_console_hears_of_a_failed_adoption(paired, monkeypatch):
    views, send = [], QuickClient.send

    def spy(client, call, message):
        answer = send(client, call, message)
        if call == "view":
            views.append(message)
        return answer

    monkeypatch.setattr(QuickClient, "send", spy)
    with paired.running() as door:
        paired.console.owner().form(f"/doors/{paired.id}/aim", f"/doors/{paired.id}/adopt").send()
        wait_until(lambda: door.show([None], 1) or views)
    assert views[0].adoption_failure and not views[0].is_adopted


def test_each_start_has_a_word_of_its_own(paired):
    runs = []
    for _ in range(2):
        with paired.running():
            wait_until(lambda: len(paired.statuses) > 1)
        (run,) = {status.run for status in paired.statuses}
        runs.append(run)
    assert runs[0] and runs[0] != runs[1]
