"""How a door is doing, for its console."""

from collections.abc import Iterator
from functools import cache
from importlib.metadata import version

from facevote_device.app.news import standing_faults
from facevote_device.config.rulebook import Setup
from facevote_device.events import Code
from facevote_device.gate import Gate
from facevote_device.protocol import Status
from facevote_device.system.clock import Clock
from facevote_device.vision.health import in_words
from facevote_device.vision.lookout import Lookout

installed = cache(version)


def status(setup: Setup, gate: Gate, lookout: Lookout, clock: Clock) -> Status:
    rules, lock = setup.rules, gate.lock and gate.lock.state
    return Status(
        "live",
        installed("facevote"),
        clock.calendar().timestamp(),
        rules.site.revision if rules.site else "",
        setup.recognizer.checksum,
        has_lock=setup.settings.lock is not None,
        allows_unlock=rules.console_unlock,
        has_own_rules=rules.has_own_limits,
        checks_pictures=setup.settings.recognition.require_spoof_check,
        is_unlocked=bool(lock and lock.unlocked_until is not None),
        is_open=lock.is_open if lock else None,
        troubles=tuple(_troubles(setup, gate, lookout)),
    )


def _troubles(setup: Setup, gate: Gate, lookout: Lookout) -> Iterator[tuple[Code, str]]:
    yield from ((event.code, event.reason) for event in standing_faults(setup))
    yield from (
        (alarm, in_words(alarm)) for alarm in list(gate.lock.state.alarms if gate.lock else ())
    )
    if fault := lookout.health.fault:
        yield fault, in_words(fault)
    elif setup.settings.recognition.require_spoof_check and lookout.scene.is_lost:
        yield "scene-unknown", "the view is not the scene that the door knows"
    if gate.journal.is_failing:
        yield "log", "the audit log cannot be written"
