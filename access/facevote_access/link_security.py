"""How a door and its console each know that the other is who it claims to be."""

import base64
import hashlib
import hmac
import ipaddress
from contextlib import suppress

DOOR_NAME = "door.facevote.invalid"  # asked for by TLS, so the console shows its own certificate
SIGNATURE = "facevote-signature"
SECRET_LETTERS, PIN_LETTERS = 16, 20  # of a pairing code: 80 and 100 bits


def bearer(secret: bytes) -> str:
    return hmac.new(secret, b"bearer", "sha256").hexdigest()


def signature(secret: bytes, nonce: bytes, reply: bytes) -> str:
    """On loopback there is no TLS, and another program could take a stopped console's port."""
    return hmac.new(secret, b"reply" + nonce + hashlib.sha256(reply).digest(), "sha256").hexdigest()


def pin(certificate: bytes) -> str:
    """The end of a pairing code, from the console's certificate as DER."""
    return base64.b32encode(hashlib.sha256(certificate).digest()).decode()[:PIN_LETTERS]


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host.lower() == "localhost"
