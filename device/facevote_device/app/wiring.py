"""Keeping a door's parts as its settings describe them. Only a part that changed is rebuilt."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack, closing
from typing import Generic, Protocol, TypeVar

from facevote_device.audit.writer import LogWriter
from facevote_device.gate.reporter import Reporter
from facevote_device.settings.reading import log_path
from facevote_device.settings.schema import Settings
from facevote_device.state.folder import DoorState
from facevote_device.system.clock import Clock
from facevote_models.errors import FacevoteError

Wanted = TypeVar("Wanted")
Held = TypeVar("Held")


class Part(Protocol):
    def change(self, settings: Settings) -> None:
        """Follow these settings, or raise FacevoteError. If its own are unchanged, do nothing."""


class Wiring:
    def __init__(self, parts: Sequence[Part]) -> None:
        self._parts = parts
        self._settings: Settings | None = None

    def change(self, settings: Settings) -> None:
        """Change each part in turn. If one fails, all is as before, and the error is raised."""
        try:
            self._change_each(settings)
        except FacevoteError:
            if self._settings:
                self._restore(self._settings)
            raise
        self._settings = settings

    def _change_each(self, settings: Settings) -> None:
        for part in self._parts:
            part.change(settings)

    def _restore(self, old: Settings) -> None:
        try:
            self._change_each(old)
        except FacevoteError as error:  # the door cannot go on, and a restart may mend it
            raise OSError(f"cannot go back to the old wiring: {error}") from None


class Slot(Generic[Wanted, Held]):
    """A `Part` that holds one thing, such as the camera, and reopens it when its settings change.

    `select` picks out those settings, or None if no such thing is wanted.
    """

    def __init__(
        self,
        select: Callable[[Settings], Wanted | None],
        open: Callable[[Wanted], AbstractContextManager[Held]],
    ) -> None:
        self._select, self._open = select, open
        self._wanted: Wanted | None = None
        self._opened = ExitStack()
        self.held: Held | None = None

    def change(self, settings: Settings) -> None:
        wanted = self._select(settings)
        if wanted == self._wanted:
            return
        self.close()
        if wanted is not None:
            self.held = self._opened.enter_context(self._open(wanted))
            self._wanted = wanted

    def close(self) -> None:
        self._wanted = self.held = None
        self._opened.close()


class LogPart:
    """The `Part` that says which file the journal writes. It is pruned by the real `clock`."""

    def __init__(self, reporter: Reporter, state: DoorState, clock: Clock) -> None:
        self._reporter, self._state, self._clock = reporter, state, clock
        self._settings: Settings | None = None

    def change(self, settings: Settings) -> None:
        old = self._settings
        if old and old.log == settings.log:
            return
        if old and log_path(old) != log_path(settings):
            with closing(self._writer(settings)) as trial:
                trial.last_live_event()
        self._reporter.journal.use(self._writer(settings))
        self._settings = settings

    def _writer(self, settings: Settings) -> LogWriter:
        return LogWriter(
            log_path(settings),
            settings.log,
            self._clock.known_time,
            self._reporter.report,
            has_console=self._state.is_paired,
        )
