"""Large populations, large corpora, and a second core."""

import json
import random
import subprocess
import sys

import pytest

import gramga
from gramga.experiments import GeneticSolver, lankhorst_tasks, loads, run_study, statistics
from gramga.teachers import Validator

ENCODING = gramga.IntervalEncoding("ab", 3, 8, 3)
EXAMPLES = loads.search_examples(random.Random(1))
JSON = gramga.Grammar.from_text(loads.JSON)


@pytest.fixture(scope="module")
def million():
    return gramga.GeneticAlgorithm(EXAMPLES, ENCODING, 1_000_000, seed=1)


def test_generation(timed, million):
    timed("a million individuals", million.step, rounds=1)
    before, after = million.history
    assert after.best >= before.best and after.mean > before.mean


@pytest.mark.parametrize("workers", [1, 2])
def test_evaluation(timed, million, workers):
    def call():
        return gramga.evaluate(million.population, EXAMPLES, encoding=ENCODING, workers=workers)

    assert (timed("a million individuals", call, rounds=2) == million.scores).all()


def test_memory(timed, benchmark):
    script = (
        "import gramga as g, random; from gramga.experiments.loads import search_examples\n"
        "ga = g.GeneticAlgorithm(search_examples(random.Random(1)), g.IntervalEncoding('ab', 3, 8, 3), 10**6)\n"
        "ga.step(); print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    peak = int(
        timed("a million individuals", lambda: subprocess.check_output([sys.executable, "-c", script]), rounds=1)
    )
    benchmark.stats.name += f" peak {peak // 1024} MB"
    assert 11 < peak // 1024 < 500  # MB; the chromosomes alone take 11


@pytest.mark.parametrize("count", [1000, 100_000])
def test_corpus(timed, benchmark, count):
    examples = gramga.Examples(JSON.sample(count // 2, seed=1), JSON.near_misses(count // 2, seed=2))
    result = timed("learn JSON", lambda: gramga.learn(examples, seed=1), rounds=1)
    benchmark.stats.name += f" {result.evaluations:,} evaluations"
    assert result.errors == 0


@pytest.mark.parametrize(
    "method", ["lankhorst", "vega", "educational-value", "dynamic-subsets", "coevolution", "bucket-brigade"]
)
def test_extension(timed, benchmark, method):
    plan = {method: GeneticSolver(method, generations=300)}, lankhorst_tasks()[7:10], 5
    rows = timed("Lankhorst's extensions", lambda: run_study(*plan), rounds=1)
    assert not any(row["error"] for row in rows)
    right = sum(sum(statistics.samples(rows, column)[method]) for column in ("test_positive", "test_negative")) / 10
    benchmark.stats.name += f" solved {sum(row['solved'] for row in rows)}/15, test accuracy {right:.3f}"
    assert right > (0.7 if method == "bucket-brigade" else 0.9)  # a guess gets 0.5


def json_value(rng, depth):
    if not depth or rng.random() < 0.2:
        return rng.choice([rng.randrange(1000), rng.random(), f"text {rng.randrange(1000)}", True, False, None])
    items = [json_value(rng, depth - 1) for _ in range(rng.randint(0, 4))]
    return items if rng.random() < 0.5 else {f"key{k}": item for k, item in enumerate(items)}


@pytest.mark.parametrize(("count", "values"), [(200, 10), (2000, 10), (200, 100)])
def test_taught(timed, benchmark, count, values):
    rng, teacher = random.Random(1), Validator("json:loads")
    files = [json.dumps([json_value(rng, 3) for _ in range(values)], indent=1) for _ in range(count + 50)]
    result = timed("learn JSON files", lambda: gramga.learn(files[50:], teacher=teacher, seed=1), rounds=1)
    benchmark.stats.name += f" {sum(map(len, files)) // len(files):,} characters each, {result.queries:,} questions"
    assert all(map(result.grammar.accepts, files)) and result.precision > 0.99
