"""What the console says of turns, of a door's faults, and of faces under infrared."""

from datetime import timedelta

import pytest

from consoles import ADA, photo, secret_on, words_on
from facevote_access.view import SeenFace, View
from facevote_console.auth import tokens
from facevote_console.doors import doors
from facevote_console.people import review
from facevote_console.site.core import TERMINAL
from support import run


@pytest.fixture
def ada(local):
    return local.add("Ada Quillfeather", ADA)


@pytest.fixture
def now(front, owner):
    def now(path="/", **facts):
        front.sync(**{"checks_pictures": True, "needs_turn": True, "reads": ()} | facts)
        return words_on(owner.page(path))

    return now


def test_now_gives_each_fault_its_cause_and_takes_codes_that_it_never_heard_of(
    local, front, owner, now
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
    assert [each["code"] for each in local.get("events")] == ["no-wink"]
    assert "no-wink" in now("/history") and "no-wink" in owner.page("/history.csv")


def test_now_says_where_a_cut_out_passes(now):
    assert "cut-out" not in now()
    assert "A cut-out print opens Front door: its door.toml has require_turn" in now(
        needs_turn=False
    )
    assert "require_spoof_check = false" in now(needs_turn=False, checks_pictures=False)
    assert "A cut-out print opens Front door until that door is upgraded" in now(needs_turn=None)


def test_now_names_a_member_who_keeps_failing_to_turn(local, front, owner, now, ada):
    for _ in range(2):
        front.saw("denied", "no-turn", ada)
    for _ in range(3):
        front.saw("denied", "no-turn", ada, time=local.time.now - timedelta(days=8))
    for _ in range(3):
        front.saw("denied", "no-turn", ada, replay=True)
    assert "for not turning" not in now()
    front.saw("denied", "no-turn", ada)
    local.change(ada, name="Ada King")
    assert "Ada King was refused 3 times at Front door" in now()
    assert "give them a PIN or card. That door needs a keypad" in now()
    assert f'href="/people/{ada}#keys"' in owner.page("/")
    assert "for not turning" not in now(needs_turn=False)

    local.call("POST", f"people/{ada}/pin", {})
    front.saw("granted", "pin", ada)
    assert "they can use their PIN or card" in now(reads=("pin",))
    front.saw(
        "granted", "face", ada, time=local.time.now - timedelta(hours=1)
    )  # the door's clock was put back
    assert "for not turning" not in now()
    for _ in range(3):
        front.saw("denied", "no-turn", ada)
    assert "for not turning" in now()
    local.call("DELETE", f"people/{ada}")
    assert "for not turning" not in now()


def test_a_missing_turn_is_no_spoof_and_no_stranger(local, front, now, ada):
    local.call("PATCH", "settings", {"snapshots": True})
    front.saw("denied", "no-turn", ada, snapshot=photo(ADA))
    assert [each["person"] for each in local.get("events", code="no-turn")] == ["Ada Quillfeather"]
    assert "Ada Quillfeather Did not turn their head" in now("/history")
    assert "Nothing to review" in now("/review") and "to review" not in now()
    front.saw("denied", "no-arrival", snapshot=photo(ADA))
    review.sort_waiting(local.site)
    assert "This may be one of your people" in now("/review")
    assert "Not seen walking up" in now("/history")


def test_now_offers_infrared_and_only_an_owner_can_allow_it(local, front, owner, now, ada):
    front.saw("denied", "no-colour")
    assert "infrared" not in now()
    for _ in range(2):
        front.saw("denied", "no-colour", ada)
    assert "Front door refused 1 member" in now()
    assert "No real attack under infrared has been tested" in now()
    assert "infrared" not in now(needs_turn=False) + now(infrared_face=True)

    path = f"doors/{front.id}"
    program = local.client(tokens.add_token(local.site, TERMINAL, "a program", "manager"))
    assert program.patch(path, json={"infrared_face": True, "locked_down": True}).status_code == 403
    manager = local.browser(secret_on(owner.do("/settings/accounts", name="M", role="manager")))
    assert manager.submit(f"/{path}/infrared", infrared_face="on").status_code == 403
    assert not local.get(path)["infrared_face"] and not local.get(path)["locked_down"]

    now()
    assert "the door has not confirmed" in owner.form(f"/{path}", f"/{path}/infrared").save(
        infrared_face="on"
    )
    assert local.get("changes")[0]["what"] == "allowed a face alone under infrared"
    assert "infrared" not in now()
    assert "has require_turn = false" in now(f"/{path}", needs_turn=False).partition("At night")[2]
    owner.form(f"/{path}", f"/{path}/infrared").save(infrared_face=[])
    assert "It may still take a face alone under infrared" in words_on(owner.page("/"))


def test_an_import_brings_a_doors_choice_for_infrared(site, tmp_path):
    for setting, is_ticked in (("infrared_face = true", 1), ("", 0)):
        (config := tmp_path / "door.toml").write_text(f"[modes]\n{setting}")
        run("import", site.folder.root, "--config", config, "--door", "Front")
        assert [door.infrared_face for door in doors.every(site)] == [is_ticked]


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


@pytest.mark.parametrize("witness", ["the door", "the replaced site"])
@pytest.mark.parametrize("was_ticked", [True, False])
def test_a_restore_never_allows_infrared_anew(local, front, tmp_path, witness, was_ticked):
    path = f"doors/{front.id}"
    local.call("PATCH", path, {"infrared_face": was_ticked})
    front.sync()
    (backup := tmp_path / "old.zip").write_bytes(local.api.post("backup").content)
    local.call("PATCH", path, {"infrared_face": not was_ticked})
    if witness == "the door":
        front.sync()
        local.root = tmp_path / "new"
    local.close()
    run("restore", backup, local.root)
    local.start()
    assert not front.sync().setup.rules.site.infrared_face
    assert not local.get(path)["infrared_face"]
