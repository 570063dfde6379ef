"""What the console says of turns, of a door's faults, and of faces under infrared."""

from datetime import timedelta

import pytest

from consoles import ADA, Console, ScriptedDoor, frames, photo, secret_on, traces, words_on
from doors import TURN, SteppedDoor, frames_of
from facevote_access.signs import TURN_INSTRUCTION
from facevote_access.view import SeenFace, View
from facevote_device.app.scenery import stored_scene
from facevote_device.state.folder import DoorState
from support import run, wait_until


@pytest.fixture
def front(console, ada, tmp_path):
    return ScriptedDoor(console, tmp_path / "front")


@pytest.fixture
def owner(console):
    return console.browser()


@pytest.fixture
def now(front, owner):
    def now(path="/", **facts):
        front.poll(**facts)
        return words_on(owner.page(path))

    return now


def test_now_gives_each_fault_its_cause_and_takes_codes_that_it_never_heard_of(
    console, front, owner, now
):
    troubles = (
        ("camera-lost", "it refused the <b>password</b>"),
        ("scene-unknown", "an edge swept across the plain wall"),
        ("camera-slow", "6 frames a second"),
        ("lens-iced", "the lens is iced over {0}"),
    )
    said = now(troubles=troubles)
    assert all(reason in said for _, reason in troubles)
    assert "no face opens it just now" in said and "view has changed" not in said
    assert "<b>" not in owner.page("/")

    front.saw("denied", "no-wink")
    assert [each["code"] for each in console.get("events")] == ["no-wink"]
    assert "no-wink" in now("/history") and "no-wink" in owner.page("/history.csv")


def test_now_says_where_a_cut_out_passes(now):
    assert "cut-out" not in now()
    assert "A cut-out print opens Front door: its door.toml has require_turn" in now(
        needs_turn=False
    )
    assert "require_spoof_check = false" in now(needs_turn=False, checks_pictures=False)
    assert "A cut-out print opens Front door until that door is upgraded" in now(needs_turn=None)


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
    assert not waiting.door._gate.is_asking_for_turn()
    waiting.show(frames_of((TURN, ADA), (20,), turns=True))
    waiting.door.close()
    assert [each.code for each in waiting.events("granted", "denied")] == ["locked-down"]


@pytest.mark.parametrize("turns", [True, False])
def test_an_erasure_while_a_turn_is_awaited(console, front, ada, waiting, turns):
    console.call("DELETE", f"people/{ada}")
    sync(waiting, console, until=lambda: not waiting.door._gate.is_asking_for_turn())
    waiting.show(frames_of((TURN, ADA), (20,), turns=turns))
    sync(waiting, console)
    waiting.door.close()
    assert waiting.events("granted") == []
    assert "Quillfeather" not in str(waiting.events("denied"))
    assert traces(front.config.parent, b"Quillfeather") == []


def test_now_names_a_member_who_keeps_failing_to_turn(console, front, owner, now, ada):
    front.saw("denied", "no-turn", ada, times=2)
    front.saw("denied", "no-turn", ada, times=3, ago=timedelta(days=8))
    front.saw("denied", "no-turn", ada, times=3, replay=True)
    assert "for not turning" not in now()
    front.saw("denied", "no-turn", ada)
    console.change(ada, name="Ada King")
    assert "Ada King was refused 3 times at Front door" in now()
    assert "give them a PIN or card. That door needs a keypad" in now()
    assert f'href="/people/{ada}#keys"' in owner.page("/")
    assert "for not turning" not in now(needs_turn=False)

    console.call("POST", f"people/{ada}/pin", {})
    front.saw("granted", "pin", ada)
    assert "they can use their PIN or card" in now(reads=("pin",))
    front.saw("granted", "face", ada, ago=timedelta(hours=1))  # the door's clock was put back
    assert "for not turning" not in now()
    front.saw("denied", "no-turn", ada, times=3)
    assert "for not turning" in now()
    console.call("DELETE", f"people/{ada}")
    assert "for not turning" not in now()


