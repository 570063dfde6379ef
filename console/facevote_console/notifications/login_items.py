"""Tokens that end, and accounts whose one-time codes need a look."""

from collections.abc import Iterator
from datetime import datetime

from facevote.summary import plural
from facevote_console.auth import accounts, code_checks, known_time, tokens
from facevote_console.notifications.items import LISTED, Item
from facevote_console.site.core import Site

WARNED_FOR = 14 * 86400  # seconds before a token's end, and after it


def of_tokens(site: Site) -> Iterator[Item]:
    now = known_time.at_least(site)
    near = tokens.ending_between(site, now - WARNED_FOR, now + WARNED_FOR)
    for token in near[:LISTED]:
        end = datetime.fromtimestamp(token["ends"], site.zone)
        text = f"The token “{token['name']}” ends on {end.day} {end:%b at %H:%M}. Renew it."
        if token["ends"] <= now:
            text = f"The token “{token['name']}” ended on {end.day} {end:%b}, and no longer works."
        yield Item("warning", text, "/settings#tokens", "owner")
    if others := len(near[LISTED:]):
        text = f"The end of {plural(others, 'other token')} is near, or has just passed."
        yield Item("warning", text, "/settings#tokens", "owner")


def of_accounts(site: Site) -> Iterator[Item]:
    for account in accounts.every(site):
        name, wrong = account["name"], account["wrong_codes"]
        if wrong >= code_checks.TRIES:
            text = (
                f"Someone gave the password of {name}, and then {wrong} wrong codes. "
                "If it was not them, they need a new password."
            )
            yield Item("warning", text, "/settings#accounts", "owner")
        if account["has_codes"] and not account["recovery_codes"]:
            text = f"{name} has no recovery codes, and can make new ones on their account's page."
            yield Item("note", text, "/settings/account")
