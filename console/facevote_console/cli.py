"""The console's commands: serve, import, token, recover, backup, restore."""

from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from facevote.cli.terminal import PATH, check_output, say, tell
from facevote.summary import plural
from facevote_console.auth import accounts, tokens
from facevote_console.auth.roles import ROLES
from facevote_console.backup import backups
from facevote_console.importers.lists.command import ListOptions, import_list, list_options
from facevote_console.importers.standalone import (
    check_rules_are_free,
    has_listed_people,
    import_standalone,
)
from facevote_console.site import preferences
from facevote_console.site.core import TERMINAL, Site
from facevote_console.storage import drafts
from facevote_console.storage.certificate import fingerprint
from facevote_models.errors import FacevoteError
from facevote_models.private import replacing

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


@click.command()
@click.argument("root", metavar="SITE", type=PATH, required=False)
@click.option(
    "--demo", is_flag=True, help="A made-up site with simulated doors, deleted at the end."
)
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    help="0.0.0.0 lets phones and doors in, over HTTPS.",
)
@click.option("--port", type=click.IntRange(0, 65535), default=PORT, show_default=True)
@click.option("--name", "names", multiple=True, help="Another name by which browsers reach it.")
@click.option("--cert", type=PATH, metavar="PEM", help="Your own certificate, for browsers.")
@click.option("--key", type=PATH, metavar="PEM", help="Its key.")
@models_option
@profile_option
def serve(
    root: Path | None,
    demo: bool,
    host: str,
    port: int,
    names: tuple[str, ...],
    cert: Path | None,
    key: Path | None,
    models: Path | None,
    profile: str | None,
) -> None:
    """Run the console of SITE, a folder that is made if it is new."""
    from facevote_console.serving import Address, Server  # the web framework is slow to import

    if demo == bool(root):
        raise click.UsageError("name a SITE, or pass --demo, but not both")
    if key and not cert:
        raise click.UsageError("--key needs --cert")
    address = Address(host, port, names, cert, key)
    if not root:
        from facevote_console.demo.running import run_demo

        return run_demo(address, models, profile, say)
    with closing(_open(root, models, profile)) as site, closing(Server(site, address)) as server:
        url = server.address.url()
        with site.db.write():
            site.db.set_fact("url", url)
        say(f"The console is at {url}")
        if not accounts.has_owner(site):
            secret = accounts.recover(site, TERMINAL, None)
            say(
                "Set the first owner's password with this link. It works once:",
                f"{url}/welcome/{secret}",
            )
        if address.is_secure and not cert:
            say(
                "Your browser will ask about the console's own certificate. Its SHA-256 is",
                fingerprint(site.folder.certificate),
            )
        server.run()


def _settled(root: Path) -> Path:
    """Return `root`, once a restore that was killed there has been finished or cleared away."""
    drafts.settle(root.resolve().parent)
    return root


def _open(root: Path, models: Path | None, profile: str | None) -> Site:
    site = Site.open_or_make(_settled(root), models)
    if profile:
        preferences.change(site, TERMINAL, profile=profile)
    return site


@click.command("import")
@site_argument
@list_options
@click.option(
    "--photos", type=PATH, metavar="DIR", help="A folder for each person, who must have agreed."
)
@click.option(
    "--add-people", is_flag=True, help="From folders that match nobody, even after a list."
)
@click.option(
    "--config", type=PATH, metavar="door.toml", help="A door's rules, and the way to its log."
)
@click.option("--log", type=PATH, metavar="FILE", help="Its audit log, if that is elsewhere.")
@click.option("--door", default="", help="What to call that door.  [default: Front door]")
@click.option("--replace-rules", is_flag=True, help="Even of a door that is run from the console.")
@models_option
@profile_option
def import_(
    root: Path,
    list_: Path | None,
    photos: Path | None,
    add_people: bool,
    config: Path | None,
    log: Path | None,
    door: str,
    replace_rules: bool,
    models: Path | None,
    profile: str | None,
    **about_list: Any,
) -> None:
    """Copy what you had into SITE, which is made if it is new. It can be run again."""
    options = ListOptions(**about_list)
    if not (list_ or photos or config or log):
        raise click.UsageError("name --list, --photos, --config or --log")
    if any(options) and not list_:
        given = next(name for name, value in about_list.items() if value)
        raise click.UsageError(f"--{given.replace('_', '-')} needs --list")
    if list_ and (config or log):
        raise click.UsageError("import --config and --log first, and the --list afterwards")
    if options.dry_run and (photos or profile):
        raise click.UsageError("--dry-run is for a --list alone")
    if (door and not (config or log)) or (replace_rules and not config):
        raise click.UsageError("--door needs --config or --log, and --replace-rules needs --config")
    if add_people and not photos:
        raise click.UsageError("--add-people needs --photos")
    if list_ and not list_.is_file():
        raise FacevoteError(f"there is no file {list_}")
    with TemporaryDirectory() as scratch:
        is_trial = options.dry_run and not _settled(root).exists()  # a dry run makes no site
        with closing(_open(Path(scratch) if is_trial else root, models, profile)) as site:
            if config and not replace_rules:
                check_rules_are_free(site, door)
            for line in import_list(site, list_, options) if list_ else ():
                say(line)
            others = photos, config, log, door
            adds_people = add_people or not (list_ or has_listed_people(site))
            for line in import_standalone(site, TERMINAL, *others, adds_people=adds_people):
                say(line)
    if photos or config or log:
        pairing = ", and pair the door on its page." if config or log else ""
        say(f"Next: facevote serve {root}{pairing}")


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
    if not _settled(root).exists():
        tell(f"There was no {root}, so this is a new site.")
    with closing(Site.open_or_make(root)) as site:
        say(tokens.add_token(site, TERMINAL, name, role, days))


@click.command()
@site_argument
@click.argument("account", required=False)
@click.option("--reset-codes", is_flag=True, help="Also take away its one-time codes.")
def recover(root: Path, account: str | None, reset_codes: bool) -> None:
    """Print a one-time link with which ACCOUNT, or the only owner, sets a new password."""
    with closing(Site(_settled(root))) as site:
        url = site.db.fact("url") or f"http://127.0.0.1:{PORT}"
        say(f"{url}/welcome/{accounts.recover(site, TERMINAL, account, reset_codes)}")


@click.command()
@site_argument
@click.option("-o", "--output", type=PATH, required=True, metavar="FILE")
def backup(root: Path, output: Path) -> None:
    """Save SITE as one file, also while it runs. The file holds faces, and the doors' secrets."""
    check_output(output)
    with closing(Site(_settled(root))) as site:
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
