"""A process that is started for work, and ended when there has been none for a while."""

import multiprocessing
import os
import signal
import threading
import time
import traceback
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Future
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from multiprocessing.connection import Connection
from typing import Any, cast
from weakref import WeakSet

from pebble import ProcessExpired, ProcessPool

from facevote_console.errors import Unavailable
from facevote_console.faces.memory import release_free_memory, resident_at_most
from facevote_console.faces.tasks import Result, Task
from facevote_console.faces.values import Progress
from facevote_models.errors import FacevoteError

IDLE = 15.0  # seconds

_progress_pipe: Connection  # only in the worker's process


class Stopped(Unavailable):
    def __init__(self) -> None:
        super().__init__("The console is stopping. Try again once it is back.")


class TooSlow(Unavailable):
    def __init__(self) -> None:
        super().__init__("The work took too long, and was stopped.")


class CutShort(Unavailable):
    def __init__(self) -> None:
        super().__init__("The work was cut short, perhaps for want of memory.")


class Worker:
    """Runs tasks one at a time, in the order in which they came. One that fails costs no other."""

    def __init__(self, niceness: int) -> None:
        self.progress: Progress | None = None
        self._niceness, self._guard = niceness, threading.Condition()
        self._pool: ProcessPool | None = None
        self._unfinished: set[Future[Any]] = set()
        self._is_stopped, self._used = False, 0.0
        self._is_paused, self._waiting = False, 0  # tasks that wait for a pause to end
        _workers.add(self)

    def do(self, task: Task[Result]) -> Result:
        with self._guard:
            self._waiting += 1
            self._guard.wait_for(lambda: self._is_stopped or not self._is_paused)
            self._waiting -= 1
            self._guard.notify_all()
            if self._is_stopped:
                raise Stopped
            if not (self._pool and self._pool.active):
                self._end_process()
                self._pool = self._new_pool()
            pool, future = self._pool, self._pool.schedule(_run, [task], timeout=task.seconds)
            self._unfinished.add(future)
            self.progress = None
        try:
            return self._result(pool, future)
        finally:
            with self._guard:
                self._unfinished.discard(future)
                self.progress, self._used = None, time.monotonic()
                self._guard.notify_all()

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Wait until the work is done, end the process, and start none until the block is over.

        Tasks that came during one pause are done before the next begins.
        """
        with self._guard:
            self._guard.wait_for(lambda: not (self._unfinished or self._waiting or self._is_paused))
            self._end_process()
            self._is_paused = True
        try:
            yield
        finally:
            with self._guard:
                self._is_paused = False
                self._guard.notify_all()

    def rest_if_idle(self) -> None:
        with self._guard:
            if not self._unfinished and time.monotonic() - self._used > IDLE:
                self._end_process()

    def stop(self) -> None:
        """End the work that is under way or waiting, and take no more."""
        with self._guard:
            self._is_stopped = True
            self._guard.notify_all()
            self._end_process()

    def _result(self, pool: ProcessPool, future: Future[Result]) -> Result:
        try:
            while pool.active and not future.done():  # a pool that breaks may drop its queue
                with suppress(TimeoutError):
                    future.exception(timeout=1)
            if not future.done():
                raise BrokenExecutor
            return future.result()
        except TimeoutError:
            raise TooSlow from None
        except (ProcessExpired, BrokenExecutor, CancelledError, MemoryError):
            raise (Stopped if self._is_stopped else CutShort) from None

    def _new_pool(self) -> ProcessPool:
        context = multiprocessing.get_context("spawn")
        receiver, sender = context.Pipe(duplex=False)
        threading.Thread(target=self._follow_progress, args=[receiver], daemon=True).start()
        return ProcessPool(
            1, initializer=_prepare, initargs=(self._niceness, sender), context=cast(Any, context)
        )

    def _follow_progress(self, receiver: Connection) -> None:
        with receiver, suppress(EOFError, OSError):
            while True:
                self.progress = receiver.recv()

    def _end_process(self) -> None:
        if self._pool:
            self._pool.stop()  # type: ignore[no-untyped-call]
            for future in self._unfinished:
                future.cancel()
            self._pool.join()
            self._pool = None


_workers: WeakSet[Worker] = WeakSet()


@contextmanager
def others_paused(worker: Worker) -> Iterator[None]:
    """Let this worker have the memory of all the others. One thread at a time may use this."""
    with ExitStack() as pauses:
        for other in list(_workers):
            if other is not worker:
                pauses.enter_context(other.paused())
        yield


def _prepare(niceness: int, progress_pipe: Connection) -> None:
    global _progress_pipe
    _progress_pipe = progress_pipe
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # Pebble's handler would wait for a decoder
    os.nice(niceness)
    threading.Thread(target=_die_with_parent, daemon=True).start()


def _run(task: Task[Result]) -> Result:
    try:
        limit = task.memory_limit()
        with resident_at_most(limit) if limit else nullcontext():
            return task.run(_progress_pipe.send)
    except MemoryError:
        raise MemoryError from None  # NumPy's own kind cannot always be unpickled
    except (FacevoteError, OSError) as error:
        raise Unavailable(getattr(error, "strerror", None) or str(error)) from None
    except Exception as error:
        traceback.print_exc()
        raise Unavailable(f"{type(error).__name__}; the console's output has more") from None
    finally:
        release_free_memory()


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
