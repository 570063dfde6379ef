"""Versions of an account's codes and of a token, by which a restore tells the newer of two."""

from facevote_console.site.core import Site


def next_version(site: Site, version: int) -> int:
    """Return a higher version. The time is part of it, since two copies of a site count apart."""
    return max(version + 1, int(site.clock.stamp()))
