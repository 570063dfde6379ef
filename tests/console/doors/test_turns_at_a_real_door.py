"""Turns and nights, with a door that sees frames and a console that is a process."""

import pytest

from consoles import ADA, ScriptedDoor, frames, traces, words_on
from doors import TURN, SteppedDoor, frames_of
from facevote_access.signs import TURN_INSTRUCTION
from facevote_device.app.scene_file import stored_scene
from facevote_device.state.folder import DoorState
from support import wait_until

pytestmark = pytest.mark.slow


@pytest.fixture
def front(console, ada, tmp_path):
    return ScriptedDoor(console, tmp_path / "front")


@pytest.fixture
def owner(console):
    return console.browser()


def test_now_names_a_member_whom_a_real_door_keeps_refusing(console, ada, owner, tmp_path):
    def now():
        return words_on(owner.page("/"))

    with console.pair(tmp_path / "front", settings="") as door:
        wait_until(lambda: stored_scene(DoorState(door.sync().config)))
        for count in (1, 2, 3):
            door.camera.showing = frames(ADA)
            wait_until(lambda n=count: door.output.read_text().count(TURN_INSTRUCTION) == n)
            assert door.after(setattr, door.camera, "showing", frames(None)) == "no-turn"
        wait_until(lambda: "Ada Quillfeather was refused 3 times at Front door" in now(), pause=0.2)
        outcome = door.after(setattr, door.camera, "showing", frames(ADA, turns=True))
        assert outcome == ("Ada Quillfeather", "face")
        wait_until(lambda: "for not turning" not in now(), pause=0.2)


@pytest.fixture
def waiting(console, ada, ben, front):
    """A paired door that has asked Ada to turn. Its clock stands until it is shown a frame."""
    front.config.write_text('[log]\npath = "door.sqlite"\n')
    with SteppedDoor(front.config.with_name("model.onnx"), front.config) as door:
        door.door.reloader.start()
        sync(door, console)
        door.show(frames_of((30,), (10, ADA)))
        assert door.door._gate.is_asking_for_turn()
        yield door


def sync(door, console, until=lambda: None):
    """Step the door until it has the console's latest rules and model, or `until` is true."""

    def is_done():
        door.show([None], 0)
        return until() or console.get("doors")[0]["in_sync"]

    wait_until(is_done, pause=0.05)


def test_a_lock_down_while_a_turn_is_awaited(console, front, waiting):
    console.call("PATCH", f"doors/{front.id}", {"locked_down": True})
    sync(waiting, console)
    assert not waiting.core.gate.is_asking_for_turn()
    waiting.show(frames_of((TURN, ADA), (20,), turns=True))
    waiting.door.close()
    assert [each.code for each in waiting.events("granted", "denied")] == ["locked-down"]


@pytest.mark.parametrize("turns", [True, False])
def test_an_erasure_while_a_turn_is_awaited(console, front, ada, waiting, turns):
    console.call("DELETE", f"people/{ada}")
    sync(waiting, console, until=lambda: not waiting.core.gate.is_asking_for_turn())
    waiting.show(frames_of((TURN, ADA), (20,), turns=turns))
    sync(waiting, console)
    waiting.door.close()
    assert waiting.events("granted") == []
    assert "Quillfeather" not in str(waiting.events("denied"))
    assert traces(front.config.parent, b"Quillfeather") == []


def test_a_door_follows_the_tick_unless_its_own_settings_speak(console, ada, owner, tmp_path):
    def confirms(is_ticked, setting, is_in_force):
        door.config.write_text(f'[log]\npath = "door.sqlite"\n[modes]\n{setting}')
        console.call("PATCH", f"doors/{door.id}", {"infrared_face": is_ticked})
        wait_until(lambda: door.sync().state["status"]["infrared_face"] is is_in_force)
        return words_on(owner.page(f"/doors/{door.id}"))

    with console.pair(tmp_path / "front", settings="") as door:
        assert "does not count under infrared, the door confirms" in confirms(False, "", False)
        assert "counts under infrared, the door confirms" in confirms(True, "", True)
        assert "infrared_face = false, which wins" in confirms(True, "infrared_face = false", False)
        assert "infrared_face = true, which wins" in confirms(False, "infrared_face = true", True)
        door.stop()
        assert "what is in force there is not known" in owner.page(f"/doors/{door.id}")
