"""The default learner on the languages of `languages/`, from examples drawn here. `-k` picks a tier or a part."""

from dataclasses import replace
from functools import cache
from pathlib import Path
from statistics import geometric_mean

import pytest

from gramga import Grammar, Interrupted, learn, recognize
from gramga.experiments import Task
from gramga.learner.evolve.settings import SETTINGS
from gramga.learner.method import DefaultSearch
from gramga.search import Sample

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


PARTS = {
    "nothing": {},
    "weights": {"insistence": 0},
    "overgeneration": {"strictness": (1e-6, 1e-6)},
    "polishing": {"polishing": False},
    "pruning": {"pruning": False},
    **{move: {"moves": tuple(other for other in SETTINGS.moves if other != move)} for move in SETTINGS.moves},
}
MOST_WORK = 300_000_000  # of the recogniser's steps: under a second, so that a slower search shows


def work_to_find(task, seed, settings):
    """Until the champion has the target's language; None past `MOST_WORK`."""
    search = DefaultSearch(Sample.of(task.train), None, seed=seed, max_errors=None, start=None, settings=settings)
    judged = None
    while not search.step(lambda job, *columns: list(map(job, *columns))):
        islands = search.learner.search
        is_new, judged = islands.champion != judged, islands.champion
        if is_new and not judged.errors and min(precision_and_recall(search.best(), task)) == 1:
            return islands.work
        if islands.work > MOST_WORK:
            break
    return None


@pytest.mark.parametrize("part", PARTS)
def test_without(timed, benchmark, part):
    settings = replace(SETTINGS, **PARTS[part])

    def run():
        return [work_to_find(task_of(path), seed, settings) for path in TARGETS for seed in (1, 2, 3)]

    works = timed("the learner without a part", run, rounds=1)
    found, mean = len(works) - works.count(None), geometric_mean(2 * MOST_WORK if w is None else w + 1 for w in works)
    benchmark.stats.name += f" {found} of {len(works)} found, in {mean / 1e6:.0f} million steps"
    assert found >= (0.7 if part == "nothing" else 0.4) * len(works)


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
