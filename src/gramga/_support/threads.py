"""Runs kernels that release the GIL on threads. No pool outlives a call, so forking stays safe."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, TypeVar

from gramga._core.support.runtime import current_deadline, stop_when
from gramga.errors import InputError, import_extra, whole_number

if TYPE_CHECKING:
    from concurrent.futures import Executor

SCHEDULER_TIMEOUT, CLOSING_TIMEOUT = 3, 0.5  # seconds

T = TypeVar("T")
R = TypeVar("R")


@contextmanager
def threads(workers: int) -> Iterator["Executor"]:
    """A pool whose kernels keep this thread's deadline, and stop promptly when the block is left, as by Ctrl-C."""
    from concurrent.futures import ThreadPoolExecutor

    stop = threading.Event()
    pool = ThreadPoolExecutor(workers, initializer=stop_when, initargs=(stop, current_deadline()))
    try:
        yield pool
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)


def map_on_threads(function: Callable[[T], R], jobs: Sequence[T], workers: int) -> list[R]:
    if whole_number("workers", workers, 1) == 1 or len(jobs) < 2:
        return [function(job) for job in jobs]
    with threads(min(workers, len(jobs))) as pool:
        return list(pool.map(function, jobs))


def split(count: int, workers: int, least: int = 1) -> list[tuple[int, int]]:
    """Ranges that cover `count` units: one for one worker, else enough to even out their loads."""
    parts = 1 if whole_number("workers", workers, 1) == 1 else max(1, min(8 * workers, count // least))
    return [(count * part // parts, count * (part + 1) // parts) for part in range(parts)]


@contextmanager
def dask_executor(address: str) -> Iterator["Executor"]:
    """An executor on a running Dask scheduler, whose workers must have gramga installed."""
    distributed = import_extra("distributed", "dask")
    try:
        client = distributed.Client(address, timeout=SCHEDULER_TIMEOUT)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    try:
        yield client.get_executor(pure=False)
    finally:
        with suppress(TimeoutError):  # a client whose scheduler has gone would wait for it to come back
            client.close(CLOSING_TIMEOUT)
