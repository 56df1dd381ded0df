"""Tables 5.4 to 5.9 and Figure 5.1 of Lankhorst (1996), with the paper's figures in brackets."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from gramga._support.files import PathLike
from gramga.experiments import plots
from gramga.experiments.report import Report, Table
from gramga.experiments.runner import Row
from gramga.experiments.solvers import DefaultSolver, GeneticSolver
from gramga.experiments.statistics import interval
from gramga.experiments.tasks import lankhorst_tasks
from gramga.genetic.presets import Preset

RUNS = 5
DEFAULT_SECONDS = 2
SOLVERS = {"binary": GeneticSolver("lankhorst", encoding="interval"), "symbolic": GeneticSolver("lankhorst")}
SETS = ("train_positive", "train_negative", "test_positive", "test_negative")

# By the paper's number of the language: best, average and its bound, generations and their bound, then the
# per cent correct on S+, S-, T+ and T-.
PAPER = {
    "binary": {
        1: (1, 1, 0, 14, 5, 100, 100, 100, 100),
        2: (1, 0.975, 0.046, 1534, 846, 93, 100, 75, 93),
        3: (1, 1, 0, 68, 64, 100, 100, 56, 88),
        4: (1, 0.989, 0.031, 1105, 952, 98, 100, 94, 83),
        5: (1, 0.912, 0.118, 942, 932, 83, 100, 100, 71),
        6: (1, 1, 0, 330, 718, 100, 100, 89, 49),
        7: (1, 1, 0, 312, 268, 100, 100, 100, 100),
        8: (1, 1, 0, 327, 220, 100, 100, 100, 100),
        9: (1, 1, 0, 295, 454, 100, 100, 100, 100),
        10: (0.98, 0.976, 0.007, 547, 225, 100, 98, 100, 97),
    },
    "symbolic": {
        1: (1, 1, 0, 6, 3, 100, 100, 100, 100),
        2: (1, 0.967, 0.093, 925, 1005, 93, 100, 79, 89),
        3: (1, 1, 0, 391, 524, 100, 100, 53, 82),
        4: (1, 0.956, 0.058, 849, 1111, 91, 100, 89, 74),
        5: (0.938, 0.938, 0, 814, 849, 88, 100, 97, 68),
        6: (1, 0.992, 0.023, 123, 151, 98, 100, 88, 50),
        7: (1, 1, 0, 285, 187, 100, 100, 100, 100),
        8: (1, 1, 0, 348, 306, 100, 100, 100, 100),
        9: (1, 0.924, 0.211, 197, 184, 91, 96, 97, 95),
        10: (1, 1, 0, 504, 283, 100, 100, 100, 99),
    },
}
PAPER_BITS = dict(enumerate((44, 154, 154, 154, 88, 88, 88, 28, 40, 140), 1))
# Pushdown automata, from its chapter 4: binary on S and on T, then symbolic on S and on T.
PAPER_AUTOMATA = {
    1: (100, 100, 100, 94.5),
    2: (90.5, 73.5, 87.5, 71.5),
    3: (100, 77.5, 100, 77),
    4: (99.5, 58.5, 98, 60.5),
    5: (100, 84, 100, 87.5),
    6: (88.5, 57.5, 87.5, 63.5),
    7: (97, 97.5, 95.5, 96.5),
    8: (100, 97, 97.5, 90.5),
    9: (92, 79, 88, 82),
    10: (97.5, 98.5, 99, 98.5),
}


def beside(ours: str, figures: Sequence[float] | None, form: str) -> str:
    return f"{ours} [{form.format(*figures)}]" if figures else ours


def per_cent(rows: Sequence[Row], *columns: str) -> float:
    values = [row[column] for row in rows for column in columns if row[column] is not None]
    return 100 * float(np.mean(values)) if values else float("nan")


def detail_cells(rows: Sequence[Row], paper: Sequence[float]) -> list[str]:
    fitness = [row["fitness"] for row in rows]
    return [
        beside(f"{max(fitness, default=float('nan')):.3f}", paper[:1], "{:.3f}"),
        beside("{:.3f} ± {:.3f}".format(*interval(fitness)), paper[1:3], "{:.3f} ± {:.3f}"),
        beside("{:.0f} ± {:.0f}".format(*interval([row["found_at"] for row in rows])), paper[3:5], "{} ± {}"),
        *(beside(f"{per_cent(rows, name):.0f}", paper[5 + k : 6 + k], "{}") for k, name in enumerate(SETS)),
    ]


def summary_cells(rows: Sequence[Row], paper: Sequence[float]) -> list[str]:
    return [
        beside(f"{per_cent(rows, *SETS[k : k + 2]):.1f}", paper and [sum(paper[5 + k : 7 + k]) / 2], "{:.1f}")
        for k in (0, 2)
    ]


def reproduce(study: Callable[..., list[Row]], runs: int = RUNS, tomita: PathLike | None = None) -> Report:
    """`study` is `run_study` with its keywords given. Task 0, Tomita's first language, is not in the paper."""
    tasks = lankhorst_tasks(tomita)
    rows = study(SOLVERS, tasks, runs) + study({"default": DefaultSolver(time_limit=DEFAULT_SECONDS)}, tasks, 1)

    def of(method: str, number: int) -> list[Row]:
        return [row for row in rows if (row["method"], row["task"], row["error"]) == (method, tasks[number].name, None)]

    def label(number: int) -> list[str]:
        return [str(number or ""), tasks[number].name]

    def sizes(number: int) -> list[str]:
        preset = Preset.named("lankhorst", encoding="interval", **tasks[number].settings)
        encoding = preset.encoding_for(tasks[number].train)
        figures: list[Any] = [preset.population, preset.rules, encoding.symbol_count, preset.max_body]
        bits = beside(str(encoding.bits), [PAPER_BITS[number]] if number else None, "{}")
        return [*label(number), *map(str, figures), bits, str(preset.fitness).upper()]

    def details(name: str, method: str, numbers: range) -> Table:
        header = ["No.", "Language", "Best", "Average", "Generations", "S+", "S-", "T+", "T-"]
        cells = [[*label(n), *detail_cells(of(method, n), PAPER[method].get(n, ()))] for n in numbers]
        return Table(f"Table {name}: {method} encoding, {runs} runs, 95% t-intervals [the paper's]", header, cells)

    def summary(name: str, numbers: range) -> Table:
        methods = ("PDA binary", "PDA symbolic", "binary", "symbolic", "default")
        cells = [
            label(n)
            + ([f"[{figure:.1f}]" for figure in PAPER_AUTOMATA[n]] if n else [""] * 4)
            + [cell for m in methods[2:] for cell in summary_cells(of(m, n), PAPER.get(m, {}).get(n, ()))]
            for n in numbers
        ]
        header = ["No.", "Language", *(f"{method} {part}" for method in methods for part in "ST")]
        return Table(f"Table {name}: per cent correct on training (S) and test (T) sets [the paper's]", header, cells)

    regular, others = range(7), range(7, 11)
    header = ["No.", "Language", "Population", "Rules", "Symbols", "RHS", "Bits", "Fitness"]
    tables = {
        "table-5.1": Table("Table 5.1: parameters [the paper's]", header, [sizes(n) for n in range(len(tasks))]),
        "table-5.4": details("5.4", "binary", regular),
        "table-5.5": details("5.5", "symbolic", regular),
        "table-5.6": details("5.6", "binary", others),
        "table-5.7": details("5.7", "symbolic", others),
        "table-5.8": summary("5.8", regular),
        "table-5.9": summary("5.9", others),
    }
    title = "Figure 5.1: the binary algorithm on language 4"
    figure = {"figure-5.1": lambda: plots.convergence({"seed 1": SOLVERS["binary"].evolve(tasks[4], 1).history}, title)}
    return Report(rows, tables, figure)
