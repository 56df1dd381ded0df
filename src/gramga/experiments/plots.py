"""Matplotlib figures. They use no global state, so they need no display; call `savefig` on the result."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from gramga.errors import import_extra
from gramga.experiments.statistics import Samples
from gramga.genetic.evolution import Record

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def new_figure(width: float, height: float) -> "Figure":
    figure: Figure = import_extra("matplotlib.figure", "experiments").Figure((width, height), layout="constrained")
    return figure


def plain(text: str) -> str:
    """Matplotlib reads text between dollar signs as mathematics."""
    return text.replace("$", r"\$")


def bar_chart(groups: Samples, label: str) -> "Figure":
    """Each method's mean and standard deviation, lowest first."""
    names = sorted(groups, key=lambda name: np.mean(groups[name]))
    figure = new_figure(7, 1.2 + 0.35 * len(names))
    axes = figure.subplots()
    deviations = [np.std(groups[name], ddof=len(groups[name]) > 1) for name in names]
    axes.barh(list(map(plain, names)), [np.mean(groups[name]) for name in names], xerr=deviations, capsize=3)
    axes.invert_yaxis()
    axes.set_xlabel(f"{plain(label)} (mean and standard deviation)")
    return figure


def histograms(groups: Samples, label: str) -> "Figure":
    """One for each method, on common bins."""
    figure = new_figure(7, 0.8 + 0.7 * len(groups))
    bins: Any = np.histogram_bin_edges(np.concatenate(list(groups.values())), 25)
    panels = figure.subplots(len(groups), sharex=True, sharey=True, squeeze=False)[:, 0]
    for axes, (name, values) in zip(panels, groups.items(), strict=True):
        axes.hist(values, bins)
        axes.set_ylabel(plain(name), rotation=0, ha="right", va="center")
    panels[-1].set_xlabel(plain(label))
    return figure


def convergence(histories: Mapping[str, Sequence[Record]], title: str = "") -> "Figure":
    """Best fitness, mean fitness and diversity by generation."""
    figure = new_figure(9, 7)
    panels = figure.subplots(3, sharex=True)
    for axes, column in zip(panels, ("best", "mean", "diversity"), strict=True):
        for name, history in histories.items():
            axes.plot([getattr(record, column) for record in history], label=plain(name), linewidth=1.2)
        axes.set_ylabel(column if column == "diversity" else f"{column} fitness")
    panels[0].set_title(plain(title))
    panels[-1].set_xlabel("generation")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right center")
    return figure
