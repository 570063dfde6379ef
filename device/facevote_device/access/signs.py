"""What a door shows its visitor."""

from typing import Literal

Sign = Literal["granted", "refused", "pin", "card", "face"]  # the last three: wanted next

PULSES: dict[Sign, int] = {"pin": 2, "card": 3, "face": 4}  # blinks, and beeps
PULSE, ROUND = 0.12, 1.8  # seconds
WITHIN = 15.0  # seconds between two factors; time to type ten digits


def is_lit(wanted: Sign, seconds: float) -> bool:
    """So many blinks, a rest, and again."""
    step = int(seconds % ROUND / PULSE)
    return seconds < WITHIN and step % 2 == 0 and step < 2 * PULSES.get(wanted, 0)
