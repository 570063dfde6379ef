"""Keeping a door's memory level over months."""

import ctypes
import platform

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD, M_ARENA_MAX = -1, -3, -8  # from glibc's malloc.h
GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def return_large_blocks() -> None:
    """Left alone, glibc keeps much of each replaced model on its heap: 20 to 50 MB a reload."""
    if GLIBC:
        GLIBC.mallopt(M_MMAP_THRESHOLD, 1_000_000)  # just above a 640 x 480 frame
        GLIBC.mallopt(M_TRIM_THRESHOLD, 4_000_000)
        GLIBC.mallopt(M_ARENA_MAX, 1)  # or what one thread frees is of no use to the next


def return_free_memory() -> None:
    if GLIBC:
        GLIBC.malloc_trim(0)
