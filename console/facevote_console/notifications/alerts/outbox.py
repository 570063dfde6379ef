"""Sending one recipient's alerts: the first of a flood at once, and the rest folded together."""

from typing import NamedTuple

from facevote_console.db.tables.alerts import RECIPIENTS
from facevote_console.errors import Unavailable
from facevote_console.notifications.alerts import (
    addresses,
    batches,
    evacuation_reach,
    recipients,
    wording,
)
from facevote_console.notifications.alerts.batches import Batch
from facevote_console.notifications.alerts.kinds import LASTING, NEVER_PAUSED
from facevote_console.notifications.alerts.recipients import Recipient
from facevote_console.site.core import Site

# All in seconds. Each doubles, from the shortest to the longest.
SHORTEST_PAUSE, LONGEST_PAUSE = 60.0, 900.0  # between two messages about the same thing
SHORTEST_RETRY, LONGEST_RETRY, LONGEST_ALARM_RETRY = 1.0, 60.0, 10.0


class Pause(NamedTuple):
    began: float  # in steady seconds
    length: float

    @property
    def end(self) -> float:
        return self.began + self.length


class Outbox:
    """It keeps only pauses in memory, so a restart sends what waits at once."""

    def __init__(self, site: Site, recipient: str) -> None:
        self._site, self._id = site, recipient
        self._pauses: dict[object, Pause] = {}
        self._retry = Pause(0.0, 0.0)
        self._url = ""  # that was last tried
        self._newest_tried = 0  # of the waiting rows, at the last failure
        self._sent: list[Batch] = []  # until their rows are deleted, which a full disk may delay

    def send_next(self) -> bool:
        """Send one message if any is due, and say whether another may follow at once."""
        site = self._site
        self._remove_sent()
        waiting = batches.waiting(site, self._id)
        if not waiting:
            return False
        recipient = recipients.get(site, self._id)
        if (url := site.row(RECIPIENTS, self._id)["url"]) != self._url:
            self._url, self._retry = url, Pause(0.0, 0.0)
        due = [batch for batch in waiting if self._is_due(recipient, batch)]
        if not due or self._awaits_retry(due):
            return False
        joined = [batch for batch in due if batch.shares_message_with(due[0])]
        if alert := wording.of_batches(site, joined, recipient.pictures):
            failure = addresses.send(url, alert)
            if failure:
                self._note_failure(due, failure)
                return False
        self._sent, self._retry = joined, Pause(0.0, 0.0)
        for batch in joined:
            self._pause(batch)
        self._remove_sent()
        if alert and (recipient.failure or not recipient.is_tested):
            _store_outcome(site, self._id, url, None)
        return True

    def _is_due(self, recipient: Recipient, batch: Batch) -> bool:
        if batch.kind in LASTING:
            return recipient.is_on_duty(self._site)
        pause = self._pauses.get(batch.subject)
        return pause is None or self._site.clock.seconds() >= pause.end

    def _pause(self, batch: Batch) -> None:
        """Hold back more of the same. Doors limit their own rings, and each visitor waits."""
        if batch.code in NEVER_PAUSED or batch.kind == "ring":
            return
        now, last = self._site.clock.seconds(), self._pauses.get(batch.subject)
        length = SHORTEST_PAUSE
        if last and now < last.end + SHORTEST_PAUSE:  # the flood goes on
            length = min(LONGEST_PAUSE, 2 * last.length)
        self._pauses[batch.subject] = Pause(now, length)

    def _awaits_retry(self, due: list[Batch]) -> bool:
        """After a failure it waits a while, but a new alarm or ring is tried at once."""
        urgent = (batch for batch in due if batch.kind in ("alarm", "ring"))
        has_urgent_news = any(batch.last_row > self._newest_tried for batch in urgent)
        return self._site.clock.seconds() < self._retry.end and not has_urgent_news

    def _note_failure(self, due: list[Batch], failure: str) -> None:
        longest = LONGEST_ALARM_RETRY if due[0].kind == "alarm" else LONGEST_RETRY
        length = min(longest, max(SHORTEST_RETRY, 2 * self._retry.length))
        self._retry = Pause(self._site.clock.seconds(), length)
        self._newest_tried = max(batch.last_row for batch in due)
        with self._site.db.write():
            _store_outcome(self._site, self._id, self._url, failure)
            batches.remove_stale(self._site, self._id)

    def _remove_sent(self) -> None:
        if self._sent:
            with self._site.db.write():
                for batch in self._sent:
                    batches.remove(self._site, self._id, batch)
                    if batch.code == evacuation_reach.STARTED:
                        evacuation_reach.note_delivery(self._site, self._id)
            self._sent = []


def send_test(site: Site, id: str) -> None:
    """Send a test whatever the recipient's hours, and refuse if it does not arrive."""
    url = site.row(RECIPIENTS, id)["url"]
    failure = addresses.send(url, wording.of_test(site))
    _store_outcome(site, id, url, failure)
    if failure:
        raise Unavailable(f"It did not work: {failure}.")


def _store_outcome(site: Site, id: str, url: str, failure: str | None) -> None:
    """Store how a try went, unless the address was changed meanwhile."""
    with site.db.write():
        if site.db.has(RECIPIENTS, RECIPIENTS.c.id == id, RECIPIENTS.c.url == url):
            is_tested = RECIPIENTS.c.is_tested if failure else True
            site.db.update(RECIPIENTS, id, failure=failure, is_tested=is_tested)
