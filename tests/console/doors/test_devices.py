"""Doors that are removed, replaced, copied, unpaired, or too old for a rule."""

import shutil
from copy import copy

import pytest

from consoles import ADA, BEN, traces
from facevote import Recognizer
from facevote_access.credentials import Remote
from facevote_access.decide import decide
from facevote_access.link_security import bearer
from facevote_access.protocol import ENFORCED, FIRST_RULES
from facevote_console.doors import confirmed
from facevote_device.sync.console_client import LinkError, Unwelcome
from in_process_door import SETTINGS, InProcessDoor

MQTT = """
[mqtt]
host = "127.0.0.1"
door = "front"
username = "door"
password = "secret"
remote_unlock = true
"""


def without(rule):
    return tuple(each for each in ENFORCED if each != rule)


def test_a_door_after_a_removed_first_one_gets_no_member_and_no_pass(local, member, tmp_path):
    _, pin = member("Ada")
    code = local.call("POST", "passes", {"name": "Gus", "ends": "2030-01-09"})["code"]
    local.call("DELETE", f"doors/{local.call('POST', 'doors', {'name': 'Front'})['id']}")
    vault = InProcessDoor(local, tmp_path / "vault", "Vault")
    assert [vault.present(pin=pin), vault.present(pass_=code)] == ["wrong-pin", "unknown-pass"]


def test_a_replaced_device_is_told_to_admit_nobody_and_whom_to_erase(
    local, front, member, tmp_path
):
    (_, pin), (gone, _) = member("Ada"), member("Quillfeather")
    front.sync()
    for name in ("second", "third"):
        latest = InProcessDoor(local, tmp_path / name, id=front.id)
    local.call("DELETE", f"people/{gone}")
    latest.sync()
    assert front.sync(is_unlocked=True).present(pin=pin) == "wrong-pin"
    assert front.setup.rules.is_locked_down and not front.setup.rules.doubt
    assert traces(front.folder, b"Quillfeather") == []
    with pytest.raises(Unwelcome):
        front.saw("granted", "pin")
    assert latest.state["in_sync"] and not latest.state["status"]["is_unlocked"]
    assert latest.present(pin=pin) == "pin"


def test_a_copied_door_is_not_unlocked_and_raises_an_alert(local, front, attention, tmp_path):
    twin = copy(front)
    twin.folder = shutil.copytree(front.folder, tmp_path / "twin")
    twin.config = twin.folder / "door.toml"
    twin.restart()
    front.sync(run="first").sync(run="after a restart")
    assert not front.state["is_copied"]
    twin.sync(run="the copy")
    local.call("POST", f"doors/{front.id}/unlock")
    assert front.sync(run="after a restart").commands == twin.sync(run="the copy").commands == []
    assert local.api.post(f"doors/{front.id}/unlock").status_code == 409
    assert "Two devices are calling as Front door" in attention("urgent")

    local.time.advance(seconds=20)
    front.sync(run="the copy")
    local.call("POST", f"doors/{front.id}/unlock")
    assert [each.verb for each in front.sync(run="the copy").commands] == ["unlock"]


def test_an_unpaired_door_takes_no_unlock_over_mqtt(local, tmp_path):
    def unlocks():
        return decide(door.sync().setup.rules, Remote("MQTT"), local.time.now).unlocks

    door = InProcessDoor(local, tmp_path / "front", settings=SETTINGS + MQTT)
    assert unlocks()
    local.call("DELETE", f"doors/{door.id}")
    assert not unlocks()
    assert not InProcessDoor(local, tmp_path / "new", id=door.id).setup.rules.is_locked_down


def test_unpairing_a_door_that_is_off_leaves_no_red_alert_and_frees_its_name(
    local, front, member, attention, card, cut_off
):
    ada, _ = member("Ada")
    cut_off(front.sync())
    local.call("DELETE", f"doors/{front.id}")
    assert "has not confirmed that it is unpaired" in attention("warning")
    assert not attention("urgent") and confirmed.still_admitting(local.site, ada)
    for _ in range(2):
        made = local.call("POST", "doors", {"name": "front DOOR"})
        local.sql("UPDATE doors SET secret = x'01' WHERE id = ?", made["id"])
        local.call("DELETE", f"doors/{made['id']}")
    assert front.state["name"] == "Front door (unpaired)"
    for _ in range(32):  # an owner's session ends if it is left for long
        local.time.advance(hours=6)
        attention()
    assert "unpaired" not in attention() and confirmed.still_admitting(local.site, ada) == []
    assert "It has not confirmed that" in card(front, "/doors")[1]


