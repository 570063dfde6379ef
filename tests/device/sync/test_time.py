"""A paired door goes by its console's time if that is known, and by no time if neither is."""

from datetime import timedelta

import msgspec
import pytest

from facevote_access.checker import check_pass
from facevote_access.protocol import Reply
from facevote_device.diagnostics.clock_worth import clock_check, power_cut_warnings
from in_process_door import SETTINGS


def a_pass(local, door, **lasts):
    """Make a pass, and return a function that gives the door's objection to it."""
    ends = local.time.now + timedelta(**lasts)
    local.call("POST", "passes", {"name": "Guest", "ends": ends.isoformat(), "doors": [door.id]})
    (digest,) = door.sync().setup.rules.keys.guests
    return lambda: check_pass(door.setup.rules, digest, door.clock.known_time())


@pytest.fixture
def first_console(door, monkeypatch):
    """Have the console's replies lack what the first console's do."""
    wait = type(door.syncer.client).wait

    def old_wait(*arguments) -> Reply:
        return msgspec.structs.replace(wait(*arguments), is_time_known=None, has_own=None)

    monkeypatch.setattr(type(door.syncer.client), "wait", old_wait)


@pytest.mark.parametrize("is_pi", [False, True])
def test_a_connected_door_whose_clock_is_six_hours_slow(local, door, member, is_pi):
    _, ended = member("Ada", ends="2030-01-07T10:00")
    (_, early), (_, other) = member("Bob"), member("Carl")
    rules = '[access]\ntimezone = "UTC"\n[people.Bob]\nhours = ["daily 05:00-07:00"]\n'
    door.sync().config.write_text(SETTINGS + rules)
    if is_pi:
        door.become_pi()
    door.set_clock_error(hours=-6).sync()
    assert [door.present(pin=ended), door.present(pin=early)] == ["expired", "outside-hours"]
    door.config.write_text(SETTINGS + rules + '[modes]\ncard_and_pin = ["daily 11:00-14:00"]')
    assert door.present(pin=other) == "second-factor"

    door.is_cut_off = True
    local.time.advance(hours=1)
    assert door.restart().sync().clock.known_time() == local.time.now
    assert door.reboot().clock.known_time() is None  # its own clock is known to be wrong
    assert door.present(pin=early) == "clock-not-set"


def test_console_and_door_are_both_slow_after_one_power_cut(local, door, member):
    (_, free), (_, limited) = member("Ada"), member("Bob", ends="2030-01-07T15:00")
    objection = a_pass(local, door.become_pi(), hours=2)
    assert objection() is None
    door.reboot(hours=6)
    local.clock.error, local.clock.known = timedelta(hours=-6), False
    door.sync()
    assert objection() == "clock-not-set"
    assert [door.present(pin=free), door.present(pin=limited)] == ["pin", "clock-not-set"]
    assert door.state["status"]["is_time_known"] is False
    local.clock.error, local.clock.known = timedelta(), True
    door.sync()
    assert [objection(), door.present(pin=limited)] == ["expired", "expired"]


def test_a_model_that_was_trained_under_a_fast_clock_refuses_nobody(local, door, member):
    local.clock.error = timedelta(days=400)
    ada = local.add("Ada", 12, ends="2030-06-01")
    assert not door.sync().admits(ada)
    local.clock.error = timedelta()
    assert door.sync().admits(ada)


def test_a_synchronised_door_keeps_its_own_time(local, door):
    door.machine.has_network_time, local.clock.error = True, timedelta(hours=-6)
    assert door.reboot().sync().clock.known_time() == local.time.now


def test_the_first_console_vouches_for_a_clock_only_by_agreeing(local, door, first_console):
    objection = a_pass(local, door.become_pi(), hours=9)
    assert objection() is None and door.restart().clock.basis() == "agreed"
    door.reboot(hours=6).sync()
    assert objection() == "clock-not-set"


@pytest.mark.parametrize(("hours", "is_known"), [(-6, False), (6, True)])
def test_a_pc_doubts_its_clock_if_the_first_console_is_ahead(door, first_console, hours, is_known):
    assert bool(door.set_clock_error(hours=hours).reboot().sync().clock.known_time()) == is_known
    assert door.set_clock_error().sync().clock.known_time()


@pytest.mark.parametrize("absurd", [0.0, float("nan"), 1e18])
def test_an_absurd_time_is_ignored(local, door, absurd):
    door.clock.hear(absurd, True)
    assert door.clock.known_time() == local.time.now


def test_check_and_doctor_say_whom_a_power_cut_shuts_out(local, door, member):
    def said():
        setup = door.setup
        warnings = "\n".join(power_cut_warnings(door.clock, setup.rules))
        return clock_check(door.clock, setup.settings, setup.rules).status, warnings

    member("Ada")
    door.become_pi().sync()
    assert said() == ("ok", "")
    member("Bob", ends="2031-01-01")
    local.change(member("Carl", ends="2031-01-01")[0], revoked=True)
    door.sync()
    status, warnings = said()
    assert status == "warn" and "after a power cut" in warnings and "shut out: Bob\n" in warnings
    door.reboot(hours=1)
    assert said()[0] == "fail" and "unknown, now" in said()[1]
    door.set_clock_error().become_pi(has_battery=True).sync()
    assert said() == ("ok", "")
