"""A live door's link to its console. Nothing else in the door ever waits for it.

Rules, the model, the log and sightings each have a thread, so a revocation waits for no other.
"""

import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Protocol

from msgspec.structs import replace

from facevote_access.credentials import Credential, Remote
from facevote_access.events import Code, Event
from facevote_access.open_messages import LOCKED_IN_CONSOLE
from facevote_access.protocol import Command, Status
from facevote_access.view import View
from facevote_device.rules.reloading import Reloader, describe
from facevote_device.state.folder import DoorState
from facevote_device.state.sighting_queue import SightingQueue
from facevote_device.sync.console_client import ConsoleClient, LinkError
from facevote_device.sync.picture_sender import PictureSender
from facevote_device.sync.sighting_sender import drop_unwanted, send_oldest
from facevote_device.sync.syncing import Syncer
from facevote_device.system.clock import Clock
from facevote_device.system.watching import stamp
from facevote_models.errors import FacevoteError

CHECK_EVERY, RETRY, RETRY_MODEL = 0.1, 0.5, 15.0  # seconds
UPLOAD_EVERY, RETRY_SIGHTINGS = 5.0, 10.0  # seconds
VERBS = ("unlock", "hold", "lock", "forgive", "look", "adopt")  # a later console may have more
FRESH = 3.0  # seconds that a command may spend on its way
AWAY = 30.0  # seconds without the console before that is logged
ACTS_WITHIN = 1.0  # seconds to wait for the door, so that the next poll can say it is done


class LinkedDoor(Protocol):
    """What the link asks of the door's gate."""

    sightings: SightingQueue

    def present(self, credential: Credential) -> bool:
        """Say whether the door unlocked for it."""

    def hold(self, command: Remote, minutes: float) -> bool:
        """Say whether the door stands open for it."""

    def lock_now(self, reason: str) -> None:
        """End whatever keeps the lock open."""

    def report(self, event: Event) -> None:
        """Log and announce an event."""

    def mark(self) -> int | None:
        """Between two equal marks, the log holds no grant that is about to be taken back."""


