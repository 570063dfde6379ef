"""The command that copies a list, photos, rules or a log into a site."""

from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from facevote.cli.terminal import PATH, say
from facevote_console.cli.options import (
    models_option,
    open_site,
    profile_option,
    settled,
    site_argument,
)
from facevote_console.importers.lists.command import ListOptions, import_list, list_options
from facevote_console.importers.standalone import (
    check_rules_are_free,
    has_listed_people,
    import_standalone,
)
from facevote_console.site.core import TERMINAL
from facevote_models.errors import FacevoteError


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
        is_trial = options.dry_run and not settled(root).exists()  # a dry run makes no site
        with closing(open_site(Path(scratch) if is_trial else root, models, profile)) as site:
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
