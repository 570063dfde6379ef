"""Options that several commands share."""

from datetime import datetime

import click

from facevote.cli.terminal import PATH
from facevote_device.settings.reading import default_path


def moment(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        raise ValueError(f"{text!r} is not like 2027-03-01 or 2027-03-01T08:00") from None


config_option = click.option(
    "--config",
    type=PATH,
    default=default_path,
    metavar="door.toml",
    help="Settings.  [default: $FACEVOTE_CONFIG, or the installed ones]",
)
source_option = click.option(
    "--source", metavar="CAMERA|URL|FILE", help="In place of the settings' camera."
)
model_option = click.option(
    "--model", type=PATH, help="Check names against this one.  [default: the door's]"
)
