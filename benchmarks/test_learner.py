"""The default learner on each language of `languages/`, from examples drawn here. `-k` picks a tier."""

from pathlib import Path

import pytest

from gramga import Grammar, learn, recognize
from gramga.experiments import Task

EXAMPLES = {"syntax": 256, "frontier": 1024}
TARGETS = sorted(Path(__file__).parent.glob("languages/*/*.cfg"))


@pytest.mark.parametrize("path", TARGETS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_learn(timed, benchmark, path):
    tier, target = path.parent.name, Grammar.from_text(path.read_text())
    task = Task.from_grammar(path.stem, target, EXAMPLES.get(tier, 128))
    limit = 60 if tier == "frontier" else 10
    grammar = timed(f"learn: {tier}", lambda: learn(task.train, seed=1, time_limit=limit), rounds=1).grammar
    precision, recall = (
        recognize(a, b.sample(1000, seed=1)).accepted.mean() for a, b in ((target, grammar), (grammar, target))
    )
    benchmark.stats.name += f" precision {precision:.3f} recall {recall:.3f}"
    assert recall > 0
