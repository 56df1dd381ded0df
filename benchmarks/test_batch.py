"""What a search asks: many small grammars against the same 200 short strings."""

import random
from functools import cache

import pytest
from contestants import CONTESTANTS, as_guidance
from peers import Guidance

from gramga import Examples, Grammar, evaluate, recognize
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
def test_gramga(timed, load):
    def fresh():  # so that every round is a first call
        return [Grammar(grammar.rules) for grammar in grammars_of(load)], Examples(EXAMPLES.positive, EXAMPLES.negative)

    assert timed(f"{GRAMMARS} {load} grammars, 200 strings", evaluate, fresh).any()


@LOADS
def test_llguidance(timed, load):
    guidance, compiled = Guidance(TEXTS), [as_guidance(grammar) for grammar in grammars_of(load)]
    verdicts = timed(f"{GRAMMARS} {load} grammars, 200 strings", lambda: list(map(guidance.judge, compiled)), rounds=2)
    assert verdicts == recognize(grammars_of(load), TEXTS).accepted.tolist()


@LOADS
@pytest.mark.parametrize("name", ["gramga", "lark-earley", "nltk"])
def test_on_a_load_that_python_parsers_can_finish(timed, load, name):
    grammars, texts = [grammar.simplify() for grammar in grammars_of(load)[:5]], sorted(TEXTS, key=len)[:20]
    parsers = [CONTESTANTS[name](grammar) for grammar in grammars]
    verdicts = timed(
        f"5 {load} grammars, 20 strings, one by one", lambda: [list(map(p, texts)) for p in parsers], rounds=1
    )
    assert verdicts == recognize(grammars, texts).accepted.tolist()
