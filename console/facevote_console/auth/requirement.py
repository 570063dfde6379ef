"""Whether the site requires one-time codes of every account."""

from facevote_console.auth.roles import check_still_has
from facevote_console.changes.logins import CODES_MADE_OPTIONAL, CODES_REQUIRED
from facevote_console.db.tables.auth import ACCOUNTS, HAS_CODES
from facevote_console.db.tables.site import CHANGES
from facevote_console.errors import Conflict, Forbidden
from facevote_console.site.core import Actor, Site
from facevote_console.site.since import refuse_if_changed

FACT = "codes required"


class CodesNeeded(Forbidden):
    def __init__(self) -> None:
        super().__init__("This site requires one-time codes. Open Settings to set yours up.")


def is_required(site: Site) -> bool:
    return bool(site.db.fact(FACT))


def require(site: Site, by: Actor) -> None:
    with site.db.write():
        check_still_has(site, by, "owner")
        if not site.db.has(ACCOUNTS, ACCOUNTS.c.id == by.account, HAS_CODES):
            raise Conflict("Set up one-time codes for your own account first.")
        _store(site, by, True)


def lift(site: Site, by: Actor, since: str) -> None:
    with site.db.write():
        check_still_has(site, by, "owner")
        sentence = "Codes have been required again since this page was opened."
        refuse_if_changed(site, since, sentence, CHANGES.c.kind == CODES_REQUIRED.name)
        _store(site, by, False)


def _store(site: Site, by: Actor, wanted: bool) -> None:
    if wanted != is_required(site):
        site.db.set_fact(FACT, wanted)
        kind = CODES_REQUIRED if wanted else CODES_MADE_OPTIONAL
        site.record(by, kind, before={"required": not wanted}, after={"required": wanted})
