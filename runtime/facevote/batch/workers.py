"""Mapping work over all cores, or over a Dask cluster: in order, and in bounded memory."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import Any, TypeVar

import cv2

from facevote_models.errors import FacevoteError

Item = TypeVar("Item")
Result = TypeVar("Result")

CLUSTER_CHUNK = 16  # items a task, so that Dask's cost for each task stays small
AHEAD = 4  # tasks waiting for each worker


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def ordered_map(
    work: Callable[[Item], Result],
    items: Iterable[Item],
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Iterator[Result]:
    """Threads do locally: decoding, OpenCV and onnxruntime all release the interpreter's lock."""
    engine = _cluster(scheduler) if scheduler else _threads(jobs or cores())
    remaining, size = iter(items), CLUSTER_CHUNK if scheduler else 1
    with engine as (submit, workers):
        pending: deque[Any] = deque()
        while chunk := list(islice(remaining, size)):
            pending.append(submit(_each, work, chunk))
            if len(pending) > AHEAD * workers:
                yield from pending.popleft().result()
        while pending:
            yield from pending.popleft().result()


def _each(work: Callable[[Item], Result], chunk: list[Item]) -> list[Result]:
    return [work(item) for item in chunk]


@contextmanager
def _threads(count: int) -> Iterator[tuple[Any, int]]:
    opencv_threads = cv2.getNumThreads()
    cv2.setNumThreads(1)  # its own pool would only compete with ours
    pool = ThreadPoolExecutor(count)
    try:
        yield pool.submit, count
    finally:
        pool.shutdown(cancel_futures=True)
        cv2.setNumThreads(opencv_threads)


@contextmanager
def _cluster(address: str) -> Iterator[tuple[Any, int]]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise FacevoteError("--scheduler needs Dask: install facevote's [dask] extra") from None
    try:
        client = Client(address, timeout=10, set_as_default=False)
        client.wait_for_workers(1, timeout=30)
    except (OSError, ValueError) as error:
        raise FacevoteError(f"no Dask workers at {address}: {error}") from None
    with client:
        try:
            client.run(cv2.setNumThreads, 1)
            yield partial(client.submit, pure=False), sum(client.nthreads().values())
        except KilledWorker:
            raise FacevoteError("Dask workers keep dying on the same pictures") from None
