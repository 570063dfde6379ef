"""What a running console does by itself: training, pruning and tidying."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from facevote_console.errors import DiskFailure, Unavailable
from facevote_console.faces.tasks import WarmUp
from facevote_console.history import intake
from facevote_console.notifications import webhooks
from facevote_console.people import review
from facevote_console.site.core import Site
from facevote_console.training import training

TICK = 0.2  # seconds
SETTLE, LONGEST_SETTLE = 0.4, 10.0  # seconds that a training waits for more photos
RETRY_AFTER, PRUNE_EVERY, LONGEST_RETRY = 60.0, 600.0, 60.0

logger = logging.getLogger(__name__)


class Jobs:
    def __init__(self, site: Site) -> None:
        self._site, self._closed = site, threading.Event()
        self._failed_at, self._pruned_at = time.monotonic() - RETRY_AFTER, float("-inf")
        self.wants_grouping = self.expects_photos = False
        self.grouping_failure: str | None = None
        self._hooks: dict[str, threading.Thread] = {}

    def start(self) -> None:
        training.check_models(self._site)
        for job in (self._train, self._group, self._tidy, self._mind_webhooks):
            threading.Thread(target=self._repeat, args=[job], daemon=True).start()

    def close(self) -> None:
        self._closed.set()

    def _repeat(self, job: Callable[[], None]) -> None:
        while not self._closed.wait(TICK):
            try:
                job()
            except Exception as error:  # such as a full disk; it must go on when that is over
                logger.error("A job failed, and will be tried again: %s", error)
                self._closed.wait(5)

    def _train(self) -> None:
        site = self._site
        if site.is_trained:
            if self.expects_photos:  # so that it has started by the time they are stored
                self.expects_photos = False
                with suppress(Unavailable):
                    site.trainer.do(WarmUp(site.tools))
        elif not site.db.fact("failure") or time.monotonic() - self._failed_at > RETRY_AFTER:
            self._settle()
            training.train(site)
            self._failed_at = time.monotonic()

    def _settle(self) -> None:
        deadline, seen = time.monotonic() + LONGEST_SETTLE, None
        while time.monotonic() < deadline and seen != (seen := self._site.db.fact("faces")):
            self._closed.wait(SETTLE)

    def _group(self) -> None:
        if self.wants_grouping:
            self.wants_grouping = False
            try:
                review.group_faces(self._site)
                self.grouping_failure = None
            except Unavailable as error:
                self.grouping_failure = str(error)

    def _mind_webhooks(self) -> None:
        """Each has a thread of its own, so a slow one delays no other."""
        self._hooks = {id: thread for id, thread in self._hooks.items() if thread.is_alive()}
        for id in set(self._site.db.column("SELECT id FROM webhooks")) - self._hooks.keys():
            self._hooks[id] = threading.Thread(target=self._deliver, args=[id], daemon=True)
            self._hooks[id].start()

    def _deliver(self, id: str) -> None:
        pause = 0.0
        while not self._closed.wait(pause) and self._site.db.one(
            "SELECT 1 FROM webhooks WHERE id = ?", id
        ):
            try:
                has_arrived = webhooks.deliver_next(self._site, id)
            except DiskFailure:  # a full disk: it may be sent again
                has_arrived = False
            backing_off = min(LONGEST_RETRY, max(1, 2 * pause))
            pause = TICK if has_arrived is None else 0 if has_arrived else backing_off

    def _tidy(self) -> None:
        site = self._site
        site.presence.forget_old_views()
        site.inspector.rest_if_idle()
        site.trainer.rest_if_idle()
        site.folder.clear_abandoned()
        if time.monotonic() - self._pruned_at > PRUNE_EVERY:
            self._pruned_at = time.monotonic()
            intake.prune(site)
        if site.is_untidy:
            site.forget_deleted()
            self._closed.wait(5 * site.is_untidy)
