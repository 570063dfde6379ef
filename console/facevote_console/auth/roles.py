"""The roles, and their order."""

from typing import get_args

from facevote_console.db.tables.auth import ACCOUNTS
from facevote_console.errors import Forbidden, Refused
from facevote_console.site.core import Actor, Role, Site

ROLES: tuple[Role, ...] = get_args(Role)


def checked_role(text: str) -> Role:
    if text not in ROLES:
        raise Refused("Choose a role: owner, manager or viewer.", "role")
    return text


def roles_above(role: Role) -> tuple[Role, ...]:
    return ROLES[ROLES.index(role) + 1 :]


def check_still_has(site: Site, by: Actor, role: Role) -> None:
    """Refuse if the actor's account was removed or demoted while their request was on its way.

    What they make would otherwise outlast the rights with which they made it.
    """
    enough = ACCOUNTS.c.role.in_((role, *roles_above(role)))
    if by.account and not site.db.has(ACCOUNTS, ACCOUNTS.c.id == by.account, enough):
        raise Forbidden("Your account may no longer do this.")
