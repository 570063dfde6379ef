"""What a door keeps for itself, where no edit of its settings can reach.

memory.json    the roster, and the model that the door last ran
wiring.json    the last good settings of a live door, less the rules
scene          the empty view, in each kind of light
revoked/HASH   an empty file or a name, for each person whom `facevote revoke` refused
pairing.json   its console's address and certificate, and this door's secret
keys.json      digests of the PINs and cards of a door with no console
guesses.json, used.json, agreed.json, card.json     see `remembering`
revision       the console's last word; `disowned` stands beside it if the console denies this door
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal, TypeVar

import msgspec
import platformdirs
from msgspec import Struct, field

from facevote_access.redaction import name_hash
from facevote_device.settings.reading import load_settings
from facevote_device.settings.schema import Settings, SettingsError
from facevote_device.state.roster import Roster
from facevote_device.system.owner import share_with_folder
from facevote_models.private import private_folder, sync_folder, write_private

Stored = TypeVar("Stored", "Memory", "LastGood", "Pairing", "OwnKeys")
KEYS = "keys.json"
PAIRING, REVISION, DISOWNED = "pairing.json", "revision", "disowned"


class Memory(Struct):
    version: Literal[1] = 1  # of the whole folder
    model: bytes | None = None  # its path
    roster: Roster = field(default_factory=dict)


class LastGood(Struct):
    model: bytes
    settings: Settings


class Pairing(Struct, frozen=True):
    url: str
    certificate: str | None  # its SHA-256; None on loopback
    secret: bytes


class OwnHolder(Struct):
    name: str
    has_face: bool  # then their keys end when they leave the model
    pin: str | None = None
    duress: str | None = None
    cards: dict[str, str] = field(default_factory=dict)  # the last digits of each
    lengths: dict[str, int] = field(default_factory=dict)  # of the pin, and of the duress


class OwnKeys(Struct):
    salt: bytes
    holders: list[OwnHolder] = field(default_factory=list)


def state_folder(config: Path | None) -> Path:
    """It follows from the settings' path alone, so it is found whatever they say."""
    if config is None:
        return platformdirs.user_state_path("facevote") / "door.state"
    folder = config.absolute().parent.resolve()
    if folder.parts[-2:] == ("etc", "facevote"):  # the service may not write there
        folder = folder.parents[1] / "var/lib/facevote"
    own = folder / f"{config.stem}.state"
    if config.is_symlink() and not own.exists() and config.exists():
        return target if (target := state_folder(config.resolve())).exists() else own
    return own


class DoorState:
    def __init__(self, config: Path | None) -> None:
        self.config, self.folder = config, state_folder(config)
        self.revoked_folder = self.folder / "revoked"

    def memory(self) -> Memory:
        return self._read("memory.json", Memory) or Memory()

    def keep_memory(self, memory: Memory) -> bytes:
        self._write(
            self.folder / "memory.json", data := msgspec.json.encode(memory, order="sorted")
        )
        return data

    def put_back(self, memory: bytes, revoked: dict[str, str]) -> None:
        for hashed, name in revoked.items():
            self._write(self.revoked_folder / hashed, name.encode())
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
        return self._read(KEYS, OwnKeys)

    def keep_keys(self, keys: OwnKeys) -> None:
        self.write(KEYS, msgspec.json.encode(keys))

    def forget_keys(self, hashes: set[str]) -> None:
        if keys := self.keys():
            keys.holders = [each for each in keys.holders if name_hash(each.name) not in hashes]
            self.keep_keys(keys)

    def pairing(self) -> Pairing | None:
        return self._read(PAIRING, Pairing)

    def wiring(self) -> Settings:
        """The settings or, while they are faulty, the wiring that the door runs on."""
        try:
            return load_settings(self.config)
        except SettingsError:
            if stored := self.last_good():
                return stored.settings
            raise

    def has_run(self) -> bool:
        return bool(self.last_good() or self.memory().model)

    def model(self) -> Path | None:
        """The one that the door runs, or last replayed. Before that, the only one at hand."""
        stored = self.last_good() or self.memory()
        if stored.model and (path := Path(os.fsdecode(stored.model))).exists():
            return path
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
                sync_folder(self.folder)

    def revoked(self) -> dict[str, str]:
        """Names by their hashes. An erased person's name is empty."""
        with self._explained(self.revoked_folder):
            files = self.revoked_folder.iterdir() if self.revoked_folder.exists() else ()
            return {
                file.name: file.read_text("utf-8", "replace")
                for file in files
                if not file.name.startswith(".")
            }

    def revoke(self, name: str, keep_name: bool = True) -> None:
        self._write(self.revoked_folder / name_hash(name), name.encode() * keep_name)

    def restore(self, hashed: str) -> None:
        (self.revoked_folder / hashed).unlink()
        sync_folder(self.revoked_folder)

    def _read(self, name: str, kind: type[Stored]) -> Stored | None:
        with self._explained(self.folder / name):
            return (
                None if (data := self.read(name)) is None else msgspec.json.decode(data, type=kind)
            )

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
