"""Sessions with libosdp's own reader, on a pseudo-terminal that can be slow, or cut."""

import gc
import os
import pty
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pytest
from osdp import commands

from facevote_device.hardware.readers import osdp_panel, reader
from facevote_device.hardware.readers.condition import Condition
from facevote_device.hardware.readers.osdp import give_key
from facevote_device.settings.schema import Reader
from facevote_models.errors import FacevoteError
from readers import KEY, LOCAL, Peripheral
from support import wait_until


class Door:
    """It notes what a reader offers and reports, in order."""

    def __init__(self):
        self.told, self.is_heard = [], False

    def offer(self, kind, text, bits=None, is_way_out=False):
        self.told.append((kind, text))

    def refuse_pin(self, text, refusal):
        self.report(refusal)

    def report(self, event):
        self.told.append((event.kind, event.code))

    def sign(self):
        self.is_heard = True

    def expect(self, *told):
        wait_until(lambda: len(self.told) >= len(told))
        assert self.told == list(told)
        self.told.clear()


def settings_of(path, key=KEY, **more):
    return Reader("osdp", str(path), key, **more)


@contextmanager
def serving(peripheral, **more):
    door = Door()
    running = reader.RunningReader("outside", settings_of(peripheral.path, **more), door)
    with closing(peripheral), closing(running):
        running.start()
        wait_until(lambda: door.is_heard)
        yield door


def test_a_silent_reader_costs_no_memory(monkeypatch):
    def held_after(tries):
        for _ in range(tries):
            with pytest.raises(osdp_panel.NoAnswer):
                reader.open_device(settings, Condition("outside", print))
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    monkeypatch.setattr(osdp_panel, "CONNECTS_WITHIN", 0)
    monkeypatch.setattr(osdp_panel, "TICK", 0)
    ours, theirs = pty.openpty()
    settings = settings_of(os.ttyname(theirs))
    tracemalloc.start()
    try:
        before = held_after(5)
        assert held_after(300) - before < 50_000  # a new panel each time holds over 1 MB
    finally:
        tracemalloc.stop()
        os.close(ours)
        os.close(theirs)


@pytest.mark.parametrize("key", ["00" * 16, "303132333435363738393A3B3C3D3E3F"])
def test_a_key_that_everyone_knows_is_refused(tmp_path, key):
    with pytest.raises(FacevoteError, match="everyone knows"):
        give_key(settings_of(tmp_path / "bus", key))


def keys_taken(peripheral):
    return {each.data.hex() for each in peripheral.commands(commands.Keyset)}


@pytest.mark.slow
def test_a_key_is_given_at_9600_baud_however_long_the_reader_thinks(tmp_path):
    def give(step):
        with closing(Peripheral(tmp_path / f"bus{step}", key=None, baud=9600)) as new:
            new.wire.delay = step * 0.01
            give_key(settings_of(new.path))
            return keys_taken(new)

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(give, range(12))) == [{KEY}] * 12


@pytest.mark.slow
def test_a_line_that_is_cut_at_any_step_leaves_no_unknown_key(tmp_path, monkeypatch):
    def give(replies):
        with closing(Peripheral(tmp_path / f"bus{replies}", key=None)) as new:
            new.wire.replies_left = replies
            with pytest.raises(FacevoteError, match="Keep the key"):
                give_key(settings_of(new.path))
            assert keys_taken(new) <= {KEY}
            new.wire.is_cut = False
            give_key(settings_of(new.path))
            return keys_taken(new)

    monkeypatch.setattr("facevote_device.hardware.readers.osdp.TRIES", 1)
    with ThreadPoolExecutor(12) as pool:
        assert list(pool.map(give, range(12))) == [{KEY}] * 12


def test_fast_wiegand_keys_keep_their_order_and_a_bad_one_spoils_the_pin(tmp_path):
    with serving(pad := Peripheral(tmp_path / "bus")) as door:
        pad.type_wiegand("7*290#", 4)
        pad.type_wiegand("1", 8)
        pad.send_bits("11110010")
        pad.type_wiegand("3#608#", 8)
        door.expect(("pin", "290"), ("pin", "608"))


def test_an_opened_reader_is_one_alarm_and_its_keys_are_refused(tmp_path):
    with serving(outside := Peripheral(tmp_path / "bus")) as door:
        outside.report(tamper=1)
        outside.report(tamper=1, power=1)
        outside.swipe(4242)
        outside.type("1234#")
        outside.report()
        outside.swipe(4242)
        door.expect(
            ("alarm", "tamper"),
            ("fault", "reader-power"),
            ("denied", "tamper"),
            ("denied", "tamper"),
            ("recovered", "tamper"),
            ("recovered", "reader-power"),
            ("card", "4242"),
        )


def test_a_reader_that_was_opened_before_the_start_may_be_trusted(tmp_path):
    outside = Peripheral(tmp_path / "bus")
    outside.status[LOCAL] = bytes([1, 0])
    with serving(outside, works_when_open=True) as door:
        outside.swipe(4242)
        door.expect(("alarm", "tamper"), ("card", "4242"))


def test_a_converters_alarm_lasts_until_its_opened_reader_is_well(tmp_path):
    converter = Peripheral(tmp_path / "bus", attached=2)
    del converter.status[LOCAL]  # it refuses that question
    with serving(converter) as door:
        converter.report_attached(2, 1)
        converter.report_attached(1, 1)
        converter.report()
        converter.swipe(4242)
        converter.report_attached(0, 1)
        door.expect(("alarm", "tamper"), ("denied", "tamper"), ("recovered", "tamper"))


@pytest.mark.slow
def test_a_cut_line_ends_no_alarm_and_what_was_read_meanwhile_is_dropped(tmp_path):
    with serving(outside := Peripheral(tmp_path / "bus", baud=9600)) as door:
        outside.report(tamper=1)
        door.expect(("alarm", "tamper"))
        outside.wire.is_cut = True
        door.expect(("fault", "reader"))
        outside.wire.is_cut = False
        door.expect(("recovered", "reader"))

        outside.wire.is_cut = True
        outside.report()
        outside.swipe(4242)
        outside.type_wiegand("29471608#", 4)
        door.expect(("fault", "reader"))
        outside.wire.is_cut = False
        door.expect(("recovered", "tamper"), ("recovered", "reader"))
        outside.type_wiegand("61708#", 8)
        door.expect(("pin", "61708"))
