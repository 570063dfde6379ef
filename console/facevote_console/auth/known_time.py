"""The last time that the console knew. A clock that a power cut set back revives no token."""

from facevote_console.site.core import Site

FACT = "last known time"


def note(site: Site) -> None:
    """Remember the present time, if it is known. Call this in a write."""
    if site.clock.is_known():
        site.db.set_fact(FACT, site.clock.stamp())


def last(site: Site) -> float:
    return site.db.fact(FACT) or 0.0


def at_least(site: Site) -> float:
    """Return the time or, while it is unknown, the later of the clock and the last known time."""
    now = site.clock.stamp()
    return now if site.clock.is_known() else max(now, last(site))
