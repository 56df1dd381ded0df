"""A log's templates, learned from a random half of its lines, beside drain3.

GRAMGA_LOGS names a folder of `.log` files, such as the 2,000-line ones of logpai/loghub. Run with -s for the shares.
"""

import os
import random
from pathlib import Path
from statistics import mean

import pytest
from drain3 import TemplateMiner
from drain3.template_miner_config import TemplateMinerConfig

from gramga import learn

LOGS = sorted(Path(os.environ["GRAMGA_LOGS"]).rglob("*.log")) if "GRAMGA_LOGS" in os.environ else []


def by_gramga(lines, seed):
    return learn(lines, seed=seed).grammar.accepts


def by_drain3(lines, _):
    miner = TemplateMiner(config=TemplateMinerConfig())
    for line in lines:
        miner.add_log_message(line)
    return lambda line: miner.match(line, "fallback") is not None


def without_a_word(line, rng):
    words = line.split(" ")
    del words[rng.choice([at for at, word in enumerate(words) if word])]
    return " ".join(words)


@pytest.mark.parametrize("learner", [by_gramga, by_drain3])
@pytest.mark.parametrize("seed", [1, 2, 3])
@pytest.mark.parametrize("log", LOGS, ids=lambda log: log.stem)
def test_templates(timed, benchmark, log, seed, learner):
    lines, rng = log.read_text().splitlines(), random.Random(seed)
    rng.shuffle(lines)
    known, unseen = lines[::2], lines[1::2]
    broken = {without_a_word(line, rng) for line in unseen}.difference(lines)
    accepts = timed(f"{log.stem} {seed}", lambda: learner(known, seed), rounds=3)
    benchmark.extra_info |= {"recall": mean(map(accepts, unseen)), "refusal": 1 - mean(map(accepts, broken))}
    print(log.stem, seed, learner.__name__, benchmark.extra_info)
