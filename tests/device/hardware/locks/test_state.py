from facevote_device.hardware.locks.state import LockState
from facevote_device.settings.reading import parse_settings

WIRED = parse_settings(
    "[lock]\npin=17\nunlocks_on='high'\n[exit_button]\npin=27\n[contact]\npin=22\n"
)


def reasons(events):
    return [event.reason if event.kind == "alarm" else event.kind for event in events]


def test_the_contact_relocks_and_raises_alarms():
    lock = LockState(WIRED)
    lock.contact(False, 0)
    assert reasons(lock.unlock("face", 1) + lock.contact(True, 2)) == [
        "unlocked",
        "opened",
        "locked",
    ]
    assert reasons(lock.contact(False, 2.1) + lock.contact(True, 2.2)) == ["closed", "opened"]
    assert reasons(lock.tick(32) + lock.tick(32.3) + lock.tick(40)) == ["held open"]
    assert reasons(lock.contact(False, 50) + lock.contact(True, 51)) == [
        "closed",
        "opened",
        "forced open",
    ]
    assert reasons(LockState(WIRED).contact(True, 0)) == ["opened"]
