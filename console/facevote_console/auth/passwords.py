"""Setting a password, and signing in with it."""

import secrets
import threading
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from sqlalchemy import delete, select

from facevote_console.auth.guesses import count_guess, forget_guesses, take_back_guess
from facevote_console.auth.links import find_link, spend_link
from facevote_console.auth.sessions import begin_session, own_session
from facevote_console.auth.signing_in import Admission, admit
from facevote_console.changes.settings import PASSWORD_SET
from facevote_console.db.tables.auth import ACCOUNTS, LINKS, SESSIONS
from facevote_console.errors import Forbidden, Refused
from facevote_console.site.checks import free_name
from facevote_console.site.core import Actor, Site, new_id
from facevote_models.names import name_key

SHORTEST, LONGEST = 10, 1000  # letters
# In a quarter of an hour. One address cannot use up an account's share, and lock its owner out.
GUESSES_AT_ONE, GUESSES_FROM_ADDRESS, GUESSES_AT_ACCOUNT = 5, 20, 30

_hasher, _hashing = PasswordHasher(), threading.Lock()  # each hash takes 64 MB


def name_for_link(site: Site, secret: str) -> str | None:
    """Return the name of the account that a password link is for, or None for the first owner."""
    id = find_link(site, "password", secret)["account"]
    return site.row(ACCOUNTS, id)["name"] if id else None


def set_password(site: Site, secret: str, name: str, password: str, browser: str) -> Admission:
    """Use a link up, which counts as giving the password. Only the first owner gives a `name`."""
    stored = _hash(password)
    with site.db.write():
        id = spend_link(site, "password", secret)["account"]
        if id is None:
            id = new_id()
            site.db.insert(ACCOUNTS, id=id, role="owner", **free_name(site, ACCOUNTS, name))
        forget_guesses(site)
        _replace_password(site, id, stored)
        return admit(site, id, browser)


def change_password(site: Site, by: Actor, old: str, new: str, address: str, browser: str) -> str:
    """End all the account's sessions, and return the secret of a new one."""
    stored = _hash(new)
    id = verify(site, by.name, old, address)
    with site.db.write():
        own_session(site, by)  # setting up codes elsewhere may have just ended it
        _replace_password(site, id, stored)
        return begin_session(site, id, browser)


def sign_in(site: Site, name: str, password: str, address: str, browser: str) -> Admission:
    return admit(site, verify(site, name, password, address), browser)


def _replace_password(site: Site, id: str, stored: str) -> None:
    account = site.row(ACCOUNTS, id)
    site.db.update(ACCOUNTS, id, password=stored)
    for table in (SESSIONS, LINKS):
        site.db.execute(delete(table).where(table.c.account == id))
    site.record(Actor(account["name"], account["role"], id), PASSWORD_SET, subject=id)


def _hash(password: str) -> str:
    if len(password) < SHORTEST:
        raise Refused(f"A password needs at least {SHORTEST} characters.", "password")
    if len(password) > LONGEST:
        raise Refused(f"A password can have at most {LONGEST:,} characters.", "password")
    if len(set(password)) < 4:
        raise Refused("That password is too easy to guess. Try a few words.", "password")
    with _hashing:
        return _hasher.hash(password)


def verify(site: Site, name: str, password: str, address: str) -> str:
    """Return the id of the account with this name and password, or refuse."""
    key = name_key(name)
    limits = {
        f"{address} at {key}": GUESSES_AT_ONE,
        f"from {address}": GUESSES_FROM_ADDRESS,
        f"at {key}": GUESSES_AT_ACCOUNT,
    }
    count_guess(site, limits)
    query = select(ACCOUNTS).where(ACCOUNTS.c.key == key, ACCOUNTS.c.password.is_not(None))
    account = site.db.first(query)
    is_right = _matches(account["password"] if account else None, password)
    if account is None or not is_right:
        raise Forbidden("That name and password do not match.", "password")
    with site.db.write():
        take_back_guess(site, limits)
    return account["id"]


def _matches(stored: str | None, password: str) -> bool:
    with _hashing:
        try:
            return _hasher.verify(stored or _decoy(), password)
        except VerificationError:
            return False


@cache
def _decoy() -> str:
    """Return a hash that nothing matches, so that an unknown name takes as long to refuse."""
    return _hasher.hash(secrets.token_hex())
