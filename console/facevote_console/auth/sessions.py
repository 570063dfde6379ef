"""Browsers that are signed in."""

import secrets
from collections.abc import Sequence
from contextlib import suppress

from sqlalchemy import and_, bindparam, delete, select

from facevote_console.auth import known_time, requirement
from facevote_console.auth.hashes import hashed
from facevote_console.auth.links import find_link
from facevote_console.db.database import Row
from facevote_console.db.tables.auth import ACCOUNTS, HAS_CODES, SESSIONS
from facevote_console.db.tables.site import FACTS
from facevote_console.errors import Anonymous, DiskFailure, Forbidden
from facevote_console.site.core import Actor, Site, new_id

IDLE, LIFETIME = 7 * 86400, 30 * 86400  # seconds
NOTED_EVERY = 60  # seconds between writes of when a session was last used

IS_ALIVE = and_(
    SESSIONS.c.used + IDLE > bindparam("now"), SESSIONS.c.created + LIFETIME > bindparam("now")
)
ALIVE = (
    select(
        SESSIONS.c.id,
        SESSIONS.c.account,
        SESSIONS.c.browser,
        SESSIONS.c.used,
        ACCOUNTS.c.name,
        ACCOUNTS.c.role,
    )
    .join(ACCOUNTS, ACCOUNTS.c.id == SESSIONS.c.account)
    .where(IS_ALIVE)
)
IS_REQUIRED = select(FACTS.c.value).where(FACTS.c.name == requirement.FACT).scalar_subquery()
BY_HASH = ALIVE.add_columns(HAS_CODES.label("has_codes"), IS_REQUIRED.label("needs_codes")).where(
    SESSIONS.c.hash == bindparam("hash")
)
LATEST_FIRST = ALIVE.order_by(SESSIONS.c.used.desc())


def begin_session(site: Site, account: str, browser: str) -> str:
    """Sign a browser in, and return the secret for its cookie."""
    secret, now = secrets.token_urlsafe(32), site.clock.stamp()
    with site.db.write():
        site.row(ACCOUNTS, account)
        known_time.note(site)
        if site.clock.is_known():
            site.db.execute(delete(SESSIONS).where(~IS_ALIVE), {"now": now})
        site.db.insert(
            SESSIONS,
            id=new_id(),
            hash=hashed(secret),
            account=account,
            browser=browser,
            created=now,
            used=now,
        )
    return secret


def begin_demo_session(site: Site, link: str, browser: str) -> str:
    """Sign in through the demo's link. It is never used up, as the demo's site is thrown away."""
    return begin_session(site, find_link(site, "demo", link)["account"], browser)


def session_actor(
    site: Site, secret: str, is_activity: bool, works_without_codes: bool = False
) -> Actor | None:
    """Return who is signed in with this secret. A page that refreshes itself is no activity.

    An account that lacks required codes is refused, unless what it asks `works_without_codes`.
    """
    now = site.clock.stamp()
    session = site.db.first(BY_HASH, {"hash": hashed(secret), "now": now})
    if session is None:
        return None
    if session["needs_codes"] and not (session["has_codes"] or works_without_codes):
        raise requirement.CodesNeeded
    if is_activity and now - session["used"] > NOTED_EVERY:
        with suppress(DiskFailure), site.db.write():  # a full disk signs nobody out
            site.db.update(SESSIONS, session["id"], used=now)
            known_time.note(site)
    return Actor(session["name"], session["role"], session["account"], session["id"])


def own_session(site: Site, by: Actor) -> Row:
    """Return the actor's session, or refuse if it ended while their request was on its way."""
    session = site.db.first(select(SESSIONS).where(SESSIONS.c.id == by.session))
    if session is None:
        raise Anonymous("You are signed out.")
    return session


def visible_to(site: Site, by: Actor) -> Sequence[Row]:
    """Return the actor's own sessions or, for an owner, everyone's."""
    sessions = site.db.rows(LATEST_FIRST, {"now": site.clock.stamp()})
    return [each for each in sessions if by.role == "owner" or each["account"] == by.account]


def end_session(site: Site, by: Actor, id: str) -> None:
    with site.db.write():
        if by.role != "owner" and site.row(SESSIONS, id)["account"] != by.account:
            raise Forbidden("Only an owner can sign someone else out.")
        site.db.execute(delete(SESSIONS).where(SESSIONS.c.id == id))
