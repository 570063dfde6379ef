"""When a machine's time is known."""

from datetime import timedelta

import pytest

from facevote import machine_clock
from facevote.machine_clock import Machine
from facevote_console.site.clock import Clock as ConsoleClock
from facevote_device.state.clock import CLOCK, DoorClock
from facevote_device.state.folder import DoorState
from facevote_device.system.clock import ReplayClock
from in_process import Time
from in_process_door import FakeMachine
from support import refusal, run


@pytest.fixture
def pi(monkeypatch):
    """A Pi with no battery, which the commands take for their own machine too."""
    machine = FakeMachine(Time())
    machine.is_pi = True
    monkeypatch.setattr("facevote_device.state.clock.Machine", lambda: machine)
    return machine


@pytest.fixture
def start(pi, config):
    def start():
        clock = DoorClock(DoorState(config))
        clock.tick()
        return clock

    return start


def test_a_pi_is_known_from_its_first_synchronisation_until_it_next_boots(pi, start):
    assert start().known_time() is None
    pi.has_network_time = True
    assert start().basis() == "synchronised"
    pi.has_network_time = False
    assert start().known_time() == pi.true_time.now
    pi.reboot()
    assert start().known_time() is None


def test_a_battery_counts_only_if_it_has_kept_a_time_that_was_known(pi, start):
    pi.has_battery = True
    assert start().basis() is None
    start().confirm()
    pi.true_time.advance(days=3)
    pi.reboot()
    assert start().basis() == "battery"

    pi.hardware_time = lambda: 946684800.0  # it went flat
    pi.reboot()
    assert start().basis() is None
    del pi.hardware_time  # the system has written its guess to the chip
    pi.reboot()
    assert start().basis() is None


def test_a_pc_is_known_unless_its_clock_is_plainly_unset(pi, start):
    pi.is_pi = False
    assert start().basis() == "pc"
    pi.error = timedelta(days=-7000)
    assert start().known_time() is None


def test_a_confirmation_reaches_a_running_door_and_ends_with_the_boot(pi, start, config):
    running = start()
    assert "time is unknown" in run("clock", "--config", config).stdout
    assert "confirmed" in run("clock", "--confirm", "--config", config).stdout
    pi.true_time.advance(seconds=1)
    assert running.known_time() == start().known_time() == pi.true_time.now
    pi.reboot()
    assert start().known_time() is None


def test_confirm_works_on_faulty_settings_and_refuses_what_cannot_be_meant(pi, start, config):
    assert "no settings at" in refusal("clock", "--confirm", "--config", config.with_stem("dor"))
    config.write_text("broken [")
    pi.error = timedelta(days=-7000)
    assert "set it first" in refusal("clock", "--confirm", "--config", config)
    pi.error = timedelta()
    run("clock", "--confirm", "--config", config)
    assert start().basis() == "confirmed"


def test_a_damaged_note_vouches_for_nothing_and_a_full_disk_loses_no_time(pi, config, monkeypatch):
    def fail(*_):
        raise OSError("No space left on device")

    state = DoorState(config)
    state.write(CLOCK, b'{"vouched": ')
    monkeypatch.setattr(state, "write", fail)
    clock = DoorClock(state)
    assert clock.known_time() is None
    clock.hear(pi.time() + 3600, True)
    pi.true_time.advance(minutes=1)
    assert clock.known_time() == pi.true_time.now + timedelta(hours=1)


def test_a_replay_is_worth_what_the_doors_clock_is_unless_it_is_given_a_time(pi, start):
    assert ReplayClock(live=start()).known_time() is None
    assert ReplayClock(pi.true_time.now, live=start()).known_time() == pi.true_time.now


def test_a_consoles_confirmation_outlasts_a_restart_and_not_a_boot(pi, tmp_path):
    assert not ConsoleClock(tmp_path, pi).is_known()
    ConsoleClock(tmp_path, pi).confirm()
    assert ConsoleClock(tmp_path, pi).is_known()
    pi.reboot()
    assert not ConsoleClock(tmp_path, pi).is_known()


def test_check_names_whom_a_power_cut_would_shut_out(pi, model, config):
    config.write_text('[people.s05]\nhours = ["Mon"]\n[access]\nrevoked = ["s06"]')
    pi.has_network_time = True
    said = run("check", "--config", config, "--model", model).stdout
    assert "Warning: after a power cut" in said and "are shut out: s05\n" in said
    assert not config.with_suffix(".state").exists()


@pytest.mark.parametrize(
    ("processor", "cpuinfo", "is_pc"),
    [
        ("x86_64", "model name\t: Intel", True),
        ("aarch64", "Model\t\t: Raspberry Pi 5 Model B Rev 1.0", False),
        ("aarch64", "CPU implementer\t: 0x61", True),
    ],
)
def test_what_counts_as_a_pc(monkeypatch, processor, cpuinfo, is_pc):
    monkeypatch.setattr(machine_clock.platform, "machine", lambda: processor)
    monkeypatch.setattr(machine_clock, "_text", lambda path: cpuinfo if "cpuinfo" in path else "")
    assert machine_clock._is_pc.__wrapped__() == is_pc


def test_this_machine_names_its_boot_and_is_asked_without_changing_its_clock():
    machine = Machine()
    booted_at = machine.time() - machine.uptime()
    assert machine.is_synchronised() in (True, False) and machine.boot() == Machine().boot()
    assert machine.time() - machine.uptime() == pytest.approx(booted_at, abs=1)
