"""From a right password to a session, by way of a one-time code if the account has them."""

from typing import NamedTuple

from facevote_console.auth.code_checks import spending_code
from facevote_console.auth.links import find_link, make_link, spend_link
from facevote_console.auth.sessions import begin_session
from facevote_console.db.tables.auth import ACCOUNTS
from facevote_console.errors import Forbidden, NotFound
from facevote_console.site.core import Site


class Admission(NamedTuple):
    """What a right password earns."""

    secret: str  # of a session or, if a code is needed, of a ticket that is good only for `finish`
    needs_code: bool


def admit(site: Site, id: str, browser: str) -> Admission:
    """Admit an account whose password has just been given."""
    with site.db.write():
        if site.row(ACCOUNTS, id)["code_secret"]:
            return Admission(make_link(site, "sign-in", id), needs_code=True)
        return Admission(begin_session(site, id, browser), needs_code=False)


def waiting_account(site: Site, ticket: str) -> str:
    """Return the id of the account whose code this ticket waits for."""
    try:
        return find_link(site, "sign-in", ticket)["account"]
    except NotFound:
        raise Forbidden("Start again with your password. A code must follow it soon.") from None


def finish(site: Site, ticket: str, code: str, browser: str) -> str:
    """Exchange a ticket and a code for the secret of a session."""
    with spending_code(site, waiting_account(site, ticket), code) as account:
        spend_link(site, "sign-in", ticket)
        return begin_session(site, account["id"], browser)
