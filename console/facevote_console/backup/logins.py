"""What a restore does with one-time codes and tokens' ends. All of it runs in a write."""

from collections.abc import Sequence

from sqlalchemy import delete, select, update

from facevote_console.auth import known_time, requirement
from facevote_console.auth.second_factor import NO_CODES
from facevote_console.changes.kind import Kind
from facevote_console.changes.logins import CODES_SET_UP, TOKEN_RENEWED, TOKEN_REPLACED
from facevote_console.db.database import Row
from facevote_console.db.tables.auth import ACCOUNTS, HAS_CODES, TOKENS
from facevote_console.db.tables.site import CHANGES
from facevote_console.site.core import Site


def drop_stale_secrets(site: Site, later: Site) -> None:
    """Make the accounts and tokens that have since been removed safe for an owner to accept.

    An account that ever had codes loses them with its password, so it needs a new link. A token
    whose end or secret had been changed cannot come back.
    """
    had_codes = set(site.db.scalars(select(ACCOUNTS.c.id).where(HAS_CODES)))
    had_codes |= _changed_since(site, later, CODES_SET_UP)
    for id in had_codes - set(later.db.scalars(select(ACCOUNTS.c.id))):
        site.db.update(ACCOUNTS, id, password=None, **NO_CODES)
    changed = _changed_since(site, later, TOKEN_RENEWED, TOKEN_REPLACED)
    stale = changed - set(later.db.scalars(select(TOKENS.c.id)))
    site.db.execute(delete(TOKENS).where(TOKENS.c.id.in_(stale)))


def keep_newer(site: Site, accounts: Sequence[Row], tokens: Sequence[Row]) -> None:
    """Keep what these rows of the backup know better, for it may be newer than the site."""
    for account in accounts:
        is_older = ACCOUNTS.c.codes_version < account["codes_version"]
        codes = {name: account[name] for name in (*NO_CODES, "codes_version", "last_wrong_code")}
        codes["recovery_codes"] = []  # nothing says which have been used since
        site.db.execute(
            update(ACCOUNTS).where(ACCOUNTS.c.id == account["id"], is_older).values(codes)
        )
    for token in tokens:
        older = TOKENS.c.id == token["id"], TOKENS.c.version < token["version"]
        site.db.execute(delete(TOKENS).where(*older, TOKENS.c.hash != token["hash"]))
        end = {"ends": token["ends"], "version": token["version"]}
        site.db.execute(update(TOKENS).where(*older).values(end))


def keep_facts(site: Site, later: Site) -> None:
    if requirement.is_required(later):
        site.db.set_fact(requirement.FACT, True)
    site.db.set_fact(known_time.FACT, max(known_time.last(site), known_time.last(later)))


def end_recovery_codes(site: Site) -> None:
    """End every recovery code, since no replaced site can say which have been used."""
    site.db.execute(update(ACCOUNTS).values(recovery_codes=[]))


def _changed_since(site: Site, later: Site, *kinds: Kind) -> set[str]:
    """Return the subjects of the changes of these kinds that only the later site has."""
    is_wanted = CHANGES.c.kind.in_([kind.name for kind in kinds])
    query = select(CHANGES.c.subject, CHANGES.c.number).where(is_wanted)
    unknown = set(later.db.execute(query)) - set(site.db.execute(query))
    return {change.subject for change in unknown}
