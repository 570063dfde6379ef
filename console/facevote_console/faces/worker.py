"""A process that is started for work, and ended when there has been none for a while."""

import multiprocessing
import os
import signal
import threading
import time
import traceback
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Protocol, TypeVar

from facevote_console.errors import Unavailable
from facevote_console.faces.tasks import Progress, Tell
from facevote_models.errors import FacevoteError

Result_co = TypeVar("Result_co", covariant=True)

IDLE = 15.0  # seconds
SILENCE = 1800.0  # seconds with no word from it, after which it counts as stuck


class Order(Protocol[Result_co]):
    def run(self, tell: Tell) -> Result_co: ...


class Worker:
    def __init__(self, niceness: int) -> None:
        self.progress: Progress | None = None
        self._niceness, self._guard, self._used = niceness, threading.Lock(), 0.0
        self._running: tuple[BaseProcess, Connection] | None = None

    def do(self, order: Order[Result_co]) -> Result_co:
        """One at a time. A file that crashes a decoder costs this order, and nothing else."""
        with self._guard:
            try:
                answer = self._ask(order)
            except (EOFError, OSError):
                self.stop()
                raise Unavailable("The work was cut short, perhaps for want of memory.") from None
            finally:
                self.progress, self._used = None, time.monotonic()
        if isinstance(answer, Unavailable):
            raise answer
        return answer

    def rest_if_idle(self) -> None:
        if time.monotonic() - self._used > IDLE and self._guard.acquire(blocking=False):
            self.stop()
            self._guard.release()

    def stop(self) -> None:
        running, self._running = self._running, None
        if running:
            running[0].kill()
            running[0].join()

    def _ask(self, order: Order[Result_co]) -> Result_co | Unavailable:
        if not (self._running and self._running[0].is_alive()):
            context = multiprocessing.get_context("spawn")
            ours, theirs = context.Pipe()
            process = context.Process(target=_work, args=(theirs, self._niceness), daemon=True)
            process.start()
            theirs.close()
            self._running = process, ours
        pipe = self._running[1]
        pipe.send(order)
        while pipe.poll(SILENCE):
            if not isinstance(answer := pipe.recv(), Progress):
                return answer
            self.progress = answer
        raise TimeoutError


def _work(pipe: Connection, niceness: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the console ends it
    os.nice(niceness)
    threading.Thread(target=_die_with_parent, daemon=True).start()
    with suppress(EOFError, BrokenPipeError):
        while order := pipe.recv():
            try:
                answer = order.run(pipe.send)
            except (FacevoteError, OSError) as error:
                answer = Unavailable(getattr(error, "strerror", None) or str(error))
            except Exception as error:
                traceback.print_exc()
                answer = Unavailable(f"{type(error).__name__}; the console's output has more")
            pipe.send(answer)


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
