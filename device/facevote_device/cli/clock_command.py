"""The clock command."""

from pathlib import Path

import click

from facevote.cli.terminal import say
from facevote_device.admin.revoking import check_door_is_there
from facevote_device.cli.options import config_option
from facevote_device.diagnostics.clock_worth import MEND, worth
from facevote_device.settings.schema import Settings, SettingsError
from facevote_device.state.clock import DoorClock
from facevote_device.state.folder import DoorState


@click.command()
@click.option("--confirm", is_flag=True, help="Say that it is right, until the machine next boots.")
@config_option
def clock(confirm: bool, config: Path | None) -> None:
    """Say what this door's time is, and whether it is known."""
    state = DoorState(config)
    check_door_is_there(state)
    door_clock = DoorClock(state)
    if confirm:
        door_clock.confirm()
    say(f"It is {worth(door_clock, _settings(state))}.")
    if not door_clock.basis():
        say("Only people with no time limits get in, and every mode holds.", MEND)
    elif confirm and state.is_paired():
        say("Once a console whose time is known answers, the door goes by that.")


def _settings(state: DoorState) -> Settings:
    """Only their time zone is needed, so faulty ones stop nothing."""
    try:
        return state.wiring()
    except SettingsError:
        return Settings()
