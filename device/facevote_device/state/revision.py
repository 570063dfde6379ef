"""What a door's console last said, and how that changes its model's names and its settings."""

from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from facevote.recognizer import Recognizer
from facevote_access.policy import Policy
from facevote_access.protocol import Revision, digest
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
        self.latest: ReceivedRevision | None = None  # the link's thread sets it
        self.received: ReceivedRevision | None = None  # the latest, when the rules were last read
        self.is_paired = self.is_disowned = False

    def recall(self) -> None:
        self.is_paired = self._state.pairing() is not None
        if not self.is_paired:
            self.latest = None
        elif not self.latest and (data := self._state.read(REVISION)):
            self.is_disowned = self._state.read(DISOWNED) is not None
            self.latest = read_revision(data)
        self.received = self.latest

    def names(self, model: Recognizer) -> Recognizer:
        if not model.metadata.site:
            return model
        return model.renamed(self.received.names if self.received else {})

    def check(self, model: Recognizer) -> None:
        """A console's model says nothing of who was revoked, so it never works alone."""
        if not self.is_paired:
            if model.metadata.site:
                raise SettingsError("the model is a console's, and this door is not paired")
        elif self.is_disowned:
            raise SettingsError("the console no longer knows this door: pair it again")
        elif not self.received or self.received.revision.site != model.metadata.site:
            raise SettingsError("the door has yet to receive its console's rules and model")

    def amend(self, settings: Settings) -> Settings:
        if not self.received:
            return settings
        revision, recognition, modes = self.received.revision, settings.recognition, settings.modes
        if modes.infrared_face is None:
            modes = replace(modes, infrared_face=revision.infrared_face)
        if not revision.infrared_with_pin:
            modes = replace(modes, infrared_with_pin=False)
        return replace(
            settings,
            recognition=replace(recognition, zone=revision.zone or recognition.zone),
            log=replace(settings.log, snapshots=settings.log.snapshots or revision.keeps_snapshots),
            modes=modes,
        )
