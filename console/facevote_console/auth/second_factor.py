"""An account's one-time codes: setting them up, and taking them away."""

from typing import Any

from sqlalchemy import delete

from facevote_console.auth import app_codes, passwords, recovery_codes, requirement
from facevote_console.auth.code_checks import as_meant, spending_code, wrong_code
from facevote_console.auth.roles import check_still_has
from facevote_console.auth.sessions import own_session
from facevote_console.auth.versions import next_version
from facevote_console.changes.kind import Kind
from facevote_console.changes.logins import (
    CODES_MOVED,
    CODES_RESET,
    CODES_SET_UP,
    CODES_TURNED_OFF,
    RECOVERY_CODES_MADE,
)
from facevote_console.db.database import Row
from facevote_console.db.tables.auth import ACCOUNTS, LINKS, SESSIONS
from facevote_console.db.tables.site import CHANGES
from facevote_console.errors import Conflict, Forbidden
from facevote_console.site.core import Actor, Site
from facevote_console.site.since import refuse_if_changed

OFFER_LASTS = 30 * 60  # seconds from the password to the first code
NO_CODES: dict[str, Any] = {
    "code_secret": None,
    "used_steps": [],
    "recovery_codes": [],
    "wrong_codes": 0,
}


def begin_setup(site: Site, by: Actor, password: str, address: str) -> None:
    """Offer this session a secret for an app. It counts only once `finish_setup` has a code."""
    id = passwords.verify(site, by.name, password, address)
    with site.db.write():
        if site.row(ACCOUNTS, id)["code_secret"]:
            raise Conflict("You have one-time codes already. Open the page again.")
        _offer_secret(site, by)


def begin_move(site: Site, by: Actor, password: str, code: str, address: str) -> None:
    """Offer a secret for another app. The present one works until `finish_setup`."""
    with spending_code(site, passwords.verify(site, by.name, password, address), code):
        _offer_secret(site, by)


def offered_secret(site: Site, by: Actor) -> str | None:
    session = own_session(site, by)
    if session["offered_secret"] and abs(site.clock.stamp() - session["offered"]) < OFFER_LASTS:
        return session["offered_secret"]
    return None


def finish_setup(site: Site, by: Actor, code: str) -> list[str]:
    """Turn codes on with the offered secret, end other sessions, and return recovery codes."""
    shown, stored = recovery_codes.new_set()
    with site.db.write():
        secret = offered_secret(site, by)
        if secret is None:
            raise Conflict("This QR code no longer works. Open the page again, and start anew.")
        step = app_codes.step_of(secret, as_meant(code), site.clock.stamp())
        if step is None:
            raise wrong_code(site)
        account = site.row(ACCOUNTS, own_session(site, by)["account"])
        kind = CODES_MOVED if account["code_secret"] else CODES_SET_UP
        codes = {"code_secret": secret, "used_steps": [step], "recovery_codes": stored}
        _store(site, by, account, kind, NO_CODES | codes)
        _end_sessions(site, account["id"], but=by.session)
    return shown


def make_recovery_codes(site: Site, by: Actor, password: str, code: str, address: str) -> list[str]:
    """Return new recovery codes, in place of all earlier ones."""
    shown, stored = recovery_codes.new_set()
    with spending_code(site, passwords.verify(site, by.name, password, address), code) as account:
        _store(site, by, account, RECOVERY_CODES_MADE, {"recovery_codes": stored})
    return shown


def turn_off(site: Site, by: Actor, password: str, code: str, address: str) -> None:
    with spending_code(site, passwords.verify(site, by.name, password, address), code) as account:
        if requirement.is_required(site):
            raise Conflict("This site requires one-time codes of everyone.")
        _store(site, by, account, CODES_TURNED_OFF, NO_CODES)
        _end_sessions(site, account["id"], but=by.session)


def reset(site: Site, by: Actor, id: str, since: str | None = None) -> None:
    """Take away someone else's codes, and sign them out. A page passes its token `since`."""
    if id == by.account:
        raise Forbidden("Your own codes can be changed only with your password and a code.")
    with site.db.write():
        check_still_has(site, by, "owner")
        account = site.row(ACCOUNTS, id)
        if since is not None:
            is_set_up = CHANGES.c.kind.in_((CODES_SET_UP.name, CODES_MOVED.name))
            sentence = "They have set up new codes since this page was opened."
            refuse_if_changed(site, since, sentence, is_set_up, CHANGES.c.subject == id)
        if account["code_secret"]:
            _store(site, by, account, CODES_RESET, NO_CODES)
            _end_sessions(site, id)


def _offer_secret(site: Site, by: Actor) -> None:
    secret, now = app_codes.new_secret(), site.clock.stamp()
    site.db.update(SESSIONS, own_session(site, by)["id"], offered_secret=secret, offered=now)


def _store(site: Site, by: Actor, account: Row, kind: Kind, columns: dict[str, Any]) -> None:
    id = account["id"]
    version = next_version(site, account["codes_version"])
    site.db.update(ACCOUNTS, id, codes_version=version, **columns)
    after = _summary(site.row(ACCOUNTS, id))
    site.record(by, kind, subject=id, before=_summary(account), after=after)


def _summary(account: Row) -> dict[str, Any]:
    return {
        "name": account["name"],
        "has_codes": account["code_secret"] is not None,
        "recovery_codes": len(account["recovery_codes"]),
    }


def _end_sessions(site: Site, account: str, but: str | None = None) -> None:
    """End the account's sessions, its sign-ins that wait for a code, and any offer of a secret."""
    site.db.execute(delete(SESSIONS).where(SESSIONS.c.account == account, SESSIONS.c.id != but))
    site.db.execute(delete(LINKS).where(LINKS.c.account == account, LINKS.c.purpose == "sign-in"))
    if but:
        site.db.update(SESSIONS, but, offered_secret=None, offered=None)
