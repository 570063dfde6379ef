"""Previewing a list, and applying it whole."""

from collections.abc import Callable
from pathlib import Path

from facevote_console.importers.lists.choices import Choices
from facevote_console.importers.lists.outcome import Preview
from facevote_console.site.core import Actor, Site


def preview(site: Site, path: Path, choices: Choices) -> Preview:
    """Say what the list would do. It raises `Refused` only if the file holds no list."""
    raise NotImplementedError


def apply(
    site: Site,
    by: Actor,
    path: Path,
    choices: Choices,
    previewed: str | None = None,
    then: Callable[[Preview], None] | None = None,
) -> Preview:
    """Do all that the list says or nothing, and return what was done, with the newcomers' ids.

    It raises `NotReady`, or `Outdated` if the result would not have the fingerprint `previewed`.
    `then` runs in the same write. Call this outside any write, since the planning takes seconds.
    """
    raise NotImplementedError
