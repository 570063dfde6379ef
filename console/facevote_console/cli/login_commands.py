"""The commands that give a way into the console: token and recover."""

from contextlib import closing
from pathlib import Path

import click

from facevote.cli.terminal import say, tell
from facevote_console.auth import accounts, tokens
from facevote_console.auth.roles import ROLES
from facevote_console.cli.options import (
    PORT,
    settled,
    site_argument,
)
from facevote_console.site.core import TERMINAL, Site


@click.command()
@site_argument
@click.option("--name", default="Made at the terminal", help="What it is for.")
@click.option("--role", type=click.Choice(ROLES), default="owner", show_default=True)
@click.option(
    "--days",
    type=click.IntRange(1, tokens.MOST_DAYS),
    default=tokens.USUAL_DAYS,
    show_default=True,
    help="How long it lasts. An owner can renew it in Settings.",
)
def token(root: Path, name: str, role: str, days: int) -> None:
    """Print a new token for the API of SITE, which is made if it is new."""
    if not settled(root).exists():
        tell(f"There was no {root}, so this is a new site.")
    with closing(Site.open_or_make(root)) as site:
        say(tokens.add_token(site, TERMINAL, name, role, days))


@click.command()
@site_argument
@click.argument("account", required=False)
@click.option("--reset-codes", is_flag=True, help="Also take away its one-time codes.")
def recover(root: Path, account: str | None, reset_codes: bool) -> None:
    """Print a one-time link with which ACCOUNT, or the only owner, sets a new password."""
    with closing(Site(settled(root))) as site:
        url = site.db.fact("url") or f"http://127.0.0.1:{PORT}"
        say(f"{url}/welcome/{accounts.recover(site, TERMINAL, account, reset_codes)}")
