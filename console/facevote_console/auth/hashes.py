"""How a random secret is stored."""

import hashlib


def hashed(secret: str) -> str:
    """Return the secret's hash. A quick one is enough for a secret that is long and random."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
