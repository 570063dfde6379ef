"""A process's memory: handing back what is free, and capping what a decoder may take."""

import ctypes
import resource
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

M_MMAP_THRESHOLD, M_ARENA_MAX = -3, -8  # glibc's numbers for these options
LARGE_BLOCK = 4 * 2**20  # bytes
# The console and its workers must stay under 1 GB, so only an ordinary decoding may run beside a
# training. A 48-megapixel HEIC or a 4K clip can need nearly all of the larger limit.
ORDINARY_DECODING, LARGE_DECODING = 370 * 2**20, 500 * 2**20


def release_free_memory() -> None:
    """Have glibc hand back its free pages, of which loading the networks leaves about 100 MB."""
    with suppress(AttributeError):  # other C libraries have no such call
        ctypes.CDLL(None).malloc_trim(0)


def share_one_heap() -> None:
    """Have glibc keep one heap. Otherwise what one thread frees is of no use to the next."""
    with suppress(AttributeError):
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)


@contextmanager
def resident_at_most(size: int) -> Iterator[None]:
    """Make an allocation fail if it could take this process over `size` bytes. It needs Linux."""
    if sys.platform != "linux":
        yield
        return
    _keep_no_large_blocks()
    release_free_memory()
    # The kernel limits what is mapped, and libraries map far more than they ever touch.
    limit = _status("VmData") + max(0, size - _status("VmRSS"))
    soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
    if soft != resource.RLIM_INFINITY:
        limit = min(limit, soft)
    resource.setrlimit(resource.RLIMIT_DATA, (limit, hard))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, (soft, hard))


def _keep_no_large_blocks() -> None:
    """Have glibc unmap each large block once it is free. Using one again would escape the limit."""
    with suppress(AttributeError):
        ctypes.CDLL(None).mallopt(M_MMAP_THRESHOLD, LARGE_BLOCK)
    share_one_heap()


def _status(name: str) -> int:
    lines = Path("/proc/self/status").read_text().splitlines()
    fields = dict(line.split(":", 1) for line in lines)
    return int(fields[name].removesuffix("kB")) * 1024
