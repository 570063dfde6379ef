"""Who may use the console: accounts, their sessions, and tokens for programs."""

import secrets
import threading
from contextlib import suppress
from functools import cache
from typing import get_args

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from facevote_console.auth.links import count_guess, hashed, make_link, spend_link, take_back_guess
from facevote_console.db.database import Row
from facevote_console.errors import Conflict, DiskFailure, Forbidden, Refused
from facevote_console.site.checks import clean_name, free_name
from facevote_console.site.core import Actor, Role, Site, new_id
from facevote_models.errors import FacevoteError
from facevote_models.names import name_key, suggestion

ROLES: tuple[Role, ...] = get_args(Role)
SHORTEST, LONGEST = 10, 1000  # letters of a password
IDLE, LIFETIME = 7 * 86400, 30 * 86400  # seconds of a session
# In a quarter of an hour. One address cannot use up an account's share, and lock its owner out.
GUESSES_AT_ONE, GUESSES_FROM_ADDRESS, GUESSES_AT_ACCOUNT = 5, 20, 30

_hasher, _hashing = PasswordHasher(), threading.Lock()  # each hash takes 64 MB


def has_owner(site: Site) -> bool:
    return bool(site.db.one("SELECT 1 FROM accounts WHERE role = 'owner' AND password NOT NULL"))


def checked_role(text: str) -> Role:
    if text not in ROLES:
        raise Refused("Choose a role: owner, manager or viewer.", "role")
    return text


def add_account(site: Site, by: Actor, name: str, role: str) -> str:
    """The secret of the link with which they set their password."""
    with site.db.write():
        named = free_name(site, "accounts", name)
        site.db.insert("accounts", id=(id := new_id()), role=checked_role(role), **named)
        site.record_sentence(by, f"added an account, as {role}", detail=named["name"])
        return make_link(site, "password", id)


def change_role(site: Site, by: Actor, id: str, role: str) -> None:
    with site.db.write():
        name = site.row("accounts", id)["name"]
        site.db.update("accounts", id, role=checked_role(role))
        _check_an_owner_remains(site)
        site.record_sentence(by, f"changed an account to {role}", detail=name)


def remove_account(site: Site, by: Actor, id: str) -> None:
    with site.db.write():
        name = site.row("accounts", id)["name"]
        site.db.run("DELETE FROM accounts WHERE id = ?", id)
        _check_an_owner_remains(site)
        site.record_sentence(by, "removed an account", detail=name)


def _check_an_owner_remains(site: Site) -> None:
    if not has_owner(site):
        raise Conflict("A site needs an owner. Make someone else one first.")


def reset_password(site: Site, by: Actor, id: str) -> str:
    """The secret of a link. The old password works until that is used."""
    with site.db.write():
        site.record_sentence(
            by, "made a link for a new password", detail=site.row("accounts", id)["name"]
        )
        return make_link(site, "password", id)


def recover(site: Site, by: Actor, name: str | None) -> str:
    """For an account, or else the only owner's, or else the first owner's."""
    if name is None and not has_owner(site):
        return make_link(site, "password")
    rows = site.db.all("SELECT * FROM accounts")
    found = [x for x in rows if (x["key"] == name_key(name) if name else x["role"] == "owner")]
    if len(found) != 1:
        names = [row["name"] for row in found or rows]
        hint = suggestion(name or "", names) or f": {', '.join(names)}"
        raise FacevoteError(f"name one of the site's accounts{hint}")
    return reset_password(site, by, found[0]["id"])


def set_password(site: Site, secret: str, name: str, password: str, browser: str) -> str:
    """Spends a link, and returns the secret of a session."""
    stored = _hash(password)
    with site.db.write():
        if not (id := spend_link(site, "password", secret)["account"]):
            named = free_name(site, "accounts", name)
            site.db.insert("accounts", id=(id := new_id()), role="owner", **named)
        site.db.run("DELETE FROM guesses")
        return _replace_password(site, id, stored, browser)


def change_password(site: Site, by: Actor, old: str, new: str, address: str, browser: str) -> str:
    stored, id = _hash(new), _verify(site, by.name, old, address)
    with site.db.write():
        return _replace_password(site, id, stored, browser)


def _replace_password(site: Site, id: str, stored: str, browser: str) -> str:
    site.db.update("accounts", id, password=stored)
    for table in ("sessions", "links"):
        site.db.run(f"DELETE FROM {table} WHERE account = ?", id)
    site.record_sentence(Actor(site.row("accounts", id)["name"]), "set their password")
    return begin_session(site, id, browser)


