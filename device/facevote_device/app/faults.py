"""The faults that stand at a door, in words that name nobody, since a broker keeps them."""

from facevote_access.decide import REASONS
from facevote_access.events import Code
from facevote_device.app.core import Core


def public_faults(core: Core, has_reader_fault: bool, has_speaker_fault: bool) -> dict[Code, str]:
    """Return each fault's cause by its code, with the gravest first. Any thread may ask."""
    setup = core.rules.setup
    faults: dict[Code, str] = {}
    if setup.rules.doubt is not None:
        faults["rules-in-doubt"] = REASONS["rules-in-doubt"]  # the doubt itself may quote a name
    if setup.lacks_spoof_check:
        faults["no-spoof-check"] = REASONS["no-spoof-check"]
    if core.reporter.journal.is_failing:
        faults["log"] = "the audit log cannot be written"
    faults.update(core.monitor.faults)
    if not setup.settings.recognition.require_spoof_check:
        faults.pop("scene-unknown", None)  # this door admits faces without its scene
    if missing := setup.rules.needed(core.clock.known_time()) - {"face", *setup.settings.reads}:
        lacking = "keypad" if "pin" in missing else "card reader"
        faults["reader"] = f"a mode needs a {lacking}, and [readers] has none"
    elif has_reader_fault:
        faults["reader"] = "a reader is unplugged or does not answer"
    if has_speaker_fault:
        faults["listener"] = "the speaker cannot play its sound: facevote log says why"
    return faults
