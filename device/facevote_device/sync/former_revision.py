"""The revision that a door had before it was paired again.

The door never obeys it. It is kept for a restored console, which may have forgotten an erasure or
a revocation, and it is deleted once the new console has sent rules, because it holds names.
"""

from contextlib import suppress

from facevote_device.settings.schema import SettingsError
from facevote_device.state.folder import REVISION, DoorState
from facevote_device.state.revision import ReceivedRevision, read_revision

FORMER_REVISION = "former-revision"


def set_aside(state: DoorState) -> None:
    """Take the revision out of force. With none, what an unfinished pairing set aside stays."""
    if data := state.read(REVISION):
        state.write(FORMER_REVISION, data)
    state.remove(REVISION)


def recall(state: DoorState) -> ReceivedRevision | None:
    """Return the revision that was set aside, or None if it is missing or damaged."""
    if data := state.read(FORMER_REVISION):
        with suppress(SettingsError):
            return read_revision(data)
    return None


def forget(state: DoorState) -> None:
    state.remove(FORMER_REVISION)
