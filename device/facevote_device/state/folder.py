"""What a door keeps for itself, where no edit of its settings can reach.

memory.json    the roster, the console's members, and the model that the door last ran
wiring.json    the last good settings of a live door, less the rules
scene          the empty view, in each kind of light
revoked/       whom `facevote revoke` refused; see `revocations`
keys.json      digests of the PINs and cards of a door with no console
clock.json     what the door has learnt of its clock
guesses.json, used.json   see `counters`
ended.json     what may not stand open again; see `endings`
card-wanted, card.json    see `shown_cards`
pairing.json   its console's address and certificate, and this door's secret
revision       the console's latest rules
former-revision   the rules from before a new pairing, which are shown and never obeyed
disowned       is there while the console denies this door
signs          is there once the console is known to sign such a denial
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal, TypeVar

import msgspec
import platformdirs
from msgspec import Struct, field
from msgspec.structs import replace

from facevote_access.redaction import name_hash
from facevote_device.settings.reading import load_settings
from facevote_device.settings.schema import Settings, SettingsError
from facevote_device.state.members import Members
from facevote_device.state.own_keys import OwnKeys
from facevote_device.state.roster import Roster
from facevote_device.system.owner import share_with_folder
from facevote_models.private import private_folder, sync_folder, write_private

Stored = TypeVar("Stored", "Memory", "LastGood", "Pairing", "OwnKeys")
KEYS, CARD, REVOKED = "keys.json", "card.json", "revoked"
PAIRING, REVISION, DISOWNED, SIGNS = "pairing.json", "revision", "disowned", "signs"


class Memory(Struct):
    version: Literal[1] = 1  # of the whole folder
    model: bytes | None = None  # its path
    roster: Roster = field(default_factory=dict)
    members: Members | None = None  # once the door has had a console


class LastGood(Struct):
    model: bytes
    settings: Settings


class Pairing(Struct, frozen=True):
    url: str
    certificate: str | None  # its SHA-256; None on loopback
    secret: bytes


def state_folder(config: Path | None) -> Path:
    """Return the state's folder. It follows from the settings' path, whatever they say."""
    if config is None:
        return platformdirs.user_state_path("facevote") / "door.state"
    folder = config.absolute().parent.resolve()
    if folder.parts[-2:] == ("etc", "facevote"):  # the service may not write there
        folder = folder.parents[1] / "var/lib/facevote"
    own = folder / f"{config.stem}.state"
    if config.is_symlink() and not own.exists() and config.exists():
        target = state_folder(config.resolve())
        if target.exists():
            return target
    return own


class DoorState:
    def __init__(self, config: Path | None) -> None:
        self.config, self.folder = config, state_folder(config)
        self.revoked_folder = self.folder / REVOKED

    def memory(self) -> Memory:
        return self._read("memory.json", Memory) or Memory()

    def has_memory(self, kept: bytes | None) -> bool:
        """Say whether the stored memory is still the one for which `keep_memory` returned this."""
        return kept is not None and self.read("memory.json") == kept

    def keep_memory(self, memory: Memory) -> bytes:
        """Store it, and return what `put_back` needs to store it again."""
        data = msgspec.json.encode(memory, order="sorted")
        self.put_back(data)
        return data

    def put_back(self, memory: bytes) -> None:
        self.write("memory.json", memory)

    def last_good(self) -> LastGood | None:
        try:
            return self._read("wiring.json", LastGood)
        except SettingsError:
            return None

    def keep_wiring(self, model: Path, settings: Settings) -> None:
        stored = LastGood(os.fsencode(model), settings.wiring)
        self.write("wiring.json", msgspec.json.encode(stored))

    def keys(self) -> OwnKeys | None:
        keys = self._read(KEYS, OwnKeys)
        if keys and keys.version == 1:
            keys.replace_digits_with_labels()
        return keys

    def keep_keys(self, keys: OwnKeys) -> None:
        self.write(KEYS, msgspec.json.encode(replace(keys, version=2)))

    def forget_card_digits(self) -> None:
        """Rewrite the files in which an earlier release kept the last digits of cards."""
        self.remove(CARD)
        if (keys := self.keys()) and keys.version == 1:
            self.keep_keys(keys)

    def forget_keys(self, hashes: set[str]) -> None:
        self.remove(CARD)
        if keys := self.keys():
            keys.holders = [each for each in keys.holders if name_hash(each.name) not in hashes]
            self.keep_keys(keys)

    def pairing(self) -> Pairing | None:
        return self._read(PAIRING, Pairing)

    def is_paired(self) -> bool:
        return os.path.lexists(self.folder / PAIRING)

    def wiring(self) -> Settings:
        """Return the settings or, while they are faulty, the wiring that the door runs on."""
        try:
            return load_settings(self.config)
        except SettingsError:
            if stored := self.last_good():
                return stored.settings
            raise

    def has_run(self) -> bool:
        return bool(self.last_good() or self.memory().model)

    def model(self) -> Path | None:
        """Return the model that the door last ran or replayed, or else the only one at hand."""
        stored = self.last_good() or self.memory()
        if stored.model and Path(os.fsdecode(stored.model)).exists():
            return Path(os.fsdecode(stored.model))
        at_hand = list(self.folder.parent.glob("*.onnx"))
        return at_hand[0] if len(at_hand) == 1 else None

    def read(self, name: str) -> bytes | None:
        with self._explained(path := self.folder / name):
            return path.read_bytes() if path.exists() else None

    def write(self, name: str, data: bytes) -> None:
        self._write(self.folder / name, data)

    def remove(self, name: str) -> None:
        with self._explained(path := self.folder / name):
            if path.exists():
                path.unlink()
                sync_folder(path.parent)

    def revoked(self) -> dict[str, str]:
        """Return the revoked names by their hashes. An erased person's name is empty."""
        return {file: name for file, name in self.revoked_files().items() if "." not in file}

    def revoked_files(self) -> dict[str, str]:
        with self._explained(self.revoked_folder):
            files = self.revoked_folder.iterdir() if self.revoked_folder.exists() else ()
            return {
                file.name: file.read_text("utf-8", "replace")
                for file in files
                if not file.name.startswith(".")
            }

    def revoke(self, name: str, keep_name: bool = True) -> None:
        self._write(self.revoked_folder / name_hash(name), name.encode() if keep_name else b"")

    def _read(self, name: str, kind: type[Stored]) -> Stored | None:
        with self._explained(self.folder / name):
            data = self.read(name)
            return None if data is None else msgspec.json.decode(data, type=kind)

    def _write(self, path: Path, data: bytes) -> None:
        if path.exists() and path.read_bytes() == data:
            return
        for folder in (self.folder, path.parent):
            if not folder.exists():
                share_with_folder(private_folder(folder))
                sync_folder(folder.parent)
        write_private(path, data)
        with suppress(FileNotFoundError):  # a running door may have taken a question already
            share_with_folder(path)

    @contextmanager
    def _explained(self, path: Path) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            problem = f"{error.strerror}; use sudo, or give it to the user who runs the door"
            raise SettingsError(f"{path}: {problem}") from None
        except msgspec.DecodeError:
            raise SettingsError(
                f"{path} is damaged, or a newer facevote's. Delete it, which forgets former names, "
                "and restart the door"
            ) from None
