"""The default learner on the languages of `languages/`, from examples drawn here. `-k` picks a tier or a part."""

from functools import cache
from pathlib import Path

import pytest

from gramga import Grammar, Interrupted, learn, recognize
from gramga.experiments import Task
from gramga.learner import objective, problem
from gramga.learner.evolve import archipelago, island

EXAMPLES = {"syntax": 256, "frontier": 1024}
LEAST_ACCURACY = 0.9  # on held-out strings, where a guess gets about half
TARGETS = sorted(Path(__file__).parent.glob("languages/*/*.cfg"))


@cache
def task_of(path):
    return Task.from_grammar(path.stem, Grammar.from_text(path.read_text()), EXAMPLES.get(path.parent.name, 128))


def precision_and_recall(grammar, task):
    """From the length of the shortest member on, since the examples say nothing of shorter strings."""
    least, pairs = min(map(len, task.train.positive)), ((task.target, grammar), (grammar, task.target))
    return [recognize(a, b.sample(1000, seed=1, min_length=least)).accepted.mean() for a, b in pairs]


@pytest.mark.parametrize("path", TARGETS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_learn(timed, benchmark, path):
    task, limit = task_of(path), 60 if path.parent.name == "frontier" else 10
    grammar = timed(f"learn: {path.parent.name}", lambda: learn(task.train, seed=1, time_limit=limit), rounds=1).grammar
    precision, recall = precision_and_recall(grammar, task)
    benchmark.stats.name += f" precision {precision:.3f} recall {recall:.3f}"
    assert (recognize(grammar, task.test).accepted[0] == task.test.labels).mean() >= LEAST_ACCURACY


def styled(**prices):
    draw = archipelago.draw_style
    return archipelago, "draw_style", lambda *arguments: draw(*arguments)._replace(**prices)


def searching_on(problem, code, rng):
    style = archipelago.draw_style(problem, objective.Tolerance(first=20, each=1, most=0), rng)
    return island.start_run(problem, style, [code, code], rng)


PARTS = {
    "nothing": styled(),
    "repair": (island, "RATES", (0, *island.RATES[1:])),
    "grafts": (island, "RATES", (island.RATES[0], 0, island.RATES[2])),
    "tightening": (island, "RATES", (*island.RATES[:2], 0)),
    "overgeneration": styled(choice=0, unseen=0, spread=0),
    "weights": styled(insistence=0),
    "brackets": (problem, "MOST_BRACKETS", 0),
    "polishing": (archipelago, "start_polishing", searching_on),
}


@pytest.mark.parametrize("part", PARTS)
def test_without(timed, benchmark, monkeypatch, part):
    """The limits are short, so that a slower search shows."""
    monkeypatch.setattr(*PARTS[part])

    def run(path):
        task = task_of(path)
        result = learn(task.train, seed=1, time_limit=3 if path.parent.name == "frontier" else 0.5)
        precision, recall = precision_and_recall(result.grammar, task)
        return path.parent.name == "frontier", not result.errors, min(precision, recall)

    results = timed("the learner without a part", lambda: list(map(run, TARGETS)), rounds=1)
    exact = sum(share == 1 for large, _, share in results if not large)
    fitted, shares = zip(*(result[1:] for result in results if result[0]), strict=True)
    benchmark.stats.name += f" small: {exact} exact; large: {sum(fitted)} fitted, {sum(shares) / len(shares):.2f}"
    assert exact >= (30 if part == "nothing" else 20)  # of 40


@pytest.mark.parametrize("workers", [1, 2])
def test_workers(timed, workers):
    """The time to the same 100,000 evaluations, which one seed makes the same work."""

    def stop(progress):
        if progress.evaluations > 100_000:
            raise KeyboardInterrupt

    def run(workers):
        with pytest.raises(Interrupted) as caught:
            learn(examples, seed=1, workers=workers, progress=stop)
        return caught.value.result.grammar, caught.value.result.evaluations

    examples = task_of(Path(__file__).parent / "languages/frontier/pascal.cfg").train
    assert timed("100,000 evaluations", lambda: run(workers), rounds=1) == run(4)
