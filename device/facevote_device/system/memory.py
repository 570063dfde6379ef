"""Keeping a door's memory level over months."""

import ctypes
import platform

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3  # from glibc's malloc.h


def return_large_blocks() -> None:
    """Left alone, glibc keeps much of each replaced model on its heap: 20 to 50 MB a reload."""
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(M_MMAP_THRESHOLD, 1_000_000)  # just above a 640 x 480 frame
        mallopt(M_TRIM_THRESHOLD, 4_000_000)