def test_a_missing_turn_is_no_spoof_and_no_stranger(console, front, now, ada):
    console.call("PATCH", "settings", {"snapshots": True})
    front.saw("denied", "no-turn", ada, snapshot=photo(ADA))
    assert [each["person"] for each in console.get("events", code="no-turn")] == [
        "Ada Quillfeather"
    ]
    assert "Ada Quillfeather Did not turn their head" in now("/history")
    assert "Nothing to review" in now("/review") and "to review" not in now()
    front.saw("denied", "no-arrival", snapshot=photo(ADA))
    wait_until(lambda: "This may be one of your people" in now("/review"), pause=0.3)
    assert "Not seen walking up" in now("/history")


def test_now_offers_infrared_and_only_an_owner_can_allow_it(console, front, owner, now, ada):
    front.saw("denied", "no-colour")
    assert "infrared" not in now()
    front.saw("denied", "no-colour", ada, times=2)
    assert "Front door refused 1 member" in now()
    assert "No real attack under infrared has been tested" in now()
    assert "infrared" not in now(needs_turn=False) + now(infrared_face=True)

    path = f"doors/{front.id}"
    program = console.client(run("token", console.root, "--role", "manager").stdout.strip())
    assert program.patch(path, json={"infrared_face": True, "locked_down": True}).status_code == 403
    manager = console.browser(secret_on(owner.do("/settings/accounts", name="M", role="manager")))
    assert manager.submit(f"/{path}/infrared", infrared_face="on").status_code == 403
    assert not console.get(path)["infrared_face"] and not console.get(path)["locked_down"]

    front.poll()
    assert "the door has not confirmed" in owner.do(f"/{path}/infrared", infrared_face="on")
    assert console.get("changes")[0]["what"] == "allowed a face alone under infrared"
    assert "infrared" not in now()
    assert "has require_turn = false" in now(f"/{path}", needs_turn=False).partition("At night")[2]
    owner.do(f"/{path}/infrared")
    assert "not yet heard that you forbade a face alone" in words_on(owner.page("/"))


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


@pytest.mark.parametrize("witness", ["the door", "the replaced site"])
@pytest.mark.parametrize("was_ticked", [True, False])
def test_a_restore_never_allows_infrared_anew(console, front, tmp_path, witness, was_ticked):
    path = f"doors/{front.id}"
    console.call("PATCH", path, {"infrared_face": was_ticked})
    front.poll()
    run("backup", console.root, "-o", backup := tmp_path / "old.zip")
    console.call("PATCH", path, {"infrared_face": not was_ticked})
    if witness == "the door":
        front.poll()
    console.stop()
    root = console.root if witness == "the replaced site" else tmp_path / "new"
    run("restore", backup, root)
    with Console(root, port=console.port) as restored:
        front.poll()
        assert not restored.get(path)["infrared_face"]
        assert not front.site.latest.revision.infrared_face


def test_an_import_brings_a_doors_choice_for_infrared(site, tmp_path):
    for setting, is_ticked in (("infrared_face = true", 1), ("", 0)):
        (config := tmp_path / "door.toml").write_text(f"[modes]\n{setting}")
        run("import", site.folder.root, "--config", config, "--door", "Front")
        assert site.db.column("SELECT infrared_face FROM doors") == [is_ticked]


@pytest.mark.parametrize(
    ("turn", "fps", "words"),
    [
        (None, None, "Turn: none was measured"),
        (0.45, 6, "Turn: 45% of what is needed Check Camera: 6.0 frames a second; under 10"),
        (1.3, 9.9, "Turn: that was enough Good Camera: 9.9 frames a second Good"),
    ],
)
def test_the_aim_page_shows_a_turn_and_the_frame_rate(front, now, turn, fps, words):
    face = SeenFace([9, 9, 80, 80], [], 80, True, False, turn)
    view = View(photo(ADA), [face], 60, None, "day", "known", True, (92, 112), fps=fps)
    front.syncer.client.send("view", view)
    said = now(f"/doors/{front.id}/aim")
    assert words in said and "turn your head a little" in said and "a pattern is safer" in said


def test_the_aim_page_only_offers_a_turn_that_the_door_does_not_need(front, now):
    face = SeenFace([9, 9, 80, 80], [], 80, True, False, 0.08)
    view = View(photo(ADA), [face], 60, None, "day", "known", False, (92, 112))
    front.syncer.client.send("view", view)
    said = now(f"/doors/{front.id}/aim", needs_turn=False)
    assert "asks for none" in said and "if you like" in said and "what is needed" not in said
