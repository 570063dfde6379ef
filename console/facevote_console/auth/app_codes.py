"""The six digits that an authenticator app shows (RFC 6238). Each belongs to a step of time."""

import secrets
from collections.abc import Sequence

import pyotp

STEP = 30  # seconds
SLACK = 1  # steps by which the phone's clock may differ from the console's
REMEMBERED = 100  # used steps


def new_secret() -> str:
    return pyotp.random_base32()


def address(secret: str, account: str) -> str:
    """Return what an app reads from a QR code. Apps take a colon for the end of the issuer."""
    label = account.replace(":", " ").replace("/", " ")
    return pyotp.TOTP(secret).provisioning_uri(label, issuer_name="facevote")


def step_of(secret: str, code: str, now: float) -> int | None:
    """Return the step near `now` to which this code belongs, if there is one."""
    present, codes = int(now // STEP), pyotp.HOTP(secret)
    for step in range(max(present - SLACK, 0), present + SLACK + 1):
        if code.isascii() and secrets.compare_digest(codes.at(step), code):
            return step
    return None


def is_spent(step: int, used: Sequence[int]) -> bool:
    """Say whether this step, or one just after it, has been used.

    Steps far ahead do not count, or a clock that once ran ahead would lock the account out.
    """
    return any(step <= each <= step + 2 * SLACK for each in used)


def with_step(used: Sequence[int], step: int) -> list[int]:
    return [*used, step][-REMEMBERED:]
