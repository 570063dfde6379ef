"""What a restore held back, and an owner's choice about it."""

from facevote_console.db.tables.backup import HELD_BACK
from facevote_console.site.core import Site


def count(site: Site) -> int:
    """Count the things that wait for an owner's choice."""
    return site.db.count(HELD_BACK)
