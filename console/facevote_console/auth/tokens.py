"""Tokens for programs. One that an account made never outlasts or outranks that account."""

import secrets
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

from sqlalchemy import bindparam, delete, select

from facevote_console.auth import known_time
from facevote_console.auth.hashes import hashed
from facevote_console.auth.roles import check_still_has, checked_role, roles_above
from facevote_console.auth.versions import next_version
from facevote_console.changes.kind import Kind
from facevote_console.changes.logins import TOKEN_RENEWED, TOKEN_REPLACED
from facevote_console.changes.settings import (
    TOKEN_DEMOTED,
    TOKEN_ENDED,
    TOKEN_MADE,
    TOKEN_WITHDRAWN,
)
from facevote_console.db.database import Row
from facevote_console.db.tables.auth import ACCOUNTS, TOKENS
from facevote_console.db.tables.site import CHANGES
from facevote_console.errors import Anonymous, DiskFailure, Refused
from facevote_console.site.checks import clean_name
from facevote_console.site.core import Actor, Role, Site, new_id
from facevote_console.site.since import refuse_if_changed

USUAL_DAYS, MOST_DAYS = 365, 3650
NOTED_EVERY = 300  # seconds between writes of when a token was last used

BY_HASH = select(TOKENS).where(TOKENS.c.hash == bindparam("hash"))
EVERY = (
    select(
        TOKENS.c.id,
        TOKENS.c.name,
        TOKENS.c.role,
        TOKENS.c.created,
        TOKENS.c.ends,
        TOKENS.c.used,
        TOKENS.c.account,
        ACCOUNTS.c.name.label("maker"),
    )
    .outerjoin(ACCOUNTS, ACCOUNTS.c.id == TOKENS.c.account)
    .order_by(TOKENS.c.created)
)
ENDING = (
    select(TOKENS.c.name, TOKENS.c.ends)
    .where(TOKENS.c.ends.between(bindparam("first"), bindparam("last")))
    .order_by(TOKENS.c.ends)
)


def every(site: Site) -> Sequence[Row]:
    return site.db.rows(EVERY)


def ending_between(site: Site, first: float, last: float) -> Sequence[Row]:
    return site.db.rows(ENDING, {"first": first, "last": last})


def token_actor(site: Site, secret: str) -> Actor | None:
    """Return who calls with this secret, or None if it is no token. An ended one is refused."""
    token = site.db.first(BY_HASH, {"hash": hashed(secret)})
    if token is None:
        return None
    now = known_time.at_least(site)
    if token["ends"] is not None and token["ends"] <= now:
        raise _ended(site, token)
    if token["used"] is None or abs(now - token["used"]) > NOTED_EVERY:
        with suppress(DiskFailure), site.db.write():  # a full disk stops no call that only reads
            site.db.update(TOKENS, token["id"], used=now)
            known_time.note(site)
    return Actor(f"the token “{token['name']}”", token["role"], token["account"])


def add_token(site: Site, by: Actor, name: str, role: str, days: int = USUAL_DAYS) -> str:
    """Make a token that lasts so many days, and return its secret."""
    secret, id = _new_secret(), new_id()
    fields = {
        "name": clean_name(name),
        "role": checked_role(role),
        "account": by.account,
        "ends": _end_after(site, days),
    }
    with site.db.write():
        check_still_has(site, by, "owner")
        site.db.insert(TOKENS, id=id, hash=hashed(secret), created=site.clock.stamp(), **fields)
        site.record(by, TOKEN_MADE, subject=id, after=fields)
    return secret


def renew_token(site: Site, by: Actor, id: str, days: int, since: str) -> None:
    """Have a token last so many days from now, even if it has ended. `since` is the page's."""
    with site.db.write():
        _set_end(site, by, id, days, since, TOKEN_RENEWED)


def replace_token(site: Site, by: Actor, id: str, days: int, since: str) -> str:
    """Renew a token with a new secret, and return that. Whoever sees it becomes its maker."""
    secret, now = _new_secret(), site.clock.stamp()
    with site.db.write():
        _set_end(site, by, id, days, since, TOKEN_REPLACED)
        site.db.update(TOKENS, id, hash=hashed(secret), account=by.account, created=now, used=None)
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


def _new_secret() -> str:
    return "fv_" + secrets.token_hex(24)


def _end_after(site: Site, days: int) -> float:
    if not 1 <= days <= MOST_DAYS:
        raise Refused(f"A token can last from 1 to {MOST_DAYS:,} days.", "days")
    return known_time.at_least(site) + days * 86400


def _set_end(site: Site, by: Actor, id: str, days: int, since: str, kind: Kind) -> None:
    check_still_has(site, by, "owner")
    token, ends = site.row(TOKENS, id), _end_after(site, days)
    sentence = "This token has been changed since the page was opened."
    refuse_if_changed(site, since, sentence, CHANGES.c.subject == id)
    site.db.update(TOKENS, id, ends=ends, version=next_version(site, token["version"]))
    after = {"name": token["name"], "ends": ends}
    site.record(by, kind, subject=id, before={"ends": token["ends"]}, after=after)


def _ended(site: Site, token: Row) -> Anonymous:
    """Return the refusal of a token that has ended, which then holds through a power cut."""
    is_known = site.clock.is_known()
    if is_known and known_time.last(site) < token["ends"]:
        with suppress(DiskFailure), site.db.write():
            known_time.note(site)
    end = datetime.fromtimestamp(token["ends"], site.zone)
    doubt = "" if is_known else ", as far as the console can tell while its time is unknown"
    return Anonymous(
        f"This token ended at {end:%Y-%m-%d %H:%M %Z}{doubt}. An owner can renew it in Settings."
    )


def _delete(site: Site, by: Actor, token: Row, kind: Kind) -> None:
    site.db.execute(delete(TOKENS).where(TOKENS.c.id == token["id"]))
    before = {"name": token["name"], "role": token["role"], "account": token["account"]}
    site.record(by, kind, subject=token["id"], before=before)
