"""How a door is doing, for its console."""

from collections.abc import Iterator
from functools import cache
from importlib.metadata import version

from facevote_access.events import Code
from facevote_access.protocol import ENFORCED, LogState, Status
from facevote_device.app.core import Core
from facevote_device.app.peripherals import Peripherals
from facevote_device.app.run_events import standing_faults
from facevote_device.vision.health import in_words

_installed_version = cache(version)


def status(core: Core, peripherals: Peripherals, run: str) -> Status:
    """`run` is a random word, which is new at each start of the door."""
    setup, gate = core.rules.setup, core.gate
    rules, settings = setup.rules, setup.settings
    return Status(
        "live",
        _installed_version("facevote"),
        core.clock.calendar().timestamp(),
        rules.revision,
        setup.recognizer.checksum,
        has_lock=settings.lock is not None,
        allows_unlock=rules.console_unlock,
        has_own_rules=rules.own.limits_anyone,
        checks_pictures=settings.recognition.require_spoof_check,
        reads=settings.reads,
        shown_card=gate.factors.shown_card,
        known_card=gate.factors.known_card,
        is_unlocked=gate.is_unlocked(),
        is_open=gate.is_open(),
        troubles=tuple(_troubles(core, peripherals)),
        needs_turn=settings.recognition.needs_turn,
        infrared_face=rules.infrared_face,
        enforces=ENFORCED,
        is_time_known=core.clock.known_time() is not None,
        is_awaiting_turn=gate.is_asking_for_turn(),
        run=run,
        log=LogState(settings.log.days),
        learns=True,
        can_ring=True,
        sends_pictures=True,
        opening=gate.open_state(),
    )


def _troubles(core: Core, peripherals: Peripherals) -> Iterator[tuple[Code, str]]:
    setup, causes = core.rules.setup, core.monitor.faults
    for event in standing_faults(setup):
        yield event.code, event.reason
    for code in sorted(core.gate.conditions() - {"locked-down"}):
        if code != "scene-unknown" or setup.settings.recognition.require_spoof_check:
            yield code, causes.get(code) or in_words(code)
    for alarm in peripherals.tamper_alarms:
        yield "tamper", alarm
    for fault in peripherals.reader_faults:
        yield "reader", fault
    if speaker_fault := peripherals.speaker_fault:
        yield "listener", speaker_fault
    if core.reporter.journal.is_failing:
        yield "log", "the audit log cannot be written"
