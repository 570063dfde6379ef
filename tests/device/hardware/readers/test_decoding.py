"""What raw bits and lost keys become, with no thread or port."""

import random
from contextlib import closing

import pytest

from facevote_device.hardware.readers import keyboard
from facevote_device.hardware.readers.readings import LOST, Card, Keys, Typing
from facevote_device.hardware.readers.wiegand import decode
from readers import Keyboard, packed, wiegand


def read(bits):
    return decode(packed(bits), len(bits))


def flipped(bits, at):
    return f"{bits[:at]}{1 - int(bits[at])}{bits[at + 1 :]}"


def test_the_parity_of_a_known_card():
    assert wiegand(1 << 16 | 1, 26) == "1" + "00000001" + "0000000000000001" + "0"


def test_every_card_has_the_text_that_the_first_release_stored():
    chance = random.Random(0)
    for length in list(range(16, 130)) * 20:
        bits = f"{chance.getrandbits(length):0{length}b}"
        assert read(bits).text == str(int(bits[1:-1] if length in (26, 34) else bits, 2))


def test_one_wrong_bit_of_37_never_passes_for_another_number():
    chance = random.Random(0)
    for _ in range(50):
        bits = wiegand(chance.getrandbits(35), 37)
        assert read(bits).bits == 37
        assert all(read(flipped(bits, at)).bits is None for at in range(37))


def test_a_stored_card_with_a_parity_of_its_own_reads_as_it_did():
    assert read(flipped(wiegand(111, 26), 0)) == Card("111", 26)


def test_nothing_short_is_a_card_and_only_true_keys_are_keys():
    keys = {}
    for length in range(1, 11):
        for bits in (f"{value:0{length}b}" for value in range(2**length)):
            reading = read(bits)
            assert isinstance(reading, Keys)
            if reading.pressed != LOST:
                keys[bits] = reading.pressed
    assert "".join(keys.values()) == "0123456789*#" + "#*9876543210"
    assert [keys[x] for x in ("0001", "11100001", "01011010", "01001011")] == list("11*#")


@pytest.mark.parametrize(
    ("typed", "pins"),
    [
        ([(0, f"12{LOST}34#56#")], ["56"]),
        ([(0, f"{LOST}34#56#")], ["56"]),
        ([(0, f"12{LOST}\b\b34#")], []),
        ([(0, f"12{LOST}*34#")], ["34"]),
        ([(0, "12"), (4, LOST), (8, "34#")], []),
        ([(0, f"12{LOST}"), (6, "34#")], ["34"]),
    ],
)
def test_a_lost_key_spoils_the_pin_until_it_is_begun_again(typed, pins):
    typing = Typing()
    assert [pin for now, keys in typed for pin in typing.press(keys, now)] == pins


@pytest.mark.parametrize("before", ["", "123", "1" * 70])
@pytest.mark.parametrize("end", ["#", ""])
def test_lost_events_spoil_a_card_up_to_enter_or_a_pause(tmp_path, before, end):
    with (
        closing(Keyboard(tmp_path / "cards", "cards")) as cards,
        closing(keyboard.Keyboard(str(cards.path), is_keypad=False)) as device,
    ):
        cards.type(before)
        cards.lose_events()
        given = device.read()
        cards.type(f"789{end}")
        given += device.read() + device.read()
        cards.type("4242#")
        assert given + device.read() == [Card("4242")]


def test_a_shift_whose_release_was_lost_is_let_go(tmp_path):
    with (
        closing(Keyboard(tmp_path / "pad", "keypad")) as pad,
        closing(keyboard.Keyboard(str(pad.path), is_keypad=True)) as device,
    ):
        pad.send((1, 42, 1))
        pad.lose_events()
        pad.type("#38#")
        assert device.read() == [Keys(f"{LOST}#38#")]
