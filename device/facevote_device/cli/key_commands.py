"""The commands for a door with no console: pin, card; and for any door: secure-reader."""

import time
from pathlib import Path

import click

from facevote.cli.terminal import say, tell
from facevote.summary import plural
from facevote_access.keys import card_ending, card_number, key_digest
from facevote_access.protocol import ShownCard
from facevote_device.admin.local_credentials import LocalCredentials
from facevote_device.cli.options import config_option, model_option
from facevote_device.hardware.readers.reader import explain
from facevote_device.settings.reading import load_settings
from facevote_device.state.counters import CARD, GUESSES, recall
from facevote_device.state.folder import DoorState
from facevote_models.errors import FacevoteError
from facevote_models.names import suggestion

SHOWN_WITHIN = 60  # seconds

no_face_option = click.option(
    "--no-face", is_flag=True, help="NAME is a member who is not in the model."
)


@click.command()
@click.argument("name", required=False)
@click.option("--duress", is_flag=True, help="Their second PIN, which also raises a silent alarm.")
@click.option("--choose", is_flag=True, help="Ask for one, in place of making one up.")
@click.option("--remove", is_flag=True, help="Take it away. Without --duress, both go.")
@click.option("--clear-pause", is_flag=True, help="Forgive all wrong PINs so far.")
@no_face_option
@config_option
@model_option
def pin(
    name: str | None,
    duress: bool,
    choose: bool,
    remove: bool,
    clear_pause: bool,
    no_face: bool,
    config: Path | None,
    model: Path | None,
) -> None:
    """Give NAME a PIN, in place of any that they had. It is shown only now."""
    if clear_pause == (name is not None):
        raise click.UsageError("give a NAME, or --clear-pause")
    if name is None:
        state = DoorState(config)
        if not state.has_run():
            raise FacevoteError("no door has run on these settings: name the door's --config")
        state.remove(GUESSES)
        return say("PINs are no longer paused.")
    member = LocalCredentials(name, config, model, no_face)
    kind = "duress PIN" if duress else "PIN"
    if remove:
        member.remove_pin(duress)
        return say(f"{member.name} has no {kind} now.")
    typed = click.prompt("PIN", hide_input=True, confirmation_prompt=True) if choose else None
    given = member.give_pin(duress, typed)
    tell(f"The {kind} of {member.name} is set. They type it, then # or Enter.")
    if not choose:
        say(given)


@click.command()
@click.argument("name")
@click.argument("number", nargs=-1)
@click.option(
    "--remove", is_flag=True, help="Take that card away, or with no NUMBER, all of theirs."
)
@no_face_option
@config_option
@model_option
def card(
    name: str,
    number: tuple[str, ...],
    remove: bool,
    no_face: bool,
    config: Path | None,
    model: Path | None,
) -> None:
    """Give NAME a card. With no NUMBER, it is the next unknown one that the running door reads."""
    member, typed = LocalCredentials(name, config, model, no_face), "".join(number)
    if remove:
        return say(f"Took {plural(member.remove_cards(typed), 'card')} from {member.name}.")
    if typed:
        digits = card_number(typed)
        digest, ending = key_digest("card", digits, member.salt), card_ending(digits)
    else:
        shown = _shown(member)
        digest, ending = shown.digest, shown.ending
        click.confirm(f"Give the card that ends in {ending} to {member.name}?", True, abort=True)
    member.give_card(digest, ending)
    say(f"{member.name} now has the card that ends in {ending}.")


def _shown(member: LocalCredentials) -> ShownCard:
    member.save()
    time.sleep(1)  # for the door to take up a new salt
    member.state.remove(CARD)
    tell("Show the card at the door now.")
    deadline = time.monotonic() + SHOWN_WITHIN
    while time.monotonic() < deadline:
        if found := recall(member.state, CARD, ShownCard | None, None, None):
            return found
        time.sleep(0.1)
    raise FacevoteError(
        "no unknown card was shown. Is the door running, and is the card somebody's?"
    )


@click.command("secure-reader")
@click.argument("name")
@config_option
def secure_reader(name: str, config: Path | None) -> None:
    """Give the OSDP reader NAME, which is in install mode, its key from the settings."""
    from facevote_device.hardware.readers.osdp import OsdpReader

    readers = {title: x for title, x in load_settings(config).readers.items() if x.kind == "osdp"}
    if name not in readers:
        raise FacevoteError(f'the settings have no OSDP reader "{name}"{suggestion(name, readers)}')
    try:
        for gives_key in (True, False):
            OsdpReader(readers[name], gives_key).close()
    except BlockingIOError:
        raise FacevoteError("the door is using this reader: stop it first") from None
    except (OSError, FacevoteError) as error:
        raise FacevoteError(f"{name}: {explain(error)}") from None
    say(f"{name} has its key, and the secure channel works.")
