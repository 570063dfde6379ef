"""Judging a typed code: each works once, and wrong ones make the account wait."""

import math
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager

from facevote.summary import plural
from facevote_console.auth import app_codes, recovery_codes
from facevote_console.auth.hashes import hashed
from facevote_console.auth.versions import next_version
from facevote_console.changes.logins import RECOVERY_CODE_USED
from facevote_console.db.database import Row
from facevote_console.db.tables.auth import ACCOUNTS
from facevote_console.errors import Conflict, Forbidden, Refused, TooMany
from facevote_console.site.core import Actor, Site

# After each so many wrong codes in a row comes a wait, twice as long as the one before.
TRIES = 5
FIRST_WAIT, LONGEST_WAIT = 15 * 60, 86400  # seconds
WRONG_RECOVERY_CODE = (
    "That recovery code is mistyped, used or ended. Each works once, and only until there is a "
    "new set. Try another, or the code from your app."
)


@contextmanager
def spending_code(site: Site, id: str, typed: str) -> Iterator[Row]:
    """Run the block in the write that uses this code up, and give it the account as it then is.

    Do not call this inside another write, which would undo the count of a wrong code.
    """
    assert not site.db.in_transaction
    with site.db.write():
        refusal = _spend(site, site.row(ACCOUNTS, id), as_meant(typed))
        if refusal is None:
            yield site.row(ACCOUNTS, id)
            return
    raise refusal


def as_meant(typed: str) -> str:
    """Return a code without its spaces, dashes and capitals."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", typed))).lower()


def wrong_code(site: Site) -> Forbidden:
    """Return the refusal of a wrong code, for which either clock may be to blame."""
    time = f"{site.clock.now().astimezone(site.zone):%H:%M on %Y-%m-%d (%Z)}"
    doubt = "" if site.clock.is_known() else ", and may be wrong"
    return Forbidden(
        f"That code is not right. The console's clock reads {time}{doubt}. "
        "An app's codes work only while its clock agrees.",
        "code",
    )


def _spend(site: Site, account: Row, code: str) -> Refused | None:
    if account["code_secret"] is None:
        return Conflict("This account has no one-time codes any more. Open the page again.")
    if not code:
        return Refused("Type the code from your app, or a recovery code.", "code")
    # These work during a wait too, so that a password's thief cannot keep its owner out.
    if hashed(code) in account["recovery_codes"]:
        _spend_recovery_code(site, account, code)
        return None

    now = site.clock.stamp()
    if (seconds := _wait_left(account, now)) > 0:
        wait = plural(math.ceil(seconds / 60), "minute")
        return TooMany(
            f"There have been too many wrong codes. Wait {wait}, or use a recovery code."
        )
    step = app_codes.step_of(account["code_secret"], code, now)
    if step is None:
        count = account["wrong_codes"] + 1
        site.db.update(ACCOUNTS, account["id"], wrong_codes=count, last_wrong_code=now)
        if recovery_codes.looks_like_one(code):
            return Forbidden(WRONG_RECOVERY_CODE, "code")
        return wrong_code(site)
    if app_codes.is_spent(step, account["used_steps"]):
        return Forbidden("That code has been used. Wait for the app's next one.", "code")
    used = app_codes.with_step(account["used_steps"], step)
    site.db.update(ACCOUNTS, account["id"], used_steps=used, wrong_codes=0)
    return None


def _spend_recovery_code(site: Site, account: Row, code: str) -> None:
    id, had = account["id"], account["recovery_codes"]
    left = [each for each in had if each != hashed(code)]
    version = next_version(site, account["codes_version"])
    site.db.update(ACCOUNTS, id, recovery_codes=left, codes_version=version, wrong_codes=0)
    site.record(
        Actor(account["name"], account["role"], id),
        RECOVERY_CODE_USED,
        subject=id,
        before={"recovery_codes": len(had)},
        after={"recovery_codes": len(left)},
    )


def _wait_left(account: Row, now: float) -> float:
    """Return the seconds until the next try. A clock that is set far back ends the wait too."""
    rounds, tries = divmod(account["wrong_codes"], TRIES)
    if tries or not rounds:
        return 0
    wait = min(FIRST_WAIT * 2 ** (rounds - 1), LONGEST_WAIT)
    passed = now - account["last_wrong_code"]
    return wait - passed if passed > -wait else 0
