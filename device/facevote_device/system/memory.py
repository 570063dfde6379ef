"""Keeping a door's memory level over months."""

import ctypes
import platform

M_ARENA_MAX = -8  # from glibc's malloc.h
GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def share_one_heap() -> None:
    """Otherwise what one thread frees is of no use to the next."""
    if GLIBC:
        GLIBC.mallopt(M_ARENA_MAX, 1)


def return_free_memory() -> None:
    """Left alone, glibc keeps much of each replaced model: 20 to 50 MB a reload."""
    if GLIBC:
        GLIBC.malloc_trim(0)
