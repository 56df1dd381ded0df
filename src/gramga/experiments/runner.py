"""Runs every method on every task with every seed, on any executor."""

import csv
import hashlib
import io
import json
import os
import re
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Executor, as_completed
from contextlib import ExitStack
from itertools import product
from pathlib import Path
from typing import Any

from gramga._support.files import PathLike, write_atomically
from gramga._support.threads import threads
from gramga.errors import InputError, whole_number
from gramga.examples.corpus import listed
from gramga.experiments.solvers import Solver, named_solver
from gramga.experiments.tasks import Task

Row = dict[str, Any]
Key = tuple[str, str, int]


def attempt(solver: Solver, task: Task, seed: int) -> Row:
    """The columns come back as a file would give them, so that a resumed study equals an unbroken one."""
    began = time.perf_counter()
    try:
        columns = json.loads(json.dumps(dict(solver(task, seed)), default=lambda value: value.tolist()))
    except Exception as error:
        columns = {"error": f"{type(error).__name__}: {error}"}
    return {"error": None, **columns, "seconds": time.perf_counter() - began}


def setup_of(solver: Solver, task: Task) -> str:
    """A digest that tells whether a saved row is of the same solver and task."""
    examples = [(part.positive, part.negative) for part in (task.train, task.test) if part is not None]
    described = re.sub(" at 0x[0-9a-f]+", "", repr((solver, sorted(task.settings.items()))))
    return hashlib.sha256(ascii((described, examples, task.target)).encode()).hexdigest()[:12]


def saved_rows(path: PathLike, setups: Mapping[tuple[str, str], str]) -> dict[Key, Row]:
    """The finished runs in a log. A last line that was cut short is removed."""
    if not os.path.exists(path):
        return {}
    *lines, torn = Path(path).read_bytes().split(b"\n")
    rows = {}
    for number, line in enumerate(lines, 1):
        try:
            row = json.loads(line)
            key, setup, failed = (row["method"], row["task"], row["seed"]), row["setup"], row["error"]
        except (ValueError, KeyError, TypeError):
            raise InputError(f"{os.fspath(path)}, line {number}: this is not a row of a study") from None
        if setups.get(key[:2], setup) != setup:
            raise InputError(
                f"{os.fspath(path)}, line {number}: {key[0]} on {key[1]} ran with other settings or examples; "
                "name another file"
            )
        if not failed:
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
        missing = [key for key in keys if key not in rows]
        futures = {pool.submit(attempt, solvers[key[0]], by_name[key[1]], key[2]): key for key in missing}
        stack.callback(lambda: [future.cancel() for future in futures if not future.done()])
        for done, future in enumerate(as_completed(futures), len(keys) - len(missing) + 1):
            method, task, seed = key = futures[future]
            failure = future.exception()
            columns = {"error": f"{type(failure).__name__}: {failure}"} if failure else future.result()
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