def _hash(password: str) -> str:
    if not SHORTEST <= len(password) <= LONGEST:
        raise Refused(f"A password needs at least {SHORTEST} characters.", "password")
    if len(set(password)) < 4:
        raise Refused("That password is too easy to guess. Try a few words.", "password")
    with _hashing:
        return _hasher.hash(password)


def sign_in(site: Site, name: str, password: str, address: str, browser: str) -> str:
    """The secret of a session."""
    id = _verify(site, name, password, address)
    with site.db.write():
        return begin_session(site, id, browser)


def _verify(site: Site, name: str, password: str, address: str) -> str:
    key = name_key(name)
    limits = {
        f"{address} at {key}": GUESSES_AT_ONE,
        f"from {address}": GUESSES_FROM_ADDRESS,
        f"at {key}": GUESSES_AT_ACCOUNT,
    }
    count_guess(site, limits)
    account = site.db.one("SELECT * FROM accounts WHERE key = ? AND password NOT NULL", key)
    with _hashing, suppress(VerificationError):
        _hasher.verify(account["password"] if account else _decoy(), password)
        if account:
            with site.db.write():
                take_back_guess(site, limits)
            return account["id"]
    raise Forbidden("That name and password do not match.", "password")


@cache
def _decoy() -> str:
    """So that a name which nobody has takes as long to refuse."""
    return _hasher.hash(secrets.token_hex())


def begin_session(site: Site, account: str, browser: str) -> str:
    secret, now = secrets.token_urlsafe(32), site.clock.stamp()
    site.db.run("DELETE FROM sessions WHERE used < ? OR created < ?", now - IDLE, now - LIFETIME)
    times = {"created": now, "used": now}
    site.db.insert(
        "sessions", id=new_id(), hash=hashed(secret), account=account, browser=browser, **times
    )
    return secret


def session_actor(site: Site, secret: str, is_activity: bool) -> Actor | None:
    """A page that refreshes itself is no activity."""
    now = site.clock.stamp()
    row = site.db.one(
        "SELECT name, role, account, sessions.id, used FROM sessions "
        "JOIN accounts ON accounts.id = account WHERE hash = ? AND used > ? AND created > ?",
        *(hashed(secret), now - IDLE, now - LIFETIME),
    )
    if row and is_activity and now - row["used"] > 60:
        with suppress(DiskFailure), site.db.write():  # a full disk signs nobody out
            site.db.update("sessions", row["id"], used=now)
    return Actor(row["name"], row["role"], row["account"], row["id"]) if row else None


def sessions(site: Site, by: Actor) -> list[Row]:
    """An owner sees everyone's."""
    return site.db.all(
        "SELECT sessions.id, name, browser, used FROM sessions JOIN accounts ON accounts.id = "
        "account WHERE (? OR account = ?) AND used > ? AND created > ? ORDER BY used DESC",
        *(by.role == "owner", by.account, site.clock.stamp() - IDLE, site.clock.stamp() - LIFETIME),
    )


def end_session(site: Site, by: Actor, id: str) -> None:
    with site.db.write():
        if by.role != "owner" and site.row("sessions", id)["account"] != by.account:
            raise Forbidden("Only an owner can sign someone else out.")
        site.db.run("DELETE FROM sessions WHERE id = ?", id)


def add_token(site: Site, by: Actor, name: str, role: str) -> str:
    secret, name = "fv_" + secrets.token_hex(24), clean_name(name)
    with site.db.write():
        columns = {"name": name, "role": checked_role(role), "created": site.clock.stamp()}
        site.db.insert("tokens", id=new_id(), hash=hashed(secret), **columns)
        site.record_sentence(by, f"made a token with the rights of {role}s", detail=name)
    return secret


def remove_token(site: Site, by: Actor, id: str) -> None:
    with site.db.write():
        site.record_sentence(by, "withdrew a token", detail=site.row("tokens", id)["name"])
        site.db.run("DELETE FROM tokens WHERE id = ?", id)


def token_actor(site: Site, secret: str) -> Actor | None:
    row = site.db.one("SELECT name, role FROM tokens WHERE hash = ?", hashed(secret))
    return Actor(f"the token “{row['name']}”", row["role"]) if row else None
