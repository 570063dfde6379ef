"""Starting a live door's link to its console, as soon as it has one."""

import secrets
from contextlib import ExitStack, closing

from facevote_access.view import View
from facevote_device.app.core import Core
from facevote_device.app.live_view import LiveView
from facevote_device.app.peripherals import Peripherals
from facevote_device.app.status import status
from facevote_device.rules.reloading import Reloader
from facevote_device.settings.reading import log_path
from facevote_device.state.folder import DoorState


class LinkStarter:
    def __init__(
        self,
        state: DoorState,
        reloader: Reloader,
        core: Core,
        peripherals: Peripherals,
        view: LiveView,
    ) -> None:
        self._state, self._reloader = state, reloader
        self._core, self._peripherals, self._view = core, peripherals, view
        self._is_started, self._was_alone = False, not reloader.site.is_paired
        self._opened = ExitStack()

    def start_if_paired(self) -> None:
        if self._is_started or not self._reloader.site.is_paired:
            return
        from facevote_device.sync.link import Link  # a door alone never loads urllib3
        from facevote_device.sync.picture_sender import PictureSender

        self._is_started = True
        core, run = self._core, secrets.token_hex(8)
        link = Link(
            self._state,
            self._reloader,
            core.gate,
            core.clock,
            status=lambda: status(core, self._peripherals, run),
            log=lambda: log_path(core.rules.setup.settings),
            view=self._view_for_console,
            pictures=PictureSender(lambda: core.monitor.newest, core.clock),
            unknown_key=core.gate.unknown_keys.at,
            forgive=core.gate.factors.forgive,
            heard=core.standing.console_wait.end,
            was_alone=self._was_alone,
        )
        core.standing.console_wait.begin()
        self._opened.enter_context(closing(link)).start()

    def close(self) -> None:
        self._opened.close()

    def _view_for_console(self, adopt: bool) -> View | None:
        """A view with no picture is sent only to say that an adoption failed."""
        view = self._view.ask(adopt)
        if view and (view.picture or adopt):
            return view
        return None
