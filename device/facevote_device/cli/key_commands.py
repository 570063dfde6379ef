"""The commands for a door with no console: pin, card; and for any door: secure-reader."""

import time
from pathlib import Path

import click

from facevote.cli.terminal import say, tell
from facevote.summary import plural
from facevote_access.card_digests import CardDigests, HashedCard, of_typed
from facevote_access.card_index import REPLACED
from facevote_access.cards import FORMATS, AmbiguousCard, Format, read_card
from facevote_access.keys import key_digest
from facevote_device.admin.local_credentials import LocalCredentials, own_cards
from facevote_device.cli.options import config_option, model_option
from facevote_device.hardware.readers.reader import explain
from facevote_device.settings.reading import load_settings
from facevote_device.state.counters import GUESSES
from facevote_device.state.folder import DoorState
from facevote_device.state.shown_cards import watching_for_cards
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
@click.argument("name", required=False)
@click.argument("number", nargs=-1)
@click.option("--format", type=click.Choice(list(FORMATS)), help="How NUMBER is to be read.")
@click.option("--label", help="Words that tell this card from their others.")
@click.option(
    "--remove",
    is_flag=True,
    help="Take that card away, or with no NUMBER or --label, all of theirs.",
)
@click.option("--whose", is_flag=True, help="Say whose a card is. Give no NAME.")
@no_face_option
@config_option
@model_option
def card(
    name: str | None,
    number: tuple[str, ...],
    format: Format | None,
    label: str | None,
    remove: bool,
    whose: bool,
    no_face: bool,
    config: Path | None,
    model: Path | None,
) -> None:
    """Give NAME a card. With no NUMBER, it is the next unknown one that the running door reads.

    NUMBER is written as on the card: 2773383, 042:20871 or 8A:41:0C:F3.
    """
    if whose and not remove:
        return _say_whose(DoorState(config), (name, *number) if name else (), format)
    if whose or name is None:
        raise click.UsageError("give a NAME, or --whose")
    member = LocalCredentials(name, config, model, no_face)
    hashed = _typed(number, format, member.salt) if number else None
    if remove:
        return say(f"Took {plural(member.remove_cards(hashed, label), 'card')} from {member.name}.")
    if hashed is None:
        member.save()
        time.sleep(1)  # for the door to take up a new salt
        hashed = _shown(member.state, must_be_unknown=True)
        click.confirm(f"Give the card that was just shown to {member.name}?", True, abort=True)
    given = member.give_card(hashed, label)
    say(f'{member.name} now has that card, with the label "{given.label}".')
    if given.has_replaced:
        say(REPLACED)


def _say_whose(state: DoorState, number: tuple[str, ...], format: Format | None) -> None:
    if state.is_paired():
        raise FacevoteError("this door has a console: ask there")
    keys = state.keys()
    if not keys:
        raise FacevoteError("this door has no cards: name the door's --config")
    hashed = _typed(number, format, keys.salt) if number else _shown(state, must_be_unknown=False)
    index = own_cards(state)
    for each in index.same(hashed):
        say(f'{each.holder} has it, with the label "{each.label}".')
    for each in index.alike(hashed):
        say(f'{each.holder} may have it, with the label "{each.label}".')
    if not (index.same(hashed) or index.alike(hashed)):
        say("Nobody has that card.")


def _typed(words: tuple[str, ...], format: Format | None, salt: bytes) -> HashedCard:
    try:
        card = read_card(" ".join(words), format)
    except AmbiguousCard as error:
        ways = "; or ".join(f"--format {x.format} for {x.understood}" for x in error.meanings)
        raise FacevoteError(f"that number has more than one meaning: pass {ways}") from None
    say(card.sentence)
    return of_typed(card, lambda text: key_digest("card", text, salt))


def _shown(state: DoorState, must_be_unknown: bool) -> HashedCard:
    with watching_for_cards(state, SHOWN_WITHIN) as cards:
        tell("Show the card at the door now.")
        for shown in cards:
            card = HashedCard(CardDigests(shown.digest, shown.number))
            if not (must_be_unknown and own_cards(state).same(card)):
                return card
    if must_be_unknown:
        raise FacevoteError(
            "no unknown card was shown. Is the door running, and is the card somebody's?"
        )
    raise FacevoteError("no card was shown. Is the door running?")


@click.command("secure-reader")
@click.argument("name")
@config_option
def secure_reader(name: str, config: Path | None) -> None:
    """Give the OSDP reader NAME, which is in install mode, its key from the settings."""
    from facevote_device.hardware.readers.osdp import give_key

    readers = {title: x for title, x in load_settings(config).readers.items() if x.kind == "osdp"}
    if name not in readers:
        raise FacevoteError(f'the settings have no OSDP reader "{name}"{suggestion(name, readers)}')
    try:
        give_key(readers[name])
    except BlockingIOError:
        raise FacevoteError("the door is using this reader: stop it first") from None
    except (OSError, FacevoteError) as error:
        raise FacevoteError(f"{name}: {explain(error)}") from None
    say(f"{name} has its key, and the secure channel works.")
