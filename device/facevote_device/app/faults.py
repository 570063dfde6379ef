"""The faults that stand at a door, in words that name nobody, since a broker keeps them."""

from collections.abc import Iterable
from datetime import datetime

from facevote_access.decide import REASONS
from facevote_access.events import Code
from facevote_device.gate.gate import Gate
from facevote_device.hardware.readers.reader import RunningReader
from facevote_device.settings.schema import Settings


def public_faults(
    gate: Gate, settings: Settings, readers: Iterable[RunningReader], now: datetime | None
) -> dict[Code, str]:
    """Return each fault's cause by its code, with the gravest first. Any thread may ask."""
    faults: dict[Code, str] = {}
    if gate.rules.doubt is not None:
        faults["rules-in-doubt"] = REASONS["rules-in-doubt"]  # the doubt itself may quote a name
    if gate.lacks_spoof_check:
        faults["no-spoof-check"] = REASONS["no-spoof-check"]
    if gate.journal.is_failing:
        faults["log"] = "the audit log cannot be written"
    faults.update(gate.view_faults())
    if not settings.recognition.require_spoof_check:
        faults.pop("scene-unknown", None)  # this door admits faces without its scene
    if missing := gate.rules.needed(now) - {"face", *settings.reads}:
        lacking = "keypad" if "pin" in missing else "card reader"
        faults["reader"] = f"a mode needs a {lacking}, and [readers] has none"
    elif any(reader.fault for reader in readers):
        faults["reader"] = "a reader is unplugged or does not answer"
    if (speaker := gate.speaker) and speaker.fault:
        faults["listener"] = "the speaker cannot play its sound: facevote log says why"
    return faults
