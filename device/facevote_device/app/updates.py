"""Putting new rules, settings and models in force."""

from collections.abc import Callable

from facevote_access.events import Event
from facevote_access.rules import Rules
from facevote_device.app import run_events
from facevote_device.app.core import Core
from facevote_device.app.wiring import Wiring
from facevote_device.rules.rulebook import Doubt, Setup
from facevote_device.settings.schema import Settings
from facevote_device.system.memory import return_free_memory
from facevote_models.errors import FacevoteError


class Updater:
    """It runs on the main thread. `remember` is told of each setup that is not in doubt."""

    def __init__(
        self, core: Core, wiring: Wiring, remember: Callable[[Setup], None] = lambda _: None
    ) -> None:
        self._core, self._wiring, self._remember = core, wiring, remember
        self._report = core.reporter.report
        self._last_sure_rules: Rules | None = None

    def begin(self, fallback: Settings | None) -> None:
        """Wire the door for the first time. If that fails, use `fallback`, in doubt."""
        setup = self._core.rules.setup
        try:
            self._wiring.change(setup.settings)
        except FacevoteError as error:
            if fallback is None:
                raise
            setup = _doubted(setup, error).on(fallback)
            self._core.rules.put_in_force(setup)  # before any reader can present a key
            self._wiring.change(fallback)
        self._put_in_force(setup)

    def apply_waiting(self) -> None:
        while self._apply_next():
            return_free_memory()

    def _apply_next(self) -> bool:
        update = self._core.rules.take_update()
        if isinstance(update, Event):
            self._report(update)
        elif update is not None:
            self._apply(update)
        return update is not None

    def _apply(self, reading: Setup | Doubt) -> None:
        old, before = self._core.rules.setup, self._last_sure_rules
        setup = self._rewire(reading, old.settings)
        self._put_in_force(setup)
        is_sure = setup.rules.doubt is None
        if is_sure and old.rules.doubt is not None:
            self._report(Event("recovered", "rules-in-doubt", "the rules are known again"))
        for fault in run_events.standing_faults(setup):
            self._report(fault)
        if is_sure or setup.recognizer.id != old.recognizer.id:
            self._report(run_events.reloaded(setup, before, self._core.clock.calendar()))

    def _rewire(self, reading: Setup | Doubt, old: Settings) -> Setup:
        if isinstance(reading, Doubt):
            return reading.on(old)
        try:
            self._wiring.change(reading.settings)
        except FacevoteError as error:
            return _doubted(reading, error).on(old)
        return reading

    def _put_in_force(self, setup: Setup) -> None:
        core = self._core
        core.rules.put_in_force(setup)
        core.gate.factors.forget_departed(setup.rules)
        core.gate.learner.follow_rules()
        core.pipeline.use(setup)
        core.doorway.follow_lock_down()
        core.standing.causes.follow()  # a lock-down may be lifted before the next step
        if setup.rules.doubt is None:
            self._last_sure_rules = setup.rules
            self._remember(setup)


def _doubted(setup: Setup, error: FacevoteError) -> Doubt:
    why = f"kept the old camera, pins, log and MQTT: {error}"
    return Doubt(setup.recognizer, why, setup.rules)
