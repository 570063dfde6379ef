"""The raw bits that an OSDP reader or a converter sends: a card, or a key of a Wiegand keypad."""

from facevote_device.hardware.readers.readings import LOST, Card, Keys, Reading

KEYS = dict(enumerate("0123456789*#"))
SHORTEST_CARD = 16  # bits; anything shorter is a key, or a key that gained or lost a pulse


def decode(data: bytes, bits: int) -> Reading:
    value = int.from_bytes(data) >> (-bits % 8)
    if bits < SHORTEST_CARD:
        return Keys(_key(value, bits))
    if bits in (26, 34):
        # Some makers have a parity of their own, and their cards are in use, so it is not checked.
        return Card(str((value >> 1) % 2 ** (bits - 2)), bits)
    if bits == 37 and not _has_parity(value, bits):
        return Card(str(value))  # it is misread or of another format, so only its exact bits count
    return Card(str(value), bits)


def _key(value: int, bits: int) -> str:
    complement, key = divmod(value, 16)
    if bits == 4 or (bits == 8 and complement == 15 - key):
        return KEYS.get(key, LOST)
    return LOST


def _has_parity(value: int, bits: int) -> bool:
    """Say whether the first half is even and the last is odd. They share a middle bit, if any."""
    half = (bits + 1) // 2
    first, last = value >> (bits - half), value % 2**half
    return first.bit_count() % 2 == 0 and last.bit_count() % 2 == 1
