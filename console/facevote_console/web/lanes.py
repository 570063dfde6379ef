"""Threads for each kind of work, so that a revocation or an alarm never waits for a slow kind."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, TypeVar

from anyio import CapacityLimiter, to_thread

from facevote_console.errors import Unavailable
from facevote_console.faces.new_files import before_long_wait
from facevote_console.limits import (
    MAX_CONNECTIONS,
    MAX_DOWNLOADS,
    MAX_SIGN_INS,
    MAX_UPLOADS,
    MAX_WATCHERS,
)

Result = TypeVar("Result")


class Places:
    """Counts what is under way, and refuses more than `most`. Use it on the event loop only."""

    def __init__(self, what: str, most: int) -> None:
        self.taken, self._what, self._most = 0, what, most

    @contextmanager
    def take(self) -> Iterator[None]:
        if self.taken >= self._most:
            raise Unavailable(
                f"The console is busy with {self._most} other {self._what}. Try again in a moment."
            )
        self.taken += 1
        try:
            yield
        finally:
            self.taken -= 1


class Lane:
    """Runs blocking work on a few threads. Work that waits for its turn holds none."""

    def __init__(self, what: str, threads: int, most: int = MAX_CONNECTIONS) -> None:
        self.places, self._threads = Places(what, most), CapacityLimiter(threads)

    async def run(self, work: Callable[..., Result], *arguments: Any) -> Result:
        with self.places.take():
            # A console that is stopping leaves the thread behind. Its transaction never commits.
            return await to_thread.run_sync(
                work, *arguments, limiter=self._threads, abandon_on_cancel=True
            )


class UploadsLane(Lane):
    """Works on a few uploads at once. One that comes to a clip gives its turn to the next.

    It keeps its thread, which sleeps until the clips before it have been decoded.
    """

    def __init__(self, at_once: int) -> None:
        super().__init__("uploads", threads=MAX_UPLOADS)
        self._turns = asyncio.Semaphore(at_once)

    async def run(self, work: Callable[..., Result], *arguments: Any) -> Result:
        loop = asyncio.get_running_loop()
        await self._turns.acquire()
        with ExitStack() as turn:
            turn.callback(self._turns.release)
            before_long_wait.set(lambda: loop.call_soon_threadsafe(turn.close))
            return await super().run(work, *arguments)


class Lanes:
    def __init__(self) -> None:
        self.doors = Lane("calls from doors", threads=8)
        self.events = Lane("reports from doors", threads=4)
        self.sightings = Lane("sightings", threads=1, most=20)
        self.checks = Lane("requests", threads=8)  # of who is asking
        self.pages = Lane("requests", threads=6)  # and the API's calls that only read
        self.changes = Lane("changes", threads=8)

        self.watchers = Places("requests for live pictures", 2 * MAX_WATCHERS)
        self.arriving_uploads = Places("uploads", MAX_UPLOADS)  # from their first byte on
        self.uploads = UploadsLane(at_once=4)
        self.downloads = Lane("downloads", threads=2, most=MAX_DOWNLOADS)
        self.sign_ins = Lane("sign-ins", threads=2, most=MAX_SIGN_INS)
        self.many_people = Lane("changes to many people", threads=2, most=20)
        reviews = Lane("answers", threads=2, most=20)
        imports = Lane("imports", threads=2, most=20)
        holds = Lane("holds", threads=2, most=20)
        webhook_tests = Lane("webhooks", threads=2, most=20)
        alerts = Lane("alerts", threads=2, most=20)
        # These hash a password, change many people, or wait for a worker or for another machine.
        self.slow_changes = {
            "/sign-in": self.sign_ins,
            "/welcome/{secret:str}": self.sign_ins,
            "/sign-in/code": self.sign_ins,
            "/settings/password": self.sign_ins,
            "/settings/codes/begin": self.sign_ins,
            "/settings/codes/change": self.sign_ins,
            **{
                f"/people/selection/{verb}": self.many_people
                for verb in ("join", "end", "invite", "erase")
            },
            "/doors/{id:str}/hold": holds,
            "/api/doors/{id:str}/hold": holds,
            "/review": reviews,
            "/people/{id:str}/pending": reviews,
            "/api/pending-photos/{id:str}/approve": reviews,
            "/import/{id:str}/apply": imports,
            "/import/{id:str}/add-photos": imports,
            "/settings/webhooks/{id:str}": webhook_tests,
            **{
                f"{prefix}/alerts{ending}": alerts
                for prefix in ("", "/api")
                for ending in ("", "/{id:str}/test")
            },
        }
