"""Tokens for programs. One that an account made never outlasts or outranks that account."""

import secrets
from collections.abc import Sequence

from sqlalchemy import bindparam, delete, select

from facevote_console.auth.hashes import hashed
from facevote_console.auth.roles import check_still_has, checked_role, roles_above
from facevote_console.changes.kind import Kind
from facevote_console.changes.settings import (
    TOKEN_DEMOTED,
    TOKEN_ENDED,
    TOKEN_MADE,
    TOKEN_WITHDRAWN,
)
from facevote_console.db.database import Row
from facevote_console.db.tables.auth import ACCOUNTS, TOKENS
from facevote_console.site.checks import clean_name
from facevote_console.site.core import Actor, Role, Site, new_id

BY_HASH = select(TOKENS).where(TOKENS.c.hash == bindparam("hash"))
EVERY = (
    select(
        TOKENS.c.id,
        TOKENS.c.name,
        TOKENS.c.role,
        TOKENS.c.created,
        TOKENS.c.account,
        ACCOUNTS.c.name.label("maker"),
    )
    .outerjoin(ACCOUNTS, ACCOUNTS.c.id == TOKENS.c.account)
    .order_by(TOKENS.c.created)
)


def every(site: Site) -> Sequence[Row]:
    return site.db.rows(EVERY)


def token_actor(site: Site, secret: str) -> Actor | None:
    token = site.db.first(BY_HASH, {"hash": hashed(secret)})
    if token is None:
        return None
    return Actor(f"the token “{token['name']}”", token["role"], token["account"])


def add_token(site: Site, by: Actor, name: str, role: str) -> str:
    """Make a token, and return its secret."""
    secret, id = "fv_" + secrets.token_hex(24), new_id()
    fields = {"name": clean_name(name), "role": checked_role(role), "account": by.account}
    with site.db.write():
        check_still_has(site, by, "owner")
        site.db.insert(TOKENS, id=id, hash=hashed(secret), created=site.clock.stamp(), **fields)
        site.record(by, TOKEN_MADE, subject=id, after=fields)
    return secret


def remove_token(site: Site, by: Actor, id: str) -> None:
    with site.db.write():
        _delete(site, by, site.row(TOKENS, id), TOKEN_WITHDRAWN)


def end_tokens_of(site: Site, by: Actor, account: str) -> None:
    for token in site.db.rows(select(TOKENS).where(TOKENS.c.account == account)):
        _delete(site, by, token, TOKEN_ENDED)


def demote_tokens_of(site: Site, by: Actor, account: str, role: Role) -> None:
    """Lower this account's tokens to `role`. A later promotion does not raise them again."""
    too_high = TOKENS.c.account == account, TOKENS.c.role.in_(roles_above(role))
    for token in site.db.rows(select(TOKENS).where(*too_high)):
        site.db.update(TOKENS, token["id"], role=role)
        before = {"name": token["name"], "role": token["role"]}
        site.record(by, TOKEN_DEMOTED, subject=token["id"], before=before, after={"role": role})


def _delete(site: Site, by: Actor, token: Row, kind: Kind) -> None:
    site.db.execute(delete(TOKENS).where(TOKENS.c.id == token["id"]))
    before = {"name": token["name"], "role": token["role"], "account": token["account"]}
    site.record(by, kind, subject=token["id"], before=before)
