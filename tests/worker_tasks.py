"""Tasks that misbehave. A worker must be able to import them, so they are in no test file."""

import ctypes
import os
import signal
from dataclasses import dataclass

from facevote_console.faces.memory import LARGE_DECODING
from facevote_console.faces.tasks import Task
from facevote_console.faces.values import Progress


class Pid(Task):
    def run(self, tell):
        return os.getpid()


class Crash(Task):
    def run(self, tell):
        os.kill(os.getpid(), signal.SIGKILL)


@dataclass
class Hang(Task):
    seconds: float = 600

    def run(self, tell):
        tell(Progress("Hanging"))
        ctypes.CDLL(None).sleep(600)


@dataclass
class Allocate(Task):
    megabytes: int
    is_memory_limited: bool = True

    def memory_limit(self):
        return LARGE_DECODING if self.is_memory_limited else None

    def run(self, tell):
        return len(bytes(self.megabytes * 2**20)) // 2**20
