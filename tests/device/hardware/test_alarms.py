from facevote_device.hardware.alarms import DoorAlarms
from facevote_device.settings.schema import Contact


def codes(events):
    return [event.code if event.kind == "alarm" else event.kind for event in events]


def watching(contact):
    alarms = DoorAlarms()
    alarms.use(contact)
    return alarms


def test_a_door_that_is_held_or_forced_raises_one_alarm():
    alarms = watching(Contact(22))
    alarms.see(False, 0)
    alarms.expect_opening(until=6)
    assert codes(alarms.see(True, 2)) == ["opened"]
    alarms.stop_expecting(2)
    assert codes(alarms.see(False, 2.1) + alarms.see(True, 2.2)) == ["closed", "opened"]
    assert codes(alarms.tick(32) + alarms.tick(32.3) + alarms.tick(40)) == ["held-open"]
    assert codes(alarms.see(False, 50) + alarms.see(True, 51)) == [
        "closed",
        "opened",
        "forced-open",
    ]


def test_a_door_that_is_open_at_the_start_was_not_forced():
    assert codes(watching(Contact(22)).see(True, 0)) == ["opened"]


def test_an_alarm_stands_until_the_door_is_seen_closed_or_has_no_contact():
    alarms = watching(Contact(22))
    alarms.see(False, 0)
    alarms.see(True, 1)
    alarms.use(Contact(22, held_open_seconds=5))
    assert codes(alarms.see(True, 2) + alarms.tick(6)) == ["held-open"]
    alarms.use(Contact(23))
    assert codes(alarms.see(True, 7)) == ["opened"]
    assert alarms.standing == {"forced-open", "held-open"}
    alarms.use(None)
    assert not alarms.standing and alarms.is_open is None
