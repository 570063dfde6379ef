"""One-time links."""

import secrets
from typing import Literal

from sqlalchemy import delete, select

from facevote_console.auth.hashes import hashed
from facevote_console.auth.roles import check_still_has, roles_above
from facevote_console.db.database import Row
from facevote_console.db.tables.auth import LINKS
from facevote_console.errors import NotFound
from facevote_console.site.core import TERMINAL, Actor, Role, Site

# A password link with no account is the first owner's.
# A sign-in link is the ticket between a right password and its code. It is kept in a cookie.
Purpose = Literal["password", "enrol", "demo", "sign-in"]
LASTS: dict[Purpose, float] = {"password": 86400, "enrol": 7 * 86400, "demo": 86400, "sign-in": 600}
MADE_BY: dict[Purpose, Role] = {
    "password": "owner",
    "enrol": "manager",
    "demo": "owner",
    "sign-in": "viewer",
}


def make_link(
    site: Site,
    purpose: Purpose,
    account: str | None = None,
    person: str | None = None,
    by: Actor = TERMINAL,
) -> str:
    """Make a link in place of any earlier one for the same thing, and return its secret.

    Whoever makes it sees the secret, so it ends with their account.
    """
    secret = secrets.token_urlsafe(24)
    with site.db.write():
        check_still_has(site, by, MADE_BY[purpose])
        same = [LINKS.c.purpose == purpose, LINKS.c.account == account, LINKS.c.person == person]
        if purpose == "sign-in":  # two browsers may be signing in at once
            same.append(LINKS.c.expires <= site.clock.stamp())
        site.db.execute(delete(LINKS).where(*same))
        site.db.insert(
            LINKS,
            hash=hashed(secret),
            purpose=purpose,
            expires=site.clock.stamp() + LASTS[purpose],
            account=account,
            person=person,
            maker=by.account,
        )
    return secret


def find_link(site: Site, purpose: Purpose, secret: str) -> Row:
    query = select(LINKS).where(
        LINKS.c.hash == hashed(secret),
        LINKS.c.purpose == purpose,
        LINKS.c.expires > site.clock.stamp(),
    )
    link = site.db.first(query)
    if link is None:
        raise NotFound("This link has been used, or has expired. Ask for a new one.")
    return link


def spend_link(site: Site, purpose: Purpose, secret: str) -> Row:
    """Use a link up, inside the transaction that does what it allows."""
    link = find_link(site, purpose, secret)
    site.db.execute(delete(LINKS).where(LINKS.c.hash == link["hash"]))
    return link


def end_links_above(site: Site, maker: str, role: Role) -> None:
    """End the links that this account made, and could not make with `role`."""
    purposes = [purpose for purpose, needed in MADE_BY.items() if needed in roles_above(role)]
    site.db.execute(delete(LINKS).where(LINKS.c.maker == maker, LINKS.c.purpose.in_(purposes)))
