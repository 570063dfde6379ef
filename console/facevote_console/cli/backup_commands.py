"""The commands that save a site and bring it back: backup and restore."""

from contextlib import closing
from pathlib import Path

import click

from facevote.cli.terminal import PATH, check_output, say, tell
from facevote.summary import plural
from facevote_console.backup import backups
from facevote_console.cli.options import (
    settled,
    site_argument,
)
from facevote_console.site.core import TERMINAL, Site
from facevote_models.errors import FacevoteError
from facevote_models.private import replacing


@click.command()
@site_argument
@click.option("-o", "--output", type=PATH, required=True, metavar="FILE")
def backup(root: Path, output: Path) -> None:
    """Save SITE as one file, also while it runs. The file holds faces, and the doors' secrets."""
    check_output(output)
    with closing(Site(settled(root))) as site:
        if output.resolve().is_relative_to(root.resolve()):
            raise FacevoteError(f"keep the backup outside {root}")
        with replacing(output) as file:
            backups.back_up(site, TERMINAL, file)
    tell(f"Saved {output}")


@click.command()
@click.argument("file", type=PATH)
@site_argument
def restore(file: Path, root: Path) -> None:
    """Make SITE from a backup. A site that is there is kept, under another name."""
    restored = backups.restore(file, root)
    say(f"Restored {root} as it was at {restored.made:%Y-%m-%d %H:%M} UTC.")
    if restored.aside:
        say(
            f"The site that was there is now {restored.aside}. "
            "Delete it once you are sure: it holds faces."
        )
    if restored.is_aside_unread:
        say("That site could not be read whole, so what only it knew to be taken away is back.")
    if restored.held_back:
        say(f"Held back {plural(restored.held_back, 'thing')} that had changed since the backup.")
    if restored.lost.people:
        say(f"Added since the backup, and now gone: {', '.join(restored.lost.people)}.")
    for rename in restored.lost.renames:
        say(f"{rename.before} is called {rename.now} again.")
    say(
        "Whatever a door knows to have been taken away is held back when it calls. An owner can "
        "accept the backup's version on the console's page /restore. Check the people before you "
        "pair a new door."
    )
