"""Keeping a door's memory level over months."""

import ctypes
import platform
from collections.abc import Iterator
from contextlib import contextmanager

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD, M_ARENA_MAX = -1, -3, -8  # from glibc's malloc.h
LARGEST_FRAME = 2**25  # bytes; the most that glibc takes from its heap
GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def share_one_heap() -> None:
    """Otherwise what one thread frees is of no use to the next."""
    if GLIBC:
        GLIBC.mallopt(M_ARENA_MAX, 1)


def return_free_memory() -> None:
    """Left alone, glibc keeps much of each replaced model: 20 to 50 MB a reload."""
    if GLIBC:
        GLIBC.malloc_trim(0)


@contextmanager
def off_the_heap() -> Iterator[None]:
    """A model's blocks are mapped one by one, so that each goes back as it is freed.

    Frames are not, or every one would be paged in anew.
    """
    _map_blocks_from(2**16)
    try:
        yield
    finally:
        _map_blocks_from(LARGEST_FRAME)


def _map_blocks_from(size: int) -> None:
    if GLIBC:
        GLIBC.mallopt(M_MMAP_THRESHOLD, size)
        GLIBC.mallopt(M_TRIM_THRESHOLD, 2 * size)
    return_free_memory()
