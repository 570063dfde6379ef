"""Cards as they are printed, each with the bits that a reader sends."""

from facevote_access.keys import card_number
from support import wait_until

# What is typed; a card's length and its data bits; whether that card then opens.
CASES = [
    ("042:20871", 26, 2773383, True),
    ("118,40233", 26, 7773481, True),
    ("12:3456", 26, 123456, False),
    ("FC 12 CN 3457", 26, 789889, True),
    ("8A:41:0C:F3", 34, 2319518963, True),
    ("0x7B3CA15D", 34, 2067571037, True),
    ("9100234567", 37, 9100234567, True),
]


def with_parity(data):
    """Return all 37 bits of a card, as a number."""
    bits = f"{data:035b}"
    return int(f"{bits[:18].count('1') % 2}{bits}{1 - bits[17:].count('1') % 2}", 2)


def show(door, data, bits=None):
    """Show a card to a `SteppedDoor`, by its data bits or as typed. Return who got in, or None."""
    text = card_number(str(with_parity(data) if bits == 37 else data))
    count = len(door.events("granted", "denied"))
    door.clock.now += 1
    door.core.gate.offer("card", text, bits)
    (event,) = wait_until(lambda: door.events("granted", "denied")[count:], pause=0.002)
    return event.person if event.kind == "granted" else None
