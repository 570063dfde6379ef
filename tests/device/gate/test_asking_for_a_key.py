"""The sign that asks someone who is nearly recognised for their PIN or their card."""

from osdp import commands

from doors import HandClock
from facevote_access.signs import KEY_INSTRUCTION, ROUND, Shown, is_lit
from facevote_device.gate.signboard import Signboard
from facevote_device.hardware.readers.osdp_signs import ReaderSigns
from facevote_device.integrations.listeners import Listeners
from facevote_device.integrations.printer import Printer


def test_the_indicator_blinks_five_times_and_rests():
    lit = [is_lit(Shown("key", 0, step / 100), False) for step in range(round(100 * ROUND))]
    assert "".join("#" if x else " " for x in lit).split() == ["#" * 12] * 5


def test_an_osdp_reader_beeps_five_times_and_names_both_keys():
    signs = ReaderSigns(has_display=True)
    light, beep, text = signs.change_to(Shown("key", 0))
    assert (light.temporary.on_color.name, light.temporary.off_count) == ("Amber", 3)
    assert (beep.rep_count, text.data, text.temp_time) == (5, "USE PIN / CARD", 15)
    after = signs.change_to(Shown("granted", 4))
    assert [x.data for x in after if isinstance(x, commands.Text)] == [" " * 14]


def test_it_is_printed_unless_the_door_is_discreet(capsys):
    for is_discreet, printed in ((False, f"{KEY_INSTRUCTION}\n"), (True, "")):
        listeners = Listeners(print)
        with listeners.delivering_to(Printer(is_discreet=is_discreet), None):
            Signboard(HandClock(), listeners.prompt, listeners.ask_for_key).show("key")
        assert capsys.readouterr() == ("", printed)


def test_the_next_visitor_is_asked_for_their_turn_at_once():
    clock, listeners = HandClock(), Listeners(print)
    board = Signboard(clock, listeners.prompt, listeners.ask_for_key)
    board.ask_for_turn(True)
    clock.now += 1
    board.show("key")
    assert board.current().sign == "key"
    board.ask_for_turn(False)
    clock.now += 1
    board.ask_for_turn(True)
    assert board.current().sign == "turn"
