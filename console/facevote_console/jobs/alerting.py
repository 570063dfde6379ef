"""Queueing alerts, and sending each recipient's on a thread of its own, so none delays another."""

import logging
import threading

from facevote_console.db.tables.alerts import RECIPIENTS
from facevote_console.errors import NotFound
from facevote_console.jobs.timer import Timer
from facevote_console.notifications.alerts import addresses, queueing, recipients
from facevote_console.notifications.alerts.door_watch import LOOK_EVERY, DoorWatch
from facevote_console.notifications.alerts.outbox import Outbox
from facevote_console.site.core import Site

IDLE, AFTER_ERROR = 1.0, 5.0  # seconds for which a sender rests, unless there is news

logger = logging.getLogger(__name__)


class Alerting:
    def __init__(self, site: Site, closed: threading.Event) -> None:
        self._site, self._closed = site, closed
        self._watch, self._looking = DoorWatch(site), Timer(site.clock, LOOK_EVERY)
        self._senders: dict[str, tuple[threading.Thread, threading.Event]] = {}

    def watch_doors(self) -> None:
        if self._looking.is_due:
            self._looking.restart()
            self._watch.look()

    def queue(self) -> None:
        """Queue all that is new, and wake the senders that it concerns."""
        self._start_missing()
        while (told := queueing.queue_next(self._site)) is not None:
            for id in told & self._senders.keys():
                _, news = self._senders[id]
                news.set()

    def _start_missing(self) -> None:
        self._senders = {id: each for id, each in self._senders.items() if each[0].is_alive()}
        for id in set(recipients.ids(self._site)) - self._senders.keys():
            news = threading.Event()
            thread = threading.Thread(target=self._serve, args=[id, news], daemon=True)
            self._senders[id] = thread, news
            thread.start()

    def _serve(self, id: str, news: threading.Event) -> None:
        site, outbox, is_loaded = self._site, Outbox(self._site, id), False
        while not self._closed.is_set():
            news.clear()
            try:
                url = site.row(RECIPIENTS, id)["url"]
                if not is_loaded:  # loading Apprise must not add to the first alert's delay
                    is_loaded = True
                    addresses.read(url)
                if not outbox.send_next():
                    news.wait(IDLE)
            except NotFound:  # it was removed
                return
            except Exception as error:  # such as a full disk; its words may quote the address
                logger.error("An alert failed, and will be tried again: %s", type(error).__name__)
                news.wait(AFTER_ERROR)
