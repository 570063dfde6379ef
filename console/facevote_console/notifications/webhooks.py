"""Telling an owner's own addresses of events, in order, and signed as Standard Webhooks are."""

import base64
import hmac
import ipaddress
import json
import secrets
import socket
import time
from collections.abc import Collection
from typing import Any, get_args
from urllib.parse import urlsplit

import msgspec
import urllib3
from sqlalchemy import select

from facevote_console.db.database import Row
from facevote_console.db.tables.history import WEBHOOKS
from facevote_console.errors import Refused, Unavailable
from facevote_console.history import history
from facevote_console.history.history import Topic
from facevote_console.limits import MAX_WEBHOOKS
from facevote_console.site.checks import check_count
from facevote_console.site.core import Actor, Site, new_id

PATIENCE = 5.0  # seconds for an answer
TRIED_FOR = 3600  # seconds from an event's arrival
PREFIX = "whsec_"
IDS = select(WEBHOOKS.c.id)


def every(site: Site) -> list[Row]:
    return site.db.all("SELECT * FROM webhooks ORDER BY rowid")


def ids(site: Site) -> list[str]:
    return site.db.scalars(IDS)


def host_of(url: str) -> str:
    """The rest of an address is often a secret."""
    return urlsplit(url).hostname or ""


def add(site: Site, by: Actor, url: str, topics: Collection[str]) -> str:
    """Its secret. It hears of what happens from now on."""
    url, secret = url.strip(), PREFIX + base64.b64encode(secrets.token_bytes(24)).decode()
    try:
        parts = urllib3.util.parse_url(url)
        is_good = parts.scheme in ("http", "https") and host_of(url) and not parts.auth
    except ValueError:
        is_good = False
    if not is_good or len(url) > 2000 or not url.isprintable() or " " in url:
        raise Refused("Give an address like https://example.org/hook, with no login in it.", "url")
    if _is_forbidden(host_of(url)):
        raise Refused("That is no address of a server.", "url")
    if not topics or not set(topics) <= set(get_args(Topic)):
        raise Refused("Choose what it is to hear of.", "topics")
    with site.db.write():
        check_count(site, "webhooks", MAX_WEBHOOKS, "webhooks")
        sent = site.db.value("SELECT max(id) FROM events") or 0
        site.db.insert(
            "webhooks", id=new_id(), url=url, secret=secret, topics=json.dumps([*topics]), sent=sent
        )
        site.record_sentence(by, "added a webhook", detail=host_of(url))
    return secret


def remove(site: Site, by: Actor, id: str) -> None:
    with site.db.write():
        site.record_sentence(
            by, "removed a webhook", detail=host_of(site.row("webhooks", id)["url"])
        )
        site.db.run("DELETE FROM webhooks WHERE id = ?", id)


def test(site: Site, id: str) -> None:
    if failure := _post(site.row("webhooks", id), f"test-{new_id()}", {"event": "test"}):
        raise Unavailable(f"It did not work: {failure}.")


def deliver_next(site: Site, id: str) -> bool | None:
    """Whether it arrived; None if nothing waits."""
    db = site.db
    if not (hook := db.one("SELECT * FROM webhooks WHERE id = ?", id)):
        return None
    newest = db.value("SELECT max(id) FROM events") or 0
    event = db.value(
        "SELECT id FROM events NOT INDEXED WHERE id > ? AND id <= ? AND received > ? "
        "AND NOT replay AND topic IN (SELECT value FROM json_each(?)) ORDER BY id LIMIT 1",
        *(hook["sent"], newest, time.time() - TRIED_FOR, hook["topics"]),
    )
    if event is None:
        if newest - hook["sent"] > history.AT_ONCE:  # so that they are not read again and again
            with db.write():
                db.update("webhooks", id, sent=newest)
        return None
    failure = None
    for found in history.by_id(site, event):
        body = msgspec.to_builtins(found)
        if found.event == "denied":  # as a door's own listeners hear of it
            body |= {"score": None, "nearest": None}
        failure = _post(hook, f"{found.door_id}-{event}-{found.at.timestamp():.0f}", body)
    with db.write():
        db.update("webhooks", id, failure=failure, sent=hook["sent"] if failure else event)
    return not failure


def _post(hook: Row, id: str, body: dict[str, Any]) -> str | None:
    """What went wrong. It follows no redirect, and reads no answer."""
    data, now = msgspec.json.encode(body), str(int(time.time()))
    key = base64.b64decode(hook["secret"].removeprefix(PREFIX))
    signature = base64.b64encode(hmac.digest(key, f"{id}.{now}.".encode() + data, "sha256"))
    headers = {
        "content-type": "application/json",
        "webhook-id": id,
        "webhook-timestamp": now,
        "webhook-signature": f"v1,{signature.decode()}",
    }
    try:
        if any(_is_forbidden(str(x[4][0])) for x in socket.getaddrinfo(host_of(hook["url"]), None)):
            return "its name stands for no server's address"
        with urllib3.PoolManager(retries=False, timeout=PATIENCE) as pool:
            answer = pool.request(
                "POST",
                hook["url"],
                body=data,
                headers=headers,
                redirect=False,
                preload_content=False,
            )
            answer.close()
    except (socket.gaierror, UnicodeError):
        return "its name is not known"
    except urllib3.exceptions.SSLError:
        return "its certificate is not trusted"
    except (urllib3.exceptions.HTTPError, OSError):
        return "it does not answer"
    return None if 200 <= answer.status < 300 else f"it answered with status {answer.status}"


def _is_forbidden(host: str) -> bool:
    """A home's own addresses are the usual ones here. Link-local ones are a cloud's services."""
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
