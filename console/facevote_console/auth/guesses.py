"""Limits on guessing. Each limit has a name, such as "from ADDRESS", and a most."""

import math

from sqlalchemy import Integer, delete, func, literal_column, select

from facevote.summary import plural
from facevote_console.auth.hashes import hashed
from facevote_console.db.tables.auth import GUESSES
from facevote_console.errors import TooMany
from facevote_console.site.core import Site

WINDOW = 15 * 60  # seconds for which a wrong guess counts


def count_guess(site: Site, limits: dict[str, int]) -> None:
    """Count a guess before it is judged, so that guesses made at once gain nothing."""
    now = site.clock.stamp()
    is_recent = GUESSES.c.stamp.between(now - WINDOW, now + 60)
    with site.db.write():
        if site.clock.is_known():
            site.db.execute(delete(GUESSES).where(~is_recent))
        for name, most in limits.items():
            query = select(GUESSES.c.stamp).where(GUESSES.c.key == hashed(name), is_recent)
            stamps = site.db.scalars(query)
            if len(stamps) >= most:
                wait = plural(math.ceil((min(stamps) + WINDOW - now) / 60), "minute")
                raise TooMany(f"There have been too many tries. Wait {wait}.")
        for name in limits:
            site.db.insert(GUESSES, key=hashed(name), stamp=now)


def take_back_guess(site: Site, limits: dict[str, int]) -> None:
    """Stop counting the last guess, which was right. Earlier wrong ones still count."""
    rowid = literal_column("rowid", Integer)
    for name in limits:
        newest = site.db.scalar(select(func.max(rowid)).where(GUESSES.c.key == hashed(name)))
        site.db.execute(delete(GUESSES).where(rowid == newest))


def forget_guesses(site: Site) -> None:
    site.db.execute(delete(GUESSES))
