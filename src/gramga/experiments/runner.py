"""Runs every method on every task with every seed, on any executor."""

import csv
import io
import json
import os
import time
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from concurrent.futures import CancelledError, Executor, Future, as_completed
from contextlib import ExitStack, closing
from itertools import product
from pathlib import Path
from typing import Any

from gramga._support.files import PathLike, write_atomically
from gramga._support.threads import threads
from gramga.errors import InputError, whole_number
from gramga.examples.corpus import listed
from gramga.experiments.setups import agree, setup_of
from gramga.experiments.solvers import Solver, named_solver
from gramga.experiments.tasks import Task
from gramga.learning import check_run_options

Row = dict[str, Any]
Key = tuple[str, str, int]

SUBMISSIONS = 3  # of a run that the executor drops, as Dask does when it restarts


def failed(error: BaseException) -> Row:
    return {"error": f"{type(error).__name__}: {error}"}


def attempt(solver: Solver, task: Task, seed: int) -> Row:
    """The columns come back as a file would give them, so that a resumed study equals an unbroken one."""
    began = time.perf_counter()
    try:
        columns = json.loads(json.dumps(dict(solver(task, seed)), default=lambda value: value.tolist()))
    except Exception as error:
        columns = failed(error)
    return {"error": None, **columns, "seconds": time.perf_counter() - began}


def outcomes(pool: Executor, runs: Mapping[Key, tuple[Solver, Task, int]]) -> Generator[tuple[Key, Row], None, None]:
    """The columns of every run, as they come. If the executor fails, they hold its error."""
    left, futures = dict(runs), dict[Future[Row], Key]()
    failure: Exception = CancelledError("the executor dropped this run")
    try:
        for _ in range(SUBMISSIONS):
            futures.clear()
            try:
                futures.update((pool.submit(attempt, *run), key) for key, run in left.items())
            except Exception as error:
                failure = error
            for future in as_completed(futures):
                if not future.cancelled():
                    del left[futures[future]]
                    lost = future.exception()
                    yield futures[future], failed(lost) if lost else future.result()
    finally:
        for future in futures:
            future.cancel()
    yield from ((key, failed(failure)) for key in left)


def saved_rows(path: PathLike, setups: Mapping[tuple[str, str], str]) -> dict[Key, Row]:
    """The finished runs in a log. A last line that was cut short is removed."""
    if not os.path.exists(path):
        return {}
    *lines, torn = Path(path).read_bytes().split(b"\n")
    rows = {}
    for number, line in enumerate(lines, 1):
        try:
            row = json.loads(line)
            key, setup, error = (row["method"], row["task"], row["seed"]), str(row["setup"]), row["error"]
        except (ValueError, KeyError, TypeError):
            raise InputError(f"{os.fspath(path)}, line {number}: this is not a row of a study") from None
        if error:
            continue
        if not agree(setups.get(key[:2], setup), setup):
            raise InputError(
                f"{os.fspath(path)}, line {number}: {key[0]} on {key[1]} ran with other settings or examples; "
                "name another file"
            )
        rows[key] = row
    if not b'{"method": '.startswith(torn[:11]):
        raise InputError(f"{os.fspath(path)}, line {len(lines) + 1}: this is not a row of a study")
    os.truncate(path, os.path.getsize(path) - len(torn))
    return rows


def run_study(
    methods: Mapping[str, Solver] | Iterable[str],
    tasks: Iterable[Task],
    seeds: int | Iterable[int],
    *,
    path: PathLike | None = None,
    executor: Executor | None = None,
    workers: int = 1,
    progress: Callable[[int, int], object] | None = None,
) -> list[Row]:
    """One row a run, in the order of methods, tasks and seeds. `seeds` is a list, or a count from 1.

    A run that raises has its message under "error". Rows are appended to `path` as they finish, and a study
    that finds the file runs only what is missing or failed. `progress` gets the runs done and their total.
    """
    solvers = (
        dict(methods) if isinstance(methods, Mapping) else {m: named_solver(m) for m in listed(methods, "methods")}
    )
    check_run_options(executor, path, progress)
    tasks = list(tasks)
    by_name = {task.name: task for task in tasks}
    if len(by_name) < len(tasks):
        raise InputError("two tasks have the same name")
    seeds = seeds if isinstance(seeds, Iterable) else range(1, whole_number("seeds", seeds, 1) + 1)
    keys = list(product(solvers, by_name, dict.fromkeys(whole_number("seed", seed) for seed in seeds)))
    setups = {(name, task.name): setup_of(solvers[name], task) for name, task in product(solvers, tasks)}
    rows = {} if path is None else saved_rows(path, setups)
    with ExitStack() as stack:
        log = None if path is None else stack.enter_context(open(path, "a", encoding="utf-8"))
        pool = executor or stack.enter_context(threads(whole_number("workers", workers, 1)))
        missing = {key: (solvers[key[0]], by_name[key[1]], key[2]) for key in keys if key not in rows}
        finished = stack.enter_context(closing(outcomes(pool, missing)))
        for done, (key, columns) in enumerate(finished, len(keys) - len(missing) + 1):
            method, task, seed = key
            names = {"method": method, "task": task, "seed": seed, "setup": setups[method, task]}
            rows[key] = names | columns | names
            if log:
                print(json.dumps(rows[key]), file=log, flush=True)
            if progress:
                progress(done, len(keys))
    return [rows[key] for key in keys]


def write_csv(rows: Sequence[Row], path: PathLike) -> None:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""

    def cell(value: object) -> object:
        return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")) else value

    columns = list({name: None for row in rows for name in row})
    text = io.StringIO()
    csv.writer(text).writerows([map(cell, columns), *([cell(row.get(name)) for name in columns] for row in rows)])
    write_atomically(path, text.getvalue().encode())
