import csv
import os
import shutil
import signal
import socket
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from oracle import all_strings, judge
from scipy import stats

from gramga import Examples, GramgaError, Grammar
from gramga._support.threads import dask_executor
from gramga.experiments import (
    DefaultSolver,
    GeneticSolver,
    Task,
    choubey,
    choubey_tasks,
    lankhorst,
    lankhorst_tasks,
    run_study,
    statistics,
)
from gramga.experiments.runner import write_csv

TASKS = choubey_tasks()
METHODS = {name: GeneticSolver(name, population=60, generations=25) for name in ("simple", "hybrid")}
DEFINITIONS = {
    "tomita1": lambda s: "b" not in s,
    "tomita2": lambda s: s == "ab" * (len(s) // 2),
    "tomita4": lambda s: "bbb" not in s,
    "tomita5": lambda s: s.count("a") % 2 == s.count("b") % 2 == 0,
    "tomita6": lambda s: (s.count("a") - s.count("b")) % 3 == 0,
    "tomita7": lambda s: s.count("ab") < 2,
    "equal-ab": lambda s: s.count("a") == s.count("b"),
    "palindromes": lambda s: s == s[::-1] and len(s) % 2 == 0,
}


def untimed(rows):
    return [row | {"seconds": 0} for row in rows]


def test_lankhorsts_tasks():
    tasks = lankhorst_tasks()
    for task in tasks:
        strings = [s for part in (task.train, task.test) for s in part.positive + part.negative]
        assert len(set(strings)) == len(strings)
        assert max(map(len, strings)) <= 30
        assert [judge(task.target, s)[0] for s in task.train.corpus.unpack()] == task.train.labels.tolist()
        if task.name in DEFINITIONS:
            assert all(task.target.accepts(s) == DEFINITIONS[task.name]("".join(s)) for s in all_strings("ab", 8))
    assert [len(part) for task in tasks[7:] for part in (task.train, task.test)] == [200] * 8
    assert all(len(task.train) <= 24 for task in tasks[:7])


def test_tomitas_lists_are_used_if_given(write, tmp_path):
    for number in range(1, 8):
        write(f"tomita_{number}.txt", "1 2 a a\n0 1 b\n")
    assert lankhorst_tasks(tmp_path)[0].train.positive == (("a", "a"),)


def test_the_shortest_first_corpus():
    assert [len(task.train) for task in TASKS] == [50] * 7
    assert len(TASKS[5].train.positive[-1]) == 72
    assert ["".join(string) for string in TASKS[0].train.negative[:4]] == ["1", "01", "10", "11"]


@pytest.mark.parametrize("task", TASKS, ids=lambda task: task.name)
def test_table_2_is_found(task):
    found = (GeneticSolver("hybrid", generations=100).evolve(task, seed).best for seed in range(1, 9))
    assert any(grammar.compare(task.target, max_length=12) is None for grammar in found)


def test_rows_are_the_same_on_threads_and_on_dask_when_a_worker_dies(cluster):
    plan = METHODS, TASKS[3:6], 5
    rows = untimed(run_study(*plan))
    assert [row["error"] for row in rows] == [None] * 30
    assert untimed(run_study(*plan, workers=2)) == rows
    victim = next(iter(cluster.workers.values())).pid

    def kill_midway(done, total):
        if done == 3:
            os.kill(victim, signal.SIGKILL)

    with dask_executor(cluster.scheduler_address) as executor:
        assert untimed(run_study(*plan, executor=executor, progress=kill_midway)) == rows


def test_a_study_resumes_and_repeats_nothing(tmp_path):
    path, calls, broken = tmp_path / "rows", [], {3}

    def solver(task, seed):
        calls.append(seed)
        return {"value": np.float64(1 / (seed not in broken)) * seed}

    rows = run_study({"mine": solver}, TASKS[:1], 4, path=path)
    assert [row["error"] for row in rows] == [None, None, "ZeroDivisionError: division by zero", None]
    path.write_bytes(path.read_bytes()[:-9])  # as a kill in the middle of a write leaves it
    calls.clear(), broken.clear()
    assert [row["value"] for row in run_study({"mine": solver}, TASKS[:1], 5, path=path)] == [1, 2, 3, 4, 5]
    assert calls == [3, 4, 5]
    with pytest.raises(GramgaError, match="line 1: mine on L1 ran with other settings"):
        run_study({"mine": METHODS["simple"]}, TASKS[:1], 1, path=path)


def closure(value):
    return lambda task, seed: {"value": value}


class Scaled:
    def __init__(self, value):
        self.value = value

    def __call__(self, task, seed):
        return {"value": self.value}


@pytest.mark.parametrize(
    "make",
    [
        closure,
        Scaled,
        lambda n: closure({"sizes": [n]}),
        lambda n: closure(np.append(np.full(1000, 1), [n, *range(1000)])),
        lambda n: Scaled(n).__call__,
        lambda n: partial(closure(n)),
        lambda n: lambda task, seed, value=n: {"value": value},
        lambda n: eval(f"lambda task, seed: dict(value={n})"),
        lambda n: DefaultSolver(time_limit=0, teacher=lambda text: len(text) < n),
    ],
)
def test_a_solver_is_known_by_what_it_carries(tmp_path, make):
    rows = run_study({"mine": make(10)}, TASKS[:1], 1, path=tmp_path / "rows")
    assert run_study({"mine": make(10)}, TASKS[:1], 1, path=tmp_path / "rows") == rows
    with pytest.raises(GramgaError, match="ran with other settings"):
        run_study({"mine": make(999)}, TASKS[:1], 1, path=tmp_path / "rows")


def test_a_log_of_the_first_format_resumes_whole(tmp_path):
    original = Path(__file__).parent / "data" / "study-format-1.jsonl"
    examples = Examples(["", "()", "(())", "()()", "(()())", "((()))"], ["(", ")", ")(", "(()", "())"])
    methods = {"simple": GeneticSolver("simple", population=6, generations=2), "default": DefaultSolver(time_limit=0.1)}
    assert len(run_study(methods, [Task("dyck", examples)], 2, path=shutil.copy(original, tmp_path / "rows"))) == 4
    assert (tmp_path / "rows").read_bytes() == original.read_bytes()


def dying(task, seed):
    os.kill(os.getpid(), signal.SIGKILL)


def test_a_broken_pool_leaves_failed_rows():
    with ProcessPoolExecutor(1) as pool:
        for _ in range(2):  # the second time, it refuses the work
            rows = run_study({"dying": dying}, TASKS[:1], 3, executor=pool)
            assert [row["error"].split(":")[0] for row in rows] == ["BrokenProcessPool"] * 3


def test_another_file_is_not_taken_for_a_log(write):
    path = write("notes", "precious")
    with pytest.raises(GramgaError, match="not a row"):
        run_study(["simple"], TASKS[:1], 1, path=path)
    assert path.read_text() == "precious"


def test_an_unreachable_scheduler_and_a_missing_extra(monkeypatch):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(GramgaError, match="cannot reach"), dask_executor(f"127.0.0.1:{silent.getsockname()[1]}"):
            pass
    monkeypatch.setitem(sys.modules, "scipy.stats", None)
    with pytest.raises(GramgaError, match="'experiments' extra"):
        statistics.interval([1, 2])


def test_statistics_worked_out_on_paper():
    assert statistics.interval([1, 2, 3]) == pytest.approx((2, 4.3027 / 3**0.5), rel=1e-4)
    assert statistics.holm([0.04, 0.01, 0.03]) == pytest.approx([0.06, 0.03, 0.06])
    tests = statistics.compare({"a": [1, 2, 3], "b": [2, 3, 4], "c": [6, 7, 8]})
    assert tests.anova.statistic == pytest.approx(21)
    assert tests.pairs["c", "a"] == pytest.approx((5 * 1.5**0.5, 3 * 2 * stats.t.sf(5 * 1.5**0.5, 4)))
    assert statistics.compare({"a": [5, 5], "b": [5, 5]}).kruskal.p == 1


def test_text_in_a_spreadsheet_stays_text(tmp_path):
    write_csv([{"task": "=1+1", "t": -2.5}], tmp_path / "x.csv")
    assert list(csv.reader((tmp_path / "x.csv").read_text().splitlines())) == [["task", "t"], ["'=1+1", "-2.5"]]


def test_reproduce_lankhorst(command, tmp_path, monkeypatch):
    for name, solver in lankhorst.SOLVERS.items():
        monkeypatch.setitem(lankhorst.SOLVERS, name, GeneticSolver("lankhorst", generations=3, **solver.settings))
    monkeypatch.setattr(lankhorst, "DEFAULT_SECONDS", 0.05)
    status, out, _ = command("reproduce", "lankhorst", "--runs", 2, "--out", tmp_path)
    assert status == 0
    assert all(f"Table 5.{number}" in out for number in range(4, 10))
    assert "[1534 ± 846]" in out
    assert len(list(csv.DictReader((tmp_path / "runs.csv").open()))) == 11 * 5
    assert (tmp_path / "figure-5.1.png").read_bytes().startswith(b"\x89PNG")


def test_reproduce_choubey(command, tmp_path, monkeypatch):
    small = {"population": 30, "generations": 8}
    monkeypatch.setattr(choubey, "GeneticSolver", lambda name, **_: GeneticSolver(name, **small))
    status, out, _ = command("reproduce", "choubey", "--runs", 2, "--out", tmp_path)
    rows = list(csv.DictReader((tmp_path / "runs.csv").open()))
    ranking = list(csv.DictReader((tmp_path / "ranking.csv").open()))
    assert (status, len(rows), len(list(tmp_path.glob("*.png")))) == (0, 140, 3)
    assert sum(float(row["Solved"]) for row in ranking) == sum(row["solved"] == "True" for row in rows)
    assert Grammar.from_text(rows[0]["grammar"]).symbols == "characters"
    assert "The paper's conclusions" in out
