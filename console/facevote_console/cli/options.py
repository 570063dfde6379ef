"""The options that the commands share, and opening the site that they name."""

from pathlib import Path

import click

from facevote.cli.terminal import PATH
from facevote_console.site import preferences
from facevote_console.site.core import TERMINAL, Site
from facevote_console.storage import drafts

PORT = 8470

site_argument = click.argument("root", metavar="SITE", type=PATH)
models_option = click.option(
    "--models", type=PATH, metavar="DIR", help="The networks, in place of a download."
)
profile_option = click.option(
    "--profile",
    type=click.Choice(["deep", "classic"]),
    help="Classic needs no networks, and is weaker.  [default: the site's; at first, deep]",
)


def settled(root: Path) -> Path:
    """Return `root`, once a restore that was killed there has been finished or cleared away."""
    drafts.settle(root.resolve().parent)
    return root


def open_site(root: Path, models: Path | None, profile: str | None) -> Site:
    site = Site.open_or_make(settled(root), models)
    if profile:
        preferences.change(site, TERMINAL, profile=profile)
    return site
