"""Posting JSON to an owner's address, signed as Standard Webhooks says."""

import base64
import hmac
import ipaddress
import secrets
import socket
from typing import Any
from urllib.parse import urlsplit

import msgspec
import urllib3

from facevote_console.errors import Refused

PATIENCE = 5.0  # seconds for an answer
PREFIX = "whsec_"
LONGEST_URL = 2000


def new_secret() -> str:
    return PREFIX + base64.b64encode(secrets.token_bytes(24)).decode()


def host_of(url: str) -> str:
    """Return the part of an address that may be shown. The rest is often a secret."""
    return urlsplit(url).hostname or ""


def check_url(url: str) -> None:
    try:
        parts = urllib3.util.parse_url(url)
        is_good = parts.scheme in ("http", "https") and host_of(url) and not parts.auth
    except ValueError:
        is_good = False
    if not is_good or len(url) > LONGEST_URL or not url.isprintable() or " " in url:
        raise Refused("Give an address like https://example.org/hook, with no login in it.", "url")
    if is_forbidden(host_of(url)):
        raise Refused("That is no address of a server.", "url")


def post(url: str, secret: str, id: str, body: dict[str, Any], now: float) -> str | None:
    """Post a message, and return what went wrong. It follows no redirect, and reads no answer."""
    data, timestamp = msgspec.json.encode(body), str(int(now))
    key = base64.b64decode(secret.removeprefix(PREFIX))
    signature = hmac.digest(key, f"{id}.{timestamp}.".encode() + data, "sha256")
    headers = {
        "content-type": "application/json",
        "webhook-id": id,
        "webhook-timestamp": timestamp,
        "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
    }
    try:
        addresses = [str(address[0]) for *_, address in socket.getaddrinfo(host_of(url), None)]
        if any(map(is_forbidden, addresses)):
            return "its name stands for no server's address"
        with urllib3.PoolManager(retries=False, timeout=PATIENCE) as pool:
            answer = pool.request(
                "POST", url, body=data, headers=headers, redirect=False, preload_content=False
            )
            answer.close()
    except (socket.gaierror, UnicodeError):
        return "its name is not known"
    except urllib3.exceptions.SSLError:
        return "its certificate is not trusted"
    except (urllib3.exceptions.HTTPError, OSError):
        return "it does not answer"
    return None if 200 <= answer.status < 300 else f"it answered with status {answer.status}"


def is_forbidden(host: str) -> bool:
    """Say whether this is no server's address. A link-local one is a cloud's own service."""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return False
    address = getattr(address, "ipv4_mapped", None) or address
    return (
        (address.is_link_local and address.version == 4)
        or address.is_multicast
        or address.is_unspecified
    )
