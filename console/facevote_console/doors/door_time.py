"""The time that doors go by: what it costs while it is unknown, and an owner's word for it."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import msgspec

from facevote_access.protocol import Revision
from facevote_access.revisions import site_policy
from facevote_access.rules import Rules
from facevote_console.changes.doors import CLOCK_CONFIRMED
from facevote_console.db.tables.doors import DOORS
from facevote_console.doors import own_rules
from facevote_console.errors import Conflict
from facevote_console.site.core import Actor, Site
from facevote_console.site.snapshot import SiteSnapshot

CONFIRMED_WITHIN = 300  # seconds from the time that the owner was shown


class Cost(NamedTuple):
    people: list[str]  # ids of those who are refused for want of the time
    passes: int
    needs_second_factor: bool


# Now asks every second. Each is kept by its door and the digest of that door's own rules.
_costs: WeakKeyDictionary[SiteSnapshot, dict[tuple[str, str], Cost]] = WeakKeyDictionary()


def cost_of_unknown_time(site: Site, id: str) -> Cost:
    """Return whom this door shuts out while it does not know the time."""
    snapshot = site.revisions.current()
    costs, key = _costs.setdefault(snapshot, {}), (id, site.row(DOORS, id)["own_digest"])
    if key not in costs:
        revision = msgspec.msgpack.decode(snapshot.issue(id).data, type=Revision)
        ids = [member.id for member in revision.members]
        rules = Rules(own_rules.policy(site, id), site_policy(revision), dict(zip(ids, ids)))
        costs[key] = Cost(
            people=[id for id in ids if rules.objection(id, None) == "clock-not-set"],
            passes=sum(not given.is_withdrawn for given in revision.passes),
            needs_second_factor=bool(rules.needed(None)),
        )
    return costs[key]


def confirm_clock(site: Site, by: Actor, shown: float) -> None:
    """Take an owner's word for the console's clock, if it still says what they were shown."""
    if site.clock.is_known():
        return
    if not abs(site.clock.stamp() - shown) <= CONFIRMED_WITHIN:
        raise Conflict("The clock no longer says what this page showed. Look at it again.")
    site.clock.confirm()
    if not site.clock.is_known():
        raise Conflict("This time cannot be right. Set the clock of the console's machine.")
    with site.db.write():
        site.record(by, CLOCK_CONFIRMED)
