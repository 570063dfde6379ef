"""Sending to each webhook on a thread of its own, so that a slow one delays no other."""

import threading

from facevote_console.errors import DiskFailure
from facevote_console.jobs.timer import TICK
from facevote_console.notifications import webhooks
from facevote_console.site.core import Site

SHORTEST_RETRY, LONGEST_RETRY = 1.0, 60.0  # seconds


def deliver(site: Site, id: str, last_pause: float) -> float:
    """Send a webhook's next message, and return the seconds to wait before the one after it."""
    try:
        has_arrived = webhooks.deliver_next(site, id)
    except DiskFailure:  # it may be sent again
        has_arrived = False
    if has_arrived is None:
        return TICK
    if has_arrived:
        return 0.0
    return min(LONGEST_RETRY, max(SHORTEST_RETRY, 2 * last_pause))


class Deliveries:
    def __init__(self, site: Site, closed: threading.Event) -> None:
        self._site, self._closed = site, closed
        self._threads: dict[str, threading.Thread] = {}

    def start_missing(self) -> None:
        """Start a thread for each webhook that has none."""
        self._threads = {id: thread for id, thread in self._threads.items() if thread.is_alive()}
        for id in webhooks.ids(self._site):
            if id not in self._threads:
                self._threads[id] = threading.Thread(target=self._serve, args=[id], daemon=True)
                self._threads[id].start()

    def _serve(self, id: str) -> None:
        pause = 0.0
        while not self._closed.wait(pause) and id in webhooks.ids(self._site):
            pause = deliver(self._site, id, pause)
