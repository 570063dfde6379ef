"""Codes that each stand in once for an authenticator app. They need no clock."""

import secrets
import textwrap

from facevote_console.auth.hashes import hashed

COUNT, FEW = 10, 3
LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"  # none that look alike
LENGTH = 16  # 79 bits, which nobody can guess, even with the hashes from a backup


def looks_like_one(code: str) -> bool:
    """Say whether this was meant as a recovery code, even if a few letters are missing."""
    return len(code) > LENGTH // 2 and not code.isdigit()


def new_set() -> tuple[list[str], list[str]]:
    """Return new codes as they are shown, and as they are stored."""
    codes = ["".join(secrets.choice(LETTERS) for _ in range(LENGTH)) for _ in range(COUNT)]
    return ["-".join(textwrap.wrap(code, 4)) for code in codes], [*map(hashed, codes)]
