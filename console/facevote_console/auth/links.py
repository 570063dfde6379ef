"""One-time links, and limits on guessing."""

import hashlib
import math
import secrets
from typing import Literal

from facevote.summary import plural
from facevote_console.db.database import Row
from facevote_console.errors import NotFound, TooMany
from facevote_console.site.core import Site

Purpose = Literal[
    "password", "enrol", "demo"
]  # a password link with no account is the first owner's
LASTS: dict[Purpose, float] = {"password": 86400, "enrol": 7 * 86400, "demo": 86400}
WINDOW = 15 * 60  # seconds for which a wrong guess counts


def hashed(secret: str) -> str:
    """Enough for a secret that is long and random."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def make_link(
    site: Site, purpose: Purpose, account: str | None = None, person: str | None = None
) -> str:
    """Its secret. It takes the place of any earlier one for the same thing."""
    secret, whose = secrets.token_urlsafe(24), {"account": account, "person": person}
    with site.db.write():
        same = "purpose = ? AND account IS ? AND person IS ?"
        site.db.run(f"DELETE FROM links WHERE {same}", purpose, account, person)
        expires = site.clock.stamp() + LASTS[purpose]
        site.db.insert("links", hash=hashed(secret), purpose=purpose, expires=expires, **whose)
    return secret


def find_link(site: Site, purpose: Purpose, secret: str) -> Row:
    query = "SELECT * FROM links WHERE hash = ? AND purpose = ? AND expires > ?"
    if not (link := site.db.one(query, hashed(secret), purpose, site.clock.stamp())):
        raise NotFound("This link has been used, or has expired. Ask for a new one.")
    return link


def spend_link(site: Site, purpose: Purpose, secret: str) -> Row:
    """Part of the transaction that it pays for."""
    link = find_link(site, purpose, secret)
    site.db.run("DELETE FROM links WHERE hash = ?", link["hash"])
    return link


def count_guess(site: Site, limits: dict[str, int]) -> None:
    """Counted before it is judged, so that guesses made at once gain nothing."""
    now = site.clock.stamp()
    with site.db.write():
        site.db.run("DELETE FROM guesses WHERE stamp NOT BETWEEN ? AND ?", now - WINDOW, now + 60)
        for key, most in limits.items():
            query = "SELECT count(*), min(stamp) FROM guesses WHERE key = ?"
            count, first = site.db.all(query, hashed(key))[0]
            if count >= most:
                wait = plural(math.ceil((first + WINDOW - now) / 60), "minute")
                raise TooMany(f"There have been too many tries. Wait {wait}.")
        for key in limits:
            site.db.insert("guesses", key=hashed(key), stamp=now)


def take_back_guess(site: Site, limits: dict[str, int]) -> None:
    """It was right. Earlier wrong ones still count."""
    newest = "SELECT max(rowid) FROM guesses WHERE key = ?"
    for key in limits:
        site.db.run(f"DELETE FROM guesses WHERE rowid = ({newest})", hashed(key))
