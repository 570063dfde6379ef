"""Doors that go offline, come back, restart, or lack a revocation."""

import pytest

from consoles import words_on

pytestmark = pytest.mark.slow  # the inbox has a port
OFFLINE, BACK = "Offline: Front door", "Back online: Front door"


def test_a_dead_door_is_reported_once_within_90_seconds(local, front, back, alerts):
    alerts.add()
    alerts.watch(80, back)
    assert alerts.titles() == [OFFLINE]
    local.restart()
    alerts.watch(30)
    alerts.watch(200, back.sync())
    assert alerts.sent() == []
    alerts.watch(2, front.sync(), back)
    assert alerts.titles() == [BACK]
    kinds = [each["kind"] for each in local.get("changes", door=front.id)]
    assert kinds[:2] == ["door-back", "door-offline"]
    assert "found that a door is offline" in words_on(local.owner().page("/history?show=changes"))


def test_an_alert_says_when_it_happened_and_not_when_it_was_noticed(local, front, alerts):
    alerts.add(kinds=["offline", "revocation"])
    alerts.watch(50)
    local.call("PATCH", f"doors/{front.id}", {"locked_down": True})
    for seconds in (30, 34):
        alerts.watch(seconds)
        (sent,) = alerts.sent()
        assert "That was at 12:00.\n" in sent["message"]


def test_a_restart_of_a_door_or_of_the_console_is_not(local, front, alerts):
    alerts.add()
    alerts.watch(70)
    front.restart().sync().saw("fault", "crash")
    alerts.watch(10, front)
    local.close()
    local.time.advance(hours=1)
    local.start()
    alerts.watch(30)
    front.sync().saw("fault", "console")
    alerts.watch(10, front)
    local.time.advance(hours=1)  # the console's machine sleeps
    alerts.watch(4)
    alerts.watch(100, front)
    assert alerts.sent() == []


def test_a_door_that_keeps_crashing_is(front, alerts):
    alerts.add()
    for titles in ([], [], ["Fault at Front door: it keeps restarting"]):
        front.saw("fault", "crash")
        assert alerts.titles() == titles


def test_a_door_that_is_being_installed_or_was_unpaired_is_not(local, front, back, alerts):
    alerts.add()
    front.pair("Side door")
    local.call("POST", "doors", {"name": "Cellar"})
    for id in [each["id"] for each in local.get("doors")[:2]]:
        local.call("DELETE", f"doors/{id}")
    alerts.watch(200)
    assert alerts.sent() == []


def test_a_power_cut_is_one_message(front, back, alerts):
    alerts.add()
    alerts.watch(80)
    assert alerts.titles() == ["Offline: Back door, Front door"]


def test_after_a_failure_the_last_word_is_the_true_one(local, front, alerts):
    alerts.add()
    alerts.inbox.status = 500
    for seconds, calling in ((80, []), (2, [front]), (80, [])):
        alerts.watch(seconds, *calling)
        assert alerts.sent() == []
    alerts.inbox.status = 200
    local.time.advance(minutes=1)
    assert alerts.titles() == [OFFLINE]


def test_a_door_that_died_outside_the_hours_is_reported_when_they_begin(local, front, back, alerts):
    alerts.add(hours=["daily 13:00-18:00"])
    alerts.watch(80)
    assert alerts.sent() == []
    alerts.watch(2, back)
    assert alerts.sent() == []
    local.time.advance(hours=1)
    (sent,) = alerts.sent()
    assert sent["title"] == OFFLINE and "Mon 7 Jan at 12:00" in sent["message"]


def test_a_revocation_that_has_not_arrived(local, front, alerts):
    ada, ben, carl = (local.add(name) for name in ("Ada", "Ben", "Carl"))
    for id in (ada, ben, carl):
        local.call("POST", f"people/{id}/pin", {})
    alerts.add(kinds=["revocation"])
    front.sync()
    local.change(carl, revoked=True)
    alerts.watch(40)
    front.sync()
    local.add("Dora")  # nobody loses by this
    alerts.watch(100)
    assert alerts.sent() == []

    local.change(ada, revoked=True)
    alerts.watch(64)
    (sent,) = alerts.sent()
    assert sent["title"] == "A revocation has not reached Front door"
    assert "It may still let in Ada when" in sent["message"]
    alerts.watch(200)
    assert alerts.sent() == []
    local.change(ben, revoked=True)
    alerts.watch(64)
    assert "Ada, Ben" in alerts.sent()[0]["message"]

    front.sync()
    alerts.watch(2)
    local.call("PATCH", f"doors/{front.id}", {"locked_down": True})
    alerts.watch(64)
    assert local.get("changes")[0]["kind"] == "revocation-late"
    front.sync()
    assert alerts.sent() == []  # it arrived before the alert had left