def test_a_door_that_cannot_enforce_a_mode_admits_nobody_in_its_hours(
    local, front, member, attention
):
    ada, pin = member("Ada")
    code = local.call("POST", "passes", {"name": "Gus", "ends": "2030-01-09"})["code"]
    local.call("PATCH", f"doors/{front.id}", {"modes": {"card_and_pin": ["Mon 11:00-13:00"]}})
    front.sync(enforces=without("card_and_pin"))
    assert front.setup.rules.site.modes == {}
    assert [front.present(pin=pin), front.present(pass_=code)] == ["outside-hours", "not-started"]
    assert local.get(f"people/{ada}/access")[0]["code"] == "outside-hours"
    assert "cannot enforce card and PIN together" in attention("urgent")
    local.time.advance(hours=2)
    assert [front.present(pin=pin), front.present(pass_=code)] == ["pin", "pass"]
    assert front.sync().setup.rules.site.modes and not attention("urgent")


@pytest.mark.parametrize("rule", ["hours", "holidays", "lock-down", "passes"])
def test_access_is_withheld_only_for_a_rule_that_is_set(local, front, member, attention, rule):
    _, pin = member("Ada")
    assert front.sync(enforces=without(rule)).present(pin=pin) == "pin"
    assert "cannot enforce" in attention("note") and not attention("urgent")
    members = {"name": "Members", "doors": [front.id], "hours": ["always"]}
    if rule == "hours":
        local.call("PUT", "groups/1", members | {"hours": ["Mon 08:00-18:00"]})
    elif rule == "holidays":
        local.call("PUT", "groups/1", members | {"rests_on_holidays": True})
        local.call("POST", "holidays", {"day": "2030-12-25"})
    elif rule == "lock-down":
        local.call("PATCH", f"doors/{front.id}", {"locked_down": True})
    else:
        local.call("POST", "passes", {"name": "Gus", "ends": "2030-01-09"})
    revision = front.sync(enforces=without(rule))._rulebook.site.latest.revision
    assert not revision.passes and bool(revision.permits) == (rule == "passes")
    assert "withheld" in attention("urgent")


def test_a_released_door_keeps_its_people_and_now_says_what_it_lacks(front, member, attention):
    _, pin = member("Ada", ends="2030-02-01")
    assert front.sync(enforces=FIRST_RULES, is_time_known=None).present(pin=pin) == "pin"
    assert "cannot enforce known time" in attention("note")


def test_a_later_door_admits_nobody_and_holds_only_its_own_people(local, front, tmp_path):
    ada, ben = local.add("Quillfeather", ADA), local.add("Ben", BEN)
    back = InProcessDoor(local, tmp_path / "back", "Back door")
    assert back.setup.recognizer.people == [] and not back.admits(ben)
    rule = {"name": "Cellar", "doors": [back.id], "hours": ["always"]}
    group = local.call("POST", "groups", rule)["id"]
    local.change(ben, groups=[1, group])
    assert [back.sync().admits(ben), back.admits(ada)] == [True, False]
    assert traces(back.folder, b"Quillfeather") == []

    local.call("PUT", f"groups/{group}", rule | {"rests_on_holidays": True})
    local.call("POST", "holidays", {"day": "2030-01-07"})
    assert back.sync().setup.rules.objection("Ben", local.time.now) == "holiday"
    assert front.sync().admits(ben)

    local.call("DELETE", f"doors/{back.id}")
    assert not back.sync().admits(ben)
    assert Recognizer.load(back.folder / "model.onnx").people == []


def test_a_door_speaks_only_for_itself_and_trusts_only_its_console(local, front, tmp_path):
    local.add("Ada", ADA)
    back = InProcessDoor(local, tmp_path / "back", "Back")
    with pytest.raises(LinkError, match="no longer this door's model"):
        back.syncer.client.send("model", front.sync().setup.recognizer.checksum)
    back.saw("alarm", "held-open")
    assert [each["door"] for each in local.get("events", event="alarm")] == ["Back"]
    with local.client(bearer(back.syncer.client.pairing.secret)) as client:
        assert client.get("people").status_code == 401

    local.sql("UPDATE doors SET secret = x'00' WHERE name = 'Back'")  # as an impostor would sign
    with pytest.raises(LinkError, match="not from this door's console"):
        back.syncer.poll(back._status({}), hold=False)
