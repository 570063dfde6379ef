"""The pair command."""

import re
from contextlib import suppress
from importlib.resources import files
from pathlib import Path

import click

from facevote.cli.terminal import PATH, say, tell
from facevote.summary import plural
from facevote_device.audit import overdue
from facevote_device.rules.loading import INSTALLED_MODEL
from facevote_device.rules.rulebook import Rulebook
from facevote_device.settings.reading import INSTALLED, load_settings, log_path
from facevote_device.settings.schema import Access, Settings
from facevote_device.state.clock import DoorClock
from facevote_device.state.folder import DISOWNED, KEYS, PAIRING, REVISION, SIGNS, DoorState
from facevote_device.state.revision import read_revision
from facevote_device.sync import former_revision
from facevote_device.sync.console_client import Disowned, LinkError, Unrecognised
from facevote_device.sync.pairing import catch_up, greet, keep_pairing
from facevote_models.errors import FacevoteError
from facevote_models.private import check_writable, private_folder, write_private


@click.command()
@click.argument("url", required=False)
@click.argument("code", nargs=-1)
@click.option("--into", type=PATH, metavar="DIR", help="[default: the installed door's folders]")
@click.option("--undo", is_flag=True, help="Forget the console. Then deploy a model of your own.")
def pair(url: str | None, code: tuple[str, ...], into: Path | None, undo: bool) -> None:
    """Give this door a console, with the CODE from its Doors page.

    With no URL and CODE, it fetches what a door that is paired but not running has missed.
    """
    if not (into or INSTALLED.exists()):
        raise FacevoteError("no door is installed here: name a folder for one, with --into DIR")
    model = into / "model.onnx" if into else INSTALLED_MODEL
    config = into / "door.toml" if into else INSTALLED
    state = DoorState(config)
    if undo:
        with suppress(OSError, FacevoteError):  # a damaged state must not keep a door paired
            _note_names(config)
        # Its old keys go too, since they know of no revocation since the pairing.
        for name in (KEYS, PAIRING, REVISION, DISOWNED, SIGNS):
            state.remove(name)
        former_revision.forget(state)
        say(
            "This door has no console now. No face opens it until you deploy a model to it.",
            "Any PINs and cards from before it was paired are gone: give them out again.",
        )
        return
    if url and code:
        _introduce(state, model, config, url, "".join(code))
    elif url or not state.pairing():
        raise click.UsageError("give the console's URL and the CODE, as its Doors page shows them")
    settings = load_settings(config)
    try:
        catch_up(state, log_path(settings), until_trained=True)
    except (Disowned, Unrecognised):  # trying again would not help
        raise
    except LinkError as error:
        again = "facevote pair" + (f" --into {into}" if into else "")
        raise FacevoteError(f"{error}. The pairing stands: run `{again}` to go on") from None
    if _has_void_keys(state):
        say("This door's own PINs and cards work no longer; `facevote import` brings them in.")
    if _has_rules(settings):
        say(f"The rules in {config} still apply too. Take them out to leave it all to the console.")
    _tell_what_will_go(state, log_path(settings))
    start = (
        f"facevote door {model} --config {config}" if into else "sudo systemctl restart facevote"
    )
    say(f"The door is up to date. Set its camera and lock in {config}, and start it:", f"  {start}")


def _tell_what_will_go(state: DoorState, log: Path) -> None:
    """Say what the door will delete from its log once it runs, while there is time to copy it."""
    data = state.read(REVISION)
    retention = read_revision(data).revision.retention if data else None
    if retention is None or not retention.is_agreed:
        return
    going = overdue.count(log, retention, DoorClock(state).known_time())
    if any(going):
        say(
            f"This door's log holds {plural(going.events, 'event')} and "
            f"{plural(going.snapshots, 'snapshot')} that its console would not keep.",
            "The door deletes them when it next starts, or in a day if it is running.",
            f"To keep them, copy {log} first, or have the console keep more.",
        )


def _introduce(state: DoorState, model: Path, config: Path, url: str, code: str) -> None:
    """Pair the door. A code works once, so all that can fail is tried before it is spent."""
    check_writable(private_folder(model.parent) / model.name)
    if config.exists():
        load_settings(config)
    _note_names(config)
    pairing, name = greet(url, code)
    if not config.exists():
        write_private(config, _starter().encode())
    keep_pairing(state, pairing)
    tell(f'Paired as "{name}". Waiting for its rules and its model...')


def _note_names(config: Path) -> None:
    """Tie the door's own rules to ids, before the revision that says whom they mean is dropped."""
    rulebook = Rulebook(config)
    rulebook.learn()
    rulebook.keep()


def _starter() -> str:
    """Return the starter settings, less the part on who gets in, with the log beside them."""
    text = (files("facevote_device") / "door.toml").read_text("utf-8")
    text = text[: text.index("[access]")] + text[text.index("# Hours in which") :]
    return re.sub(r"# (path = \S+).*", r"\1", text)


def _has_void_keys(state: DoorState) -> bool:
    own = state.keys()
    if not own or not own.holders:
        return False
    return own.salt != read_revision(state.read(REVISION) or b"").revision.salt


def _has_rules(settings: Settings) -> bool:
    plain = Access(settings.access.timezone)
    return bool(settings.groups or settings.people) or settings.access != plain
