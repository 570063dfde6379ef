"""How a door is doing, for its console."""

from collections.abc import Iterator
from functools import cache
from importlib.metadata import version

from facevote_access.events import Code
from facevote_access.protocol import ENFORCED, Status
from facevote_device.app.run_events import standing_faults
from facevote_device.gate.gate import Gate
from facevote_device.hardware.readers.reader import RunningReader
from facevote_device.rules.rulebook import Setup
from facevote_device.system.clock import Clock
from facevote_device.vision.health import in_words

installed = cache(version)


def status(setup: Setup, gate: Gate, readers: list[RunningReader], clock: Clock) -> Status:
    rules, lock = setup.rules, gate.lock and gate.lock.state
    return Status(
        "live",
        installed("facevote"),
        clock.calendar().timestamp(),
        rules.revision,
        setup.recognizer.checksum,
        has_lock=setup.settings.lock is not None,
        allows_unlock=rules.console_unlock,
        has_own_rules=rules.own.limits_anyone,
        checks_pictures=setup.settings.recognition.require_spoof_check,
        reads=setup.settings.reads,
        shown_card=gate.factors.memory.card,
        is_unlocked=bool(lock and lock.unlocked_until is not None),
        is_open=lock.is_open if lock else None,
        troubles=tuple(_troubles(setup, gate, readers)),
        needs_turn=setup.settings.recognition.needs_turn,
        infrared_face=rules.infrared_face,
        enforces=ENFORCED,
        is_time_known=clock.known_time() is not None,
        is_awaiting_turn=gate.is_asking_for_turn(),
    )


def _troubles(setup: Setup, gate: Gate, readers: list[RunningReader]) -> Iterator[tuple[Code, str]]:
    yield from ((event.code, event.reason) for event in standing_faults(setup))
    causes = gate.view_faults()
    for code in sorted(gate.conditions() - {"locked-down"}):
        if code != "scene-unknown" or setup.settings.recognition.require_spoof_check:
            yield code, causes.get(code) or in_words(code)
    yield from (("reader", fault) for reader in readers if (fault := reader.fault))
    if (speaker := gate.speaker) and (fault := speaker.fault):
        yield "listener", fault
    if gate.journal.is_failing:
        yield "log", "the audit log cannot be written"
