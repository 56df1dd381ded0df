"""Runs the jobs of a search on the user's executor, or here if there is none or it fails."""

import time
from collections.abc import Callable, Iterable
from concurrent.futures import Executor, Future, wait
from typing import Any, TypeVar

from gramga._core.support.runtime import TimeUp, current_deadline, within_seconds
from gramga._support.threads import map_on_threads

T = TypeVar("T")

LONGEST_SILENCE = 10  # seconds; a job takes a small part of one
NOTABLE_SILENCE = 2  # at the deadline, a shorter one is no sign of failure


class Workers:
    """A job is a function of its arguments alone, so it gives the same wherever it runs."""

    def __init__(self, count: int, executor: Executor | None) -> None:
        self.count, self.executor = count, executor
        self.failure: str | None = None  # why the executor was given up

    def map(self, job: Callable[..., T], *columns: Iterable[Any]) -> list[T]:
        rows = list(zip(*columns, strict=True))
        if self.executor:
            try:
                return on_executor(self.executor, job, rows)
            except Exception as error:  # if it is the job's own, it comes up again below
                self.executor, self.failure = None, f"{type(error).__name__}: {error}".removesuffix(": ")
        return map_on_threads(lambda row: job(*row), rows, self.count)


def on_executor(executor: Executor, job: Callable[..., T], rows: list[tuple[Any, ...]]) -> list[T]:
    seconds = max(current_deadline() - time.monotonic(), 0)
    futures: list[Future[T]] = []
    try:
        futures.extend(executor.submit(within_seconds, seconds, job, *row) for row in rows)
        patience = min(seconds, LONGEST_SILENCE)
        if wait(futures, patience).not_done:
            raise TimeoutError(f"no answer in {patience:.0f} s") if patience > NOTABLE_SILENCE else TimeUp
        return [future.result() for future in futures]
    finally:
        for future in futures:
            future.cancel()
