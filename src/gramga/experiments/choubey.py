"""Choubey and Kharat's comparison of ten methods on seven languages."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from gramga.experiments import plots
from gramga.experiments.report import Report, Table
from gramga.experiments.runner import Row
from gramga.experiments.solvers import GeneticSolver
from gramga.experiments.statistics import Comparison, Samples, compare, samples
from gramga.experiments.tasks import Task, choubey_tasks
from gramga.genetic.methods import CHOUBEY
from gramga.grammar import Grammar

RUNS = 15
SIGNIFICANT = 0.05
COMPARED_LENGTH = 12
FAVOURITES = ("elite-pool", "hybrid", "daro")


def capped(rows: Sequence[Row], method: str) -> int:
    return sum(not row["solved"] for row in rows if row["method"] == method)


def ranking(rows: Sequence[Row], groups: Samples, order: Sequence[str]) -> Table:
    def cells(method: str) -> list[str]:
        solved = [row["generations"] for row in rows if row["method"] == method and row["solved"]]
        figures = (np.mean(groups[method]), np.std(groups[method], ddof=1), np.mean(solved) if solved else np.nan)
        return [method, *(f"{figure:.1f}" for figure in figures), str(len(solved)), str(capped(rows, method))]

    header = ["Method", "Mean", "Deviation", "Mean if solved", "Solved", "Capped"]
    return Table(
        "Generations to fit the corpus; a sample is one seed's mean over the languages", header, [*map(cells, order)]
    )


def t_matrix(tests: Comparison, order: Sequence[str]) -> Table:
    def cell(method: str, other: str) -> str:
        t, p = tests.pairs[method, other]
        return f"{t:.1f}{'*' * (p < SIGNIFICANT)}"

    cells = [
        [f"{k + 1} {method}", *(cell(method, other) if j < k else "" for j, other in enumerate(order[:-1]))]
        for k, method in enumerate(order)
    ]
    return Table(
        "Welch's t; * is significant at 5% after Holm's correction", ["Method", *map(str, range(1, len(order)))], cells
    )


def best_grammars(rows: Sequence[Row], tasks: Sequence[Task]) -> Table:
    def cells(task: Task) -> list[str]:
        assert task.target is not None
        best = max(
            (row for row in rows if row["task"] == task.name), key=lambda r: (r["solved"], r["fitness"], -r["size"])
        )
        difference = Grammar.from_text(best["grammar"]).compare(task.target, max_length=COMPARED_LENGTH)
        verdict = "yes" if difference is None else f"no: {difference!r}"
        return [task.name, best["method"], verdict, best["grammar"].replace("\n", " ; ")]

    header = ["Language", "Found by", f"Equals Table 2 to length {COMPARED_LENGTH}", "Grammar"]
    return Table("The best grammar for each language", header, [*map(cells, tasks)])


def conclusions(rows: Sequence[Row], tests: Comparison, order: Sequence[str]) -> Table:
    stuck = {method: capped(rows, method) for method in FAVOURITES}
    claims = {
        "The methods differ": max(tests.anova.p, tests.kruskal.p) < SIGNIFICANT,
        "The elite pool, the hybrid and DARO need the fewest generations": {*order[:3]} == {*FAVOURITES},
        "The elite pool needs the fewest of all": order[0] == "elite-pool",
        "The hybrid and DARO do not differ significantly": tests.pairs["hybrid", "daro"].p >= SIGNIFICANT,
        "The elite pool gets stuck more often than those two": stuck["elite-pool"]
        > max(stuck["hybrid"], stuck["daro"]),
    }
    cells = [[claim, "holds" if holds else "does not hold"] for claim, holds in claims.items()]
    return Table("The paper's conclusions", ["Claim", "Here"], cells)


def reproduce(study: Callable[..., list[Row]], runs: int = RUNS) -> Report:
    """`study` is `run_study` with its keywords given."""
    tasks, solvers = choubey_tasks(), {name: GeneticSolver(name) for name in CHOUBEY}
    every_row = study(solvers, tasks, runs)
    rows = [row for row in every_row if not row["error"]]
    groups = samples(rows, "generations")
    order, tests = sorted(groups, key=lambda method: np.mean(groups[method])), compare(groups)
    overall = {"One-way ANOVA (F)": tests.anova, "Kruskal-Wallis (H)": tests.kruskal}
    tables = {
        "ranking": ranking(rows, groups, order),
        "tests": Table(
            "Do the methods differ?",
            ["Test", "Statistic", "p"],
            [[n, f"{s:.2f}", f"{p:.2g}"] for n, (s, p) in overall.items()],
        ),
        "t-matrix": t_matrix(tests, order),
        "grammars": best_grammars(rows, tasks),
        "conclusions": conclusions(rows, tests, order),
    }
    every_run = {method: [row["generations"] for row in rows if row["method"] == method] for method in order}

    def histories() -> Any:
        runs = {name: GeneticSolver(name, generations=150).evolve(tasks[5], 1, until_solved=False) for name in order}
        return plots.convergence({name: run.history for name, run in runs.items()}, f"{tasks[5].name}, seed 1")

    figures = {
        "bar-chart": lambda: plots.bar_chart(groups, "generations"),
        "histograms": lambda: plots.histograms(every_run, "generations of each run"),
        "convergence": histories,
    }
    return Report(every_row, tables, figures)
