"""The checker and the API answer as the door would."""

from datetime import timedelta

from consoles import ADA
from facevote_console.access import access_check
from in_process_door import SETTINGS, InProcessDoor


def ask(local, person, **query):
    (answer,) = local.get(f"people/{person}/access", **query)
    assert answer["allowed"] == (answer["code"] is None)
    return answer["code"]


def test_a_pin_is_no_use_at_a_door_with_no_keypad_even_while_it_is_offline(
    local, member, cut_off, tmp_path
):
    ada, _ = member("Ada")
    door = InProcessDoor(local, tmp_path / "front", settings=SETTINGS.partition("[readers")[0])
    assert not door.admits(ada) and ask(local, ada) == "no-credential"
    cut_off(door)
    local.restart()
    assert ask(local, ada) == "no-credential"
    assert access_check.ask(local.site, ada, local.time.now)[0].unread == ["pin"]


def test_two_factor_hours_count_for_members_and_passes(local, front, member):
    ada, _ = member("Ada")
    given = local.call("POST", "passes", {"name": "Gus", "ends": "2030-01-09"})
    local.call("PATCH", f"doors/{front.id}", {"modes": {"card_and_pin": ["Mon 11:00-13:00"]}})
    assert not front.sync().admits(ada) and ask(local, ada) == "second-factor"
    assert ask(local, ada, at="2030-01-07T14:00") is None
    (objection,) = access_check.pass_objections(local.site, given["id"], local.time.now)
    assert objection.code == front.present(pass_=given["code"]) == "second-factor"
    later = local.time.now + timedelta(hours=2)
    assert access_check.pass_objections(local.site, given["id"], later) == []
    local.call("POST", f"people/{ada}/cards", {"number": "1234567"})
    assert front.sync().admits(ada) and ask(local, ada) is None


def test_a_face_needs_a_model_that_can_check_for_pictures(local, front):
    ada = local.add("Ada", ADA)
    assert front.sync().admits(ada) and ask(local, ada) is None
    front.config.write_text(SETTINGS.replace("require_spoof_check = false", ""))
    front.sync()
    assert ask(local, ada) == "no-spoof-check"


def test_unknown_time_and_doubt_count(local, front, member):
    (ada, _), (bob, _) = member("Ada"), member("Bob", ends="2031-01-01")
    front.sync(is_time_known=False)
    assert [ask(local, ada), ask(local, bob)] == [None, "clock-not-set"]
    front.sync(troubles=(("rules-in-doubt", "a typo"),))
    assert ask(local, ada) == "rules-in-doubt"
