"""Accounts: who may use the console, and in which role."""

from collections.abc import Sequence

from sqlalchemy import delete, func, select

from facevote_console.auth import second_factor
from facevote_console.auth.links import end_links_above, make_link
from facevote_console.auth.roles import checked_role
from facevote_console.auth.tokens import demote_tokens_of, end_tokens_of
from facevote_console.changes.settings import (
    ACCOUNT_ADDED,
    ACCOUNT_CHANGED,
    ACCOUNT_REMOVED,
    PASSWORD_LINK_MADE,
)
from facevote_console.db.database import Row
from facevote_console.db.tables.auth import ACCOUNTS, HAS_CODES
from facevote_console.errors import Anonymous, Conflict
from facevote_console.site.checks import free_name
from facevote_console.site.core import Actor, Site, new_id
from facevote_console.site.edits import edited_fields
from facevote_models.errors import FacevoteError
from facevote_models.names import name_key, suggestion

HAS_PASSWORD = ACCOUNTS.c.password.is_not(None)
EVERY = select(
    ACCOUNTS.c.id,
    ACCOUNTS.c.name,
    ACCOUNTS.c.key,
    ACCOUNTS.c.role,
    HAS_PASSWORD.label("has_password"),
    HAS_CODES.label("has_codes"),
    func.json_array_length(ACCOUNTS.c.recovery_codes).label("recovery_codes"),
    ACCOUNTS.c.wrong_codes,
).order_by(ACCOUNTS.c.key)


def every(site: Site) -> Sequence[Row]:
    return site.db.rows(EVERY)


def own(site: Site, by: Actor) -> Row:
    """Return the actor's account, as `every` lists it."""
    account = site.db.first(EVERY.where(ACCOUNTS.c.id == by.account))
    if account is None:
        raise Anonymous("You are signed out.")
    return account


def has_owner(site: Site) -> bool:
    return site.db.has(ACCOUNTS, ACCOUNTS.c.role == "owner", HAS_PASSWORD)


def add_account(site: Site, by: Actor, name: str, role: str) -> str:
    """Add an account, and return the secret of the link that sets its password."""
    id, role = new_id(), checked_role(role)
    with site.db.write():
        named = free_name(site, ACCOUNTS, name)
        site.db.insert(ACCOUNTS, id=id, role=role, **named)
        site.record(by, ACCOUNT_ADDED, subject=id, after={"name": named["name"], "role": role})
        return make_link(site, "password", id, by=by)


def change_role(site: Site, by: Actor, id: str, role: str, opened_role: object) -> None:
    """Give an account another role than the one that the form showed, `opened_role`."""
    role = checked_role(role)
    with site.db.write():
        account = site.row(ACCOUNTS, id)
        edits = edited_fields({"role": opened_role}, {"role": role}, {"role": account["role"]})
        if not edits or role == account["role"]:
            return
        site.db.update(ACCOUNTS, id, role=role)
        _check_an_owner_remains(site)
        before = {"name": account["name"], "role": account["role"]}
        site.record(by, ACCOUNT_CHANGED, subject=id, before=before, after={"role": role})
        demote_tokens_of(site, by, id, role)
        end_links_above(site, id, role)


def remove_account(site: Site, by: Actor, id: str) -> None:
    """Remove an account, with its sessions and with the tokens and links that it made."""
    with site.db.write():
        account = site.row(ACCOUNTS, id)
        before = {"name": account["name"], "role": account["role"]}
        site.record(by, ACCOUNT_REMOVED, subject=id, before=before)
        end_tokens_of(site, by, id)
        site.db.execute(delete(ACCOUNTS).where(ACCOUNTS.c.id == id))
        _check_an_owner_remains(site)


def _check_an_owner_remains(site: Site) -> None:
    if not has_owner(site):
        raise Conflict("A site needs an owner. Make someone else one first.")


def reset_password(site: Site, by: Actor, id: str) -> str:
    """Return the secret of a link for a new password. The old one works until that is used."""
    with site.db.write():
        name = site.row(ACCOUNTS, id)["name"]
        site.record(by, PASSWORD_LINK_MADE, subject=id, after={"name": name})
        return make_link(site, "password", id, by=by)


def recover(site: Site, by: Actor, name: str | None, resets_codes: bool = False) -> str:
    """Return a password link's secret: for `name`, or else the only owner, or else the first.

    The account's one-time codes stay, unless this `resets_codes`.
    """
    if name is None and not has_owner(site):
        return make_link(site, "password")
    accounts = every(site)
    if name:
        found = [each for each in accounts if each["key"] == name_key(name)]
    else:
        found = [each for each in accounts if each["role"] == "owner"]
    if len(found) != 1:
        names = [each["name"] for each in found or accounts]
        hint = suggestion(name or "", names) or f": {', '.join(names)}"
        raise FacevoteError(f"name one of the site's accounts{hint}")
    with site.db.write():
        if resets_codes:
            second_factor.reset(site, by, found[0]["id"])
        return reset_password(site, by, found[0]["id"])
