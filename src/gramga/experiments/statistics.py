"""Intervals and tests, from SciPy."""

import math
import warnings
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from gramga.errors import InputError, import_extra
from gramga.experiments.runner import Row

Samples = Mapping[str, Sequence[float]]


class Test(NamedTuple):
    statistic: float
    p: float


class Comparison(NamedTuple):
    anova: Test
    kruskal: Test  # on ranks, since runs that stop at a cap are far from normal
    pairs: dict[tuple[str, str], Test]  # Welch's t for each ordered pair, with Holm's correction of p


def samples(rows: Iterable[Row], column: str) -> dict[str, list[float]]:
    """For each method, one value a seed: the column's mean over the tasks. Failed runs are left out."""
    values: dict[str, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        if row.get(column) is not None:
            values[row["method"]][row["seed"]].append(row[column])
    if not values:
        raise InputError(f"no row has a value in the column {column!r}")
    return {method: [float(np.mean(each)) for each in by_seed.values()] for method, by_seed in values.items()}


def interval(values: Sequence[float]) -> tuple[float, float]:
    """The mean, and half the width of its 95% t-interval; NaN where there are too few values."""
    if len(values) < 2:
        return (values[0] if values else math.nan), math.nan
    stats = import_extra("scipy.stats", "experiments")
    return float(np.mean(values)), float(stats.t.ppf(0.975, len(values) - 1) * stats.sem(values))


def holm(p_values: Sequence[float]) -> list[float]:
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.take(p_values, order) * np.arange(len(order), 0, -1))
    return [min(p, 1.0) for p in adjusted.tolist()]


def compare(groups: Samples) -> Comparison:
    """Samples that are all the same differ by nothing, so their test has p = 1."""
    if len(groups) < 2 or min(map(len, groups.values())) < 2:
        raise InputError("a comparison needs at least two methods, with two seeds each")
    stats = import_extra("scipy.stats", "experiments")

    def test(function: Any, *parts: Sequence[float], **options: object) -> Test:
        if np.ptp(np.concatenate(parts)) == 0:
            return Test(0.0, 1.0)
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # about constant samples
            result = function(*parts, **options)
        return Test(float(result.statistic), float(result.pvalue))

    raw = {(a, b): test(stats.ttest_ind, groups[a], groups[b], equal_var=False) for a, b in combinations(groups, 2)}
    pairs = {}
    for ((a, b), (t, _)), p in zip(raw.items(), holm([found.p for found in raw.values()]), strict=True):
        pairs[a, b], pairs[b, a] = Test(t, p), Test(-t, p)
    return Comparison(test(stats.f_oneway, *groups.values()), test(stats.kruskal, *groups.values()), pairs)
