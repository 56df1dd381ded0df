"""A solver takes a task and a seed, and returns the columns of one row."""

from collections.abc import Callable, Mapping
from typing import Any

from gramga.experiments.tasks import Task
from gramga.genetic.evolution import Evolution
from gramga.genetic.presets import Preset
from gramga.grammar import Grammar
from gramga.learning import learn
from gramga.parsing.recognition import recognize

Solver = Callable[[Task, int], Mapping[str, Any]]


def accuracies(grammar: Grammar, task: Task) -> dict[str, Any]:
    """The grammar, and the share of each kind of example that it judges right; None where there are none."""
    columns: dict[str, Any] = {"grammar": str(grammar), "size": grammar.size}
    for part, examples in (("train", task.train), ("test", task.test)):
        if examples is not None:
            right = recognize(grammar, examples).accepted[0] == examples.labels
            for side, chosen in (("positive", examples.labels), ("negative", ~examples.labels)):
                columns[f"{part}_{side}"] = float(right[chosen].mean()) if chosen.any() else None
    return columns


class GeneticSolver:
    """A method of the papers. Its `Preset` is overridden by the task's settings, and those by these."""

    def __init__(self, method: str, **settings: Any) -> None:
        Preset.named(method, **settings)
        self.method, self.settings = method, settings

    def __repr__(self) -> str:
        return f"GeneticSolver({self.method!r}, **{dict(sorted(self.settings.items()))!r})"

    def evolve(self, task: Task, seed: int, until_solved: bool = True) -> Evolution:
        preset = Preset.named(self.method, **{**task.settings, **self.settings})
        run = preset.build(task.train, task.target, seed)
        run.run(preset.generations, until_solved=until_solved)
        return run

    def __call__(self, task: Task, seed: int) -> dict[str, Any]:
        run = self.evolve(task, seed)
        last = run.history[-1]
        return {
            "solved": run.solved,
            "generations": run.generation,
            "found_at": next(record.generation for record in run.history if record.best == last.best),
            "fitness": last.best,
            "diversity": last.diversity,
        } | accuracies(run.best.simplify(), task)


class DefaultSolver:
    """The default learner, with these keywords of `learn`. It has no teacher unless they give one."""

    def __init__(self, **settings: Any) -> None:
        self.settings = settings

    def __repr__(self) -> str:
        return f"DefaultSolver(**{dict(sorted(self.settings.items()))!r})"

    def __call__(self, task: Task, seed: int) -> dict[str, Any]:
        result = learn(task.train, seed=seed, **self.settings)
        return {"solved": not result.errors} | accuracies(result.grammar, task)


def named_solver(name: str) -> Solver:
    return DefaultSolver() if name == "default" else GeneticSolver(name)
