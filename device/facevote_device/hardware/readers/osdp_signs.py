"""The door's signs, as commands for an OSDP reader. Its counts are in tenths of a second."""

import math
from collections.abc import Iterator

import osdp
from osdp import commands

from facevote_access.signs import PULSES, TURN_BLINK, WITHIN, Shown, Sign

TURN_TEXT, KEY_TEXT = "TURN YOUR HEAD", "USE PIN / CARD"  # of one length, within 16 columns
TEXTS: dict[Sign, str] = {"turn": TURN_TEXT, "key": KEY_TEXT, "rang": "THE BELL RANG "}
TONES: dict[Sign, int] = {"refused": 6, "turn": 3, "rang": 4}  # every other beep lasts a tenth
COLOURS: dict[Sign, osdp.LEDColor] = {"granted": osdp.LEDColor.Green, "refused": osdp.LEDColor.Red}


class ReaderSigns:
    """Each sign is on the reader's own timer, so a door that dies leaves none standing."""

    def __init__(self, has_display: bool) -> None:
        self._has_display = has_display
        self._is_asking_for_turn = self._has_text = False
        self._last_answer: Shown | None = None

    def change_to(self, shown: Shown | None) -> Iterator[commands.Command]:
        was_asking = self._is_asking_for_turn
        self._is_asking_for_turn = shown is not None and shown.sign == "turn"
        if shown:
            yield _light(shown)
            if shown != self._last_answer:  # one that comes back after a turn or a ring is silent
                yield _beep(shown.sign)
            if shown.sign not in ("turn", "rang"):
                self._last_answer = shown
        elif was_asking:
            cancel = osdp.TemporaryLEDControlCode.Cancel
            yield commands.LED(temporary=commands.TemporaryLEDParams(control_code=cancel))
        if self._has_display:
            yield from self._change_text(shown)

    def _change_text(self, shown: Shown | None) -> Iterator[commands.Command]:
        had_text, self._has_text = self._has_text, shown is not None and shown.sign in TEXTS
        if shown and self._has_text:
            seconds = WITHIN if shown.sign == "turn" else math.ceil(shown.seconds_left)
            yield _text(TEXTS[shown.sign], seconds)
        elif had_text:
            yield _text(" " * len(TURN_TEXT), 1)


def _light(shown: Shown) -> commands.LED:
    if shown.sign == "turn":
        on, off, seconds = round(10 * TURN_BLINK), round(10 * TURN_BLINK), WITHIN
    else:
        on, off, seconds = 3, 3 if shown.sign in PULSES else 0, shown.seconds_left
    # Many readers have only red, green and amber.
    colour = COLOURS.get(shown.sign, osdp.LEDColor.Amber)
    light = commands.TemporaryLEDParams(
        on_count=on, off_count=off, on_color=colour, timer_count=math.ceil(10 * seconds)
    )
    return commands.LED(temporary=light)


def _beep(sign: Sign) -> commands.Buzzer:
    return commands.Buzzer(on_count=TONES.get(sign, 1), off_count=1, rep_count=PULSES.get(sign, 1))


def _text(words: str, seconds: float) -> commands.Text:
    temporary = osdp.TextControlCode.TemporaryNoWrap
    return commands.Text(control_code=temporary, temp_time=round(seconds), data=words)
