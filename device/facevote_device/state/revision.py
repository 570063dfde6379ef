"""What a door's console last said, and how that changes its model's names and its settings."""

from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from facevote.recognizer import Recognizer
from facevote_access.policy import Policy
from facevote_access.protocol import OwnRules, Revision, digest
from facevote_access.revisions import site_policy
from facevote_device.settings.schema import Settings, SettingsError
from facevote_device.state.folder import DISOWNED, REVISION, DoorState


class ReceivedRevision(NamedTuple):
    data: bytes
    revision: Revision
    digest: str
    policy: Policy
    names: dict[str, str]  # by id


def read_revision(data: bytes) -> ReceivedRevision:
    try:
        revision = msgspec.msgpack.decode(data, type=Revision)
        names = {member.id: member.name for member in revision.members}
        return ReceivedRevision(data, revision, digest(data), site_policy(revision), names)
    except (ValueError, KeyError, msgspec.DecodeError) as error:
        raise SettingsError(f"the console's rules cannot be read: {error}") from None


class ConsoleRules:
    """The console's latest revision. It takes effect even if it cannot be saved."""

    def __init__(self, state: DoorState) -> None:
        self._state = state
        self.latest: ReceivedRevision | None = None  # the link's thread brings it
        self.received: ReceivedRevision | None = None  # the latest, when the rules were last read
        self.is_paired = self.is_disowned = False
        self.own: bytes | None = None  # the door's own rules, for the link to send

    def recall(self) -> None:
        """Take up the latest revision, or after a restart the stored one."""
        self.is_paired = self._state.pairing() is not None
        if not self.is_paired:
            self.latest = self.own = None
        elif not self.latest and (data := self._state.read(REVISION)):
            self.is_disowned = self._state.read(DISOWNED) is not None
            self.latest = read_revision(data)
        self.received = self.latest

    def hear(self, revision: bytes | None) -> None:
        """Take in the console's answer. That it answers shows that it knows this door."""
        if revision:
            self.latest = read_revision(revision)
        self.is_disowned = False

    def disown(self) -> None:
        self.is_disowned = True

    def report(self, own: OwnRules | None) -> None:
        """Have the link send these. With None, the console keeps whatever it has."""
        self.own = None if own is None else msgspec.msgpack.encode(own, order="deterministic")

    def is_unpaired(self, model: Recognizer) -> bool:
        """Say whether the door has lost its console. Being given to nobody looks the same."""
        if not self.is_paired:
            return model.metadata.site is not None
        if self.is_disowned or not self.received:
            return True
        return not (self.received.revision.permits or self.received.revision.passes)

    def names(self, model: Recognizer) -> Recognizer:
        """Return the model with today's names."""
        if not model.metadata.site:
            return model
        return model.renamed(self.received.names if self.received else {})

    def check(self, model: Recognizer) -> None:
        """Raise unless model and revision go together. A console's model never works alone."""
        if not self.is_paired:
            if model.metadata.site:
                raise SettingsError("the model is a console's, and this door is not paired")
        elif self.is_disowned:
            raise SettingsError("the console no longer knows this door: pair it again")
        elif not self.received or self.received.revision.site != model.metadata.site:
            raise SettingsError("the door has yet to receive its console's rules and model")

    def amend(self, settings: Settings) -> Settings:
        """Return the settings with what the console adds to them."""
        if not self.received:
            return settings
        revision, recognition, modes = self.received.revision, settings.recognition, settings.modes
        if modes.infrared_face is None:
            modes = replace(modes, infrared_face=revision.infrared_face)
        if not revision.infrared_with_pin:
            modes = replace(modes, infrared_with_pin=False)
        is_governed = revision.retention is not None and revision.retention.is_agreed
        snapshots = revision.keeps_snapshots or (settings.log.snapshots and not is_governed)
        return replace(
            settings,
            recognition=replace(recognition, zone=revision.zone or recognition.zone),
            log=replace(settings.log, snapshots=snapshots),
            modes=modes,
        )
