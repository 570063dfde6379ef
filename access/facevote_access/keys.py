"""PINs, cards and guest passes. Only their digests are ever stored or sent."""

import base64
import hashlib
import re
import secrets
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import count, pairwise
from string import ascii_uppercase
from typing import Literal

from facevote_access.guessing import GUESSES_A_DAY
from facevote_models.errors import FacevoteError
from facevote_models.names import tidy

KeyKind = Literal["pin", "card", "pass"]

DAILY_RISK = 0.001  # that a day of guessing at one door finds any PIN
LONGEST, LONGEST_LABEL = 64, 40  # characters
# 100 bits. They fit the smallest QR code, whose squares are the largest for a camera.
PASS_CODE = re.compile("[A-Z2-7]{20}")


def key_digest(kind: KeyKind, text: str, salt: bytes) -> str:
    """One salt for all, so that a door finds one key among thousands with one hash."""
    secret = f"{kind}:{text}".encode()
    return hashlib.scrypt(secret, salt=salt, n=2048, r=8, p=1, dklen=12).hex()


def new_salt() -> bytes:
    return secrets.token_bytes(16)


def pin_length(people: int) -> int:
    """Each of them may have a PIN and a duress PIN."""
    return len(str(int(GUESSES_A_DAY * 2 * max(1, people) / DAILY_RISK)))


def chance_in_a_day(lengths: Iterable[int]) -> float:
    """For someone who guesses at the most crowded length, day and night."""
    shares = (pins / 10**length for length, pins in Counter(lengths).items())
    return min(1.0, GUESSES_A_DAY * max(shares, default=0))


def free_pin(
    typed: str | None, people: int, salt: bytes, is_taken: Callable[[str], object]
) -> tuple[str, str]:
    """The PIN that was typed or else a new one, and its digest."""
    while True:
        pin = _new_pin(people) if typed is None else _chosen_pin(typed, people)
        if not is_taken(digest := key_digest("pin", pin, salt)):
            return pin, digest
        if typed is not None:
            raise FacevoteError("that PIN cannot be used: choose another")


def _new_pin(people: int) -> str:
    while _is_plain(
        pin := "".join(secrets.choice("0123456789") for _ in range(pin_length(people)))
    ):
        pass
    return pin


def _chosen_pin(text: str, people: int) -> str:
    pin, least = re.sub(r"[\s-]", "", text), pin_length(people)
    if not re.fullmatch(f"[0-9]{{{least},20}}", pin):
        raise FacevoteError(f"with this many people, a PIN needs {least} to 20 digits")
    if _is_plain(pin):
        raise FacevoteError("that PIN is among the first that anyone would try")
    return pin


def _is_plain(pin: str) -> bool:
    """A run, a repeat, or a date."""
    steps = Counter((int(b) - int(a)) % 10 for a, b in pairwise(pin))
    is_date = re.fullmatch(r"[0-3]\d[0-3]\d(19|20)\d\d|(19|20)\d\d[01]\d[0-3]\d", pin)
    return len(set(pin)) < 4 or len(steps) < 3 or pin in (pin * 2)[1:-1] or bool(is_date)


def card_number(text: str) -> str:
    """Return what a reader gave, without leading zeros or separators. Its digest is stored."""
    number = re.sub(r"[\s:-]", "", text).upper().lstrip("0")
    if not re.fullmatch(f"[0-9A-Z]{{3,{LONGEST}}}", number):
        raise FacevoteError(f"a card's number has 3 to {LONGEST} digits or letters")
    return number


def card_label(text: str) -> str:
    """Return the words that tell a card from its holder's others. They are stored in the clear."""
    label = tidy(text)
    if len(label) > LONGEST_LABEL:
        raise FacevoteError(f"a card's label has at most {LONGEST_LABEL} letters")
    if sum(map(str.isdigit, label)) > 2:
        raise FacevoteError("a label has at most two digits, so that it gives no number away")
    return label


def free_label(taken: Iterable[str | None]) -> str:
    """Return the first of A, B, C and so on that none of someone's cards has."""
    used = {label.upper() for label in taken if label}
    labels = (letter * size for size in count(1) for letter in ascii_uppercase)
    return next(label for label in labels if label not in used)


def new_pass_code() -> str:
    return base64.b32encode(secrets.token_bytes(15)).decode()[:20]
