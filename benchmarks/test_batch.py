"""What a search asks: many small grammars against the same 200 short strings, which both sides have packed."""

import random
from functools import cache

import numpy as np
import pytest
from contestants import CONTESTANTS, WAYS, as_guidance, in_one_way
from peers import Guidance

from gramga import Grammar, recognize
from gramga.experiments import loads

GRAMMARS = 1000
LOADS = pytest.mark.parametrize("load", ["random", "evolved"])
EXAMPLES = loads.search_examples(random.Random(1))
TEXTS = [EXAMPLES.text(index) for index in range(len(EXAMPLES))]


@cache
def grammars_of(load):
    rng = random.Random(2)
    return loads.random_grammars(rng, GRAMMARS) if load == "random" else loads.evolved_grammars(rng, GRAMMARS, EXAMPLES)


@LOADS
@WAYS
@pytest.mark.parametrize("name", ["gramga", "llguidance"])
def test_many_grammars(timed, load, way, name):
    guidance = Guidance(TEXTS)
    write, build, judge = {
        "gramga": (str, Grammar.from_text, lambda built: recognize(built, EXAMPLES).accepted),
        "llguidance": (as_guidance, guidance.build, lambda built: list(map(guidance.judge, built))),
    }[name]
    sources = list(map(write, grammars_of(load)))
    call = in_one_way(way, lambda: list(map(build, sources)), judge)
    verdicts = timed(f"{GRAMMARS} {load} grammars, 200 strings, {way}", *call, rounds=3)
    assert np.array_equal(verdicts, [list(map(grammar.accepts, TEXTS)) for grammar in grammars_of(load)])


@LOADS
@WAYS
@pytest.mark.parametrize("name", ["gramga", "lark-earley", "nltk"])
def test_on_a_load_that_python_parsers_can_finish(timed, load, way, name):
    grammars, texts = [grammar.simplify() for grammar in grammars_of(load)[:5]], sorted(TEXTS, key=len)[:20]
    write, build = CONTESTANTS[name]
    sources = list(map(write, grammars))
    call = in_one_way(way, lambda: list(map(build, sources)), lambda built: [list(map(f, texts)) for f in built])
    verdicts = timed(f"5 {load} grammars, 20 strings, one by one, {way}", *call, rounds=3)
    assert verdicts == recognize(grammars, texts).accepted.tolist()