class Link:
    """The link calls what it is given from threads of its own.

    `view` returns the camera's view, after adopting it as the scene if it is passed True.
    `unknown_key` returns the digest of the PIN or card that was refused as unknown in the event
    of that time, while the door has it in memory. `forgive` ends the pause after wrong PINs.
    `heard` is called after each answer that brought or confirmed the console's rules.
    A door that `was_alone` has been paired while it ran.
    """

    def __init__(
        self,
        state: DoorState,
        reloader: Reloader,
        door: LinkedDoor,
        clock: Clock,
        *,
        status: Callable[[], Status],
        log: Callable[[], Path],
        view: Callable[[bool], View | None],
        pictures: PictureSender,
        unknown_key: Callable[[datetime], str | None],
        forgive: Callable[[], None],
        heard: Callable[[], None] = lambda: None,
        was_alone: bool = False,
    ) -> None:
        self._state, self._reloader = state, reloader
        self._door, self._status, self._log = door, status, log
        self._clock, self._view, self._pictures = clock, view, pictures
        self._unknown_key, self._forgive, self._heard = unknown_key, forgive, heard
        self._syncer: Syncer | None = None
        self._troubles: dict[Code, str] = {}
        self._answered_at = time.monotonic()
        self._uploaded: tuple[object, ...] = ()
        self._is_log_sent = False
        self._closed, self._camera = threading.Event(), ThreadPoolExecutor(1, "view")
        self._is_looking, self._was_alone = False, was_alone

    def start(self) -> None:
        jobs: dict[str, Callable[[], None]] = {
            "console": self._listen,
            "model": partial(self._repeat, Syncer.fetch_model, "model", RETRY_MODEL),
            "upload": partial(self._repeat, self._upload_and_prune, "listener", RETRY),
            "sightings": self._send_sightings,
        }
        for name, job in jobs.items():
            threading.Thread(target=job, name=name, daemon=True).start()

    def close(self) -> None:
        """Stop the link, after a moment for the last events to leave."""
        self._closed.set()
        self._pictures.close()
        self._camera.shutdown(wait=False, cancel_futures=True)
        if syncer := self._syncer:
            last = threading.Thread(target=self._say_goodbye, args=[syncer], daemon=True)
            last.start()
            last.join(ACTS_WITHIN)

    def _say_goodbye(self, syncer: Syncer) -> None:
        with suppress(FacevoteError):
            syncer.upload(self._log(), unknown_key=self._unknown_key)
            syncer.poll(replace(self._status(), mode="not running"), hold=False)

    def _listen(self) -> None:
        while not self._closed.is_set():
            try:
                if syncer := self._follow_pairing():
                    self._poll(syncer)
                    continue
            except Exception as error:  # were this thread to die, no revocation would come
                if time.monotonic() - self._answered_at > AWAY:
                    self._note("console", describe(error))
            self._closed.wait(RETRY)

    def _follow_pairing(self) -> Syncer | None:
        pairing = self._state.pairing()
        if not pairing:
            self._syncer, self._answered_at = None, time.monotonic()
        elif not self._syncer or self._syncer.client.pairing != pairing:
            client, site = ConsoleClient(pairing), self._reloader.site
            self._syncer = Syncer(client, self._state, site, self._clock, self._was_alone)
        return self._syncer

    def _poll(self, syncer: Syncer) -> None:
        site, status = self._reloader.site, self._status()
        troubles = [(code, why) for code, why in self._troubles.copy().items() if code != "console"]
        latest, was_disowned, sent_at = site.latest, site.is_disowned, time.monotonic()
        try:
            reply = syncer.poll(replace(status, troubles=(*status.troubles, *troubles)))
        finally:
            has_news = site.latest is not latest or site.is_disowned != was_disowned
            if has_news:
                self._reloader.reload_rules()
            self._attempt(syncer.store, "state")
        self._answered_at = time.monotonic()
        self._note("console", None)
        if has_news:
            self._wait_until_in_force(syncer.digest)
        for command in reply.commands:
            self._obey(syncer, command, time.monotonic() - sent_at - command.after)
        if syncer.is_heard:  # a restored console may want the door's memory first
            self._heard()
        self._attempt(lambda: syncer.erase(self._log(), self._status().revision), "log")

    def _wait_until_in_force(self, revision: str) -> None:
        while time.monotonic() - self._answered_at < ACTS_WITHIN:
            if self._closed.wait(0.02) or self._status().revision == revision:
                return

    def _obey(self, syncer: Syncer, command: Command, age: float) -> None:
        if command.verb == "watch":  # a late one does no harm, since the sender asks first
            self._pictures.renew(syncer.client)
        if command.verb not in VERBS:
            return
        if command.verb == "lock":  # it is obeyed however late it is
            self._door.lock_now(f"{LOCKED_IN_CONSOLE} by {command.by}")
        elif age > FRESH or self._closed.is_set():
            reason = f"ignored the console's {command.verb}, which came {age:.0f} s late"
            self._door.report(Event("fault", "command-ignored", reason))
        elif command.verb == "unlock":
            self._door.present(Remote(f"unlocked in the console by {command.by}", True))
        elif command.verb == "hold":
            hold = Remote(f"held open in the console by {command.by}", True)
            self._door.hold(hold, command.minutes)
        elif command.verb == "forgive":
            self._forgive()
        elif command.verb == "adopt" or not self._is_looking:
            self._is_looking = True
            self._camera.submit(self._show, syncer, command.verb == "adopt")

    def _show(self, syncer: Syncer, adopt: bool) -> None:
        try:
            if view := self._view(adopt):
                syncer.client.send("view", view)
        finally:
            self._is_looking = False

    def _repeat(self, job: Callable[[Syncer], None], code: Code, retry: float) -> None:
        while not self._closed.wait(CHECK_EVERY if self._syncer else RETRY):
            syncer = self._syncer
            if syncer and not self._attempt(partial(job, syncer), code):
                self._closed.wait(retry if code in self._troubles else RETRY)

    def _upload_and_prune(self, syncer: Syncer) -> None:
        try:
            self._upload(syncer)
        finally:  # a door that is cut off keeps nothing for longer
            syncer.prune(self._log())

    def _upload(self, syncer: Syncer) -> None:
        """Upload when the log's files have changed, and every few seconds in any case."""
        log = self._log()
        now = syncer, stamp(log), stamp(Path(f"{log}-wal")), time.monotonic() // UPLOAD_EVERY
        if now != self._uploaded:
            self._is_log_sent = False
            if syncer.upload(log, self._door.mark, self._unknown_key):
                self._uploaded, self._is_log_sent = now, True

    def _send_sightings(self) -> None:
        """Sightings wait until the log has gone, since alarms and events matter more."""
        while not self._closed.wait(RETRY):
            syncer, site, queue = self._syncer, self._reloader.site, self._door.sightings
            received = None if site.is_disowned or not syncer else site.latest
            drop_unwanted(queue, received.revision if received else None)
            if syncer and received and self._is_log_sent:
                try:
                    send_oldest(queue, syncer.client, received.revision)
                except LinkError:
                    self._closed.wait(RETRY_SIGHTINGS)

    def _attempt(self, job: Callable[[], None], code: Code) -> bool:
        """Say whether the job worked. Only the listening thread reports a console that is away."""
        try:
            job()
        except LinkError:
            return False
        except Exception as error:
            self._note(code, describe(error))
            return False
        self._note(code, None)
        return True

    def _note(self, code: Code, trouble: str | None) -> None:
        if trouble and code not in self._troubles:
            self._troubles[code] = trouble
            self._door.report(Event("fault", code, f"the console's link: {trouble}"))
        elif not trouble and code in self._troubles:
            del self._troubles[code]
            self._door.report(Event("recovered", code, "the console's link"))
