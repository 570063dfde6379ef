"""Running the jobs again and again, on a few threads, so that no quick one waits for a worker."""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from facevote_console.backup import set_aside
from facevote_console.doors import evacuation
from facevote_console.errors import Unavailable
from facevote_console.faces.tasks import WarmUp
from facevote_console.history import pruning
from facevote_console.importers import drafts
from facevote_console.jobs import tidying
from facevote_console.jobs.alerting import Alerting
from facevote_console.jobs.deliveries import Deliveries
from facevote_console.jobs.timer import TICK, Timer
from facevote_console.learning import batches, judging
from facevote_console.learning.pruning import expire as expire_sightings
from facevote_console.people import people, resemblances, review
from facevote_console.privacy import older_photos, receipts
from facevote_console.privacy.leavers import erasing as leavers
from facevote_console.roll_call import calls as roll_calls
from facevote_console.site.core import Site
from facevote_console.training import bars, training

# All in seconds.
SETTLE, LONGEST_SETTLE = 0.4, 10.0  # for which a training waits for more photos
RETRY_WORKER_AFTER, RETRY_JOB_AFTER = 60.0, 5.0
PRUNE_EVERY = 600.0
STRIP_EVERY = 60.0  # an owner may put back an older photo that a restore held back
LEAVERS_EVERY, LEAVERS_AFTER_CHANGE = 600.0, 5.0
# Judging compares with every face, so a large site does it less often and leaves time for uploads.
JUDGE_EVERY, LONGER_FOR_EACH_PERSON = 3.0, 0.02
SORT_EVERY = 300.0  # while nobody has Review open

logger = logging.getLogger(__name__)


class Jobs:
    """Each public job does one turn of its work, so a test can call it without `start`."""

    def __init__(self, site: Site) -> None:
        self._expects_photos = self._wants_sorting = False
        self.sorting_failure: str | None = None
        self._site, self._closed = site, threading.Event()
        self._deliveries = Deliveries(site, self._closed)
        self._alerting = Alerting(site, self._closed)
        self._training_retry = Timer(site.clock, RETRY_WORKER_AFTER)
        self._comparing_retry = Timer(site.clock, RETRY_WORKER_AFTER)
        self._judging = Timer(site.clock, JUDGE_EVERY)
        self._pruning = Timer(site.clock, PRUNE_EVERY)
        self._stripping = Timer(site.clock, STRIP_EVERY)
        self._unstrippable: set[str] = set()  # these photos are tried again at the next start
        self._leavers = Timer(site.clock, LEAVERS_EVERY)
        self._leavers_after_change = Timer(site.clock, LEAVERS_AFTER_CHANGE)
        self._leavers_number: int | None = None  # of the last change that they were looked at for
        self._sorting = Timer(site.clock, SORT_EVERY)
        self._sorting.restart()

    def start(self) -> None:
        training.check_models(self._site)
        set_aside.follow_erasures(self._site)
        for jobs in (
            [self.train],
            [self._alerting.queue],
            [self._alerting.watch_doors],
            [self.strip_older_photos],
            [self.sort_visits, self.compare_pending_photos, self.learn],
            [self.prune, self.follow_leavers, self.tidy],
            [
                self.lift_bars,
                partial(evacuation.follow_clock, self._site),
                self.note_confirmations,
                partial(tidying.rest_workers, self._site),
                self._deliveries.start_missing,
            ],
        ):
            threading.Thread(target=self._repeat, args=[jobs], daemon=True).start()

    def close(self) -> None:
        self._closed.set()

    def expect_photos(self) -> None:
        """Have the trainer start now, so that it is ready for them."""
        self._expects_photos = True

    def ask_for_sorting(self) -> None:
        self._wants_sorting = True

    def train(self) -> None:
        """Train if faces have changed. After a failure, wait a while or for the next change."""
        site = self._site
        if site.is_trained:
            if self._expects_photos:
                self._expects_photos = False
                with suppress(Unavailable):  # the training will say why
                    site.trainer.do(WarmUp(site.tools))
        elif not site.db.fact("failure") or self._training_retry.is_due:
            self._wait_for_more_photos()
            training.train(site)
            self._training_retry.restart()

    def lift_bars(self) -> None:
        bars.lift_where_confirmed(self._site)

    def note_confirmations(self) -> None:
        receipts.note_confirmations(self._site)

    def sort_visits(self) -> None:
        if not (self._wants_sorting or self._sorting.is_due):
            return
        self._wants_sorting = False
        self._sorting.restart()
        try:
            review.sort_waiting(self._site)
        except Unavailable as error:
            self.sorting_failure = str(error)
        else:
            self.sorting_failure = None

    def compare_pending_photos(self) -> None:
        """Compare them again once faces have stopped changing, as they do not during an import."""
        is_settled = self._site.is_trained or self._site.db.fact("failure")
        if is_settled and self._comparing_retry.is_due:
            try:
                resemblances.compare_pending_photos(self._site)
            except Unavailable:
                self._comparing_retry.restart()

    def learn(self) -> None:
        """Judge the doors' new sightings, and start a batch if one is due."""
        site = self._site
        if not self._judging.is_due:
            return
        rest = JUDGE_EVERY + LONGER_FOR_EACH_PERSON * people.count(site)
        try:
            judging.judge(site)
        except Unavailable:
            rest = max(rest, RETRY_WORKER_AFTER)
        self._judging = Timer(site.clock, rest)
        self._judging.restart()
        batches.start_if_due(site)

    def prune(self) -> None:
        if self._pruning.is_due:
            self._pruning.restart()
            drafts.delete_expired(self._site)
            expire_sightings(self._site)
            roll_calls.drop_lapsed(self._site)
            pruning.prune(self._site)

    def strip_older_photos(self) -> None:
        if not self._stripping.is_due:
            return
        self._stripping.restart()
        for photo in older_photos.unstripped(self._site):
            if self._closed.is_set():
                return
            if photo["id"] not in self._unstrippable and not older_photos.strip(self._site, photo):
                self._unstrippable.add(photo["id"])

    def follow_leavers(self) -> None:
        """Give notice of leavers and erase those who are due, regularly and after a change."""
        if not self._leavers_after_change.is_due:
            return
        self._leavers_after_change.restart()
        number = self._site.db.fact("number")
        if self._leavers.is_due or number != self._leavers_number:
            self._leavers.restart()
            self._leavers_number = number
            leavers.erase_due(self._site)

    def tidy(self) -> None:
        if not tidying.tidy(self._site):
            self._closed.wait(RETRY_JOB_AFTER)

    def _wait_for_more_photos(self) -> None:
        for _ in range(round(LONGEST_SETTLE / SETTLE)):
            before = self._site.db.fact("faces")
            if self._closed.wait(SETTLE) or self._site.db.fact("faces") == before:
                return

    def _repeat(self, jobs: list[Callable[[], None]]) -> None:
        while not self._closed.wait(TICK):
            for job in jobs:
                try:
                    job()
                except Exception as error:  # such as a full disk; it must go on when that is over
                    logger.error("A job failed, and will be tried again: %s", error)
                    self._closed.wait(RETRY_JOB_AFTER)
