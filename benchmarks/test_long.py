"""One long string. A peer is left out of a load that it cannot take, or that takes it minutes."""

import random

import pytest
from contestants import CONTESTANTS, WAYS, in_one_way

from gramga import Grammar
from gramga.experiments.loads import LONG_LOADS

COMPILED = ["gramga", "kbnf", "llguidance", "xgrammar"]
ENTRANTS = {
    "json": [*COMPILED, "lark-lalr"],
    "arithmetic": [*COMPILED, "lark-lalr"],
    "right-recursion": ["gramga", "kbnf", "xgrammar", "lark-lalr"],
    "palindrome": [*COMPILED, "lark-earley", "nltk"],
    "ambiguous-200": COMPILED,
    "ambiguous-1000": ["gramga", "llguidance"],
}


@WAYS
@pytest.mark.parametrize(("load", "name"), [(load, name) for load, names in ENTRANTS.items() for name in names])
def test_long_input(timed, load, name, way):
    grammar, make_text, length = LONG_LOADS[load]
    (write, build), rng = CONTESTANTS[name], random.Random(1)
    source, short, text = write(Grammar.from_text(grammar)), make_text(10, rng), make_text(length, rng)
    assert build(source)(short)
    assert not build(source)(short[:-1] + "b" * (short[-1] != "b"))
    slow = name in ("lark-lalr", "lark-earley", "nltk") or (name != "gramga" and load == "ambiguous-1000")
    call = in_one_way(way, lambda: build(source), lambda accepts: accepts(text))
    assert timed(f"{load}, {len(text):,} symbols, {way}", *call, rounds=1 if slow else 5)


@pytest.mark.parametrize("length", [1_000_000, 10_000_000])
@pytest.mark.parametrize("load", ["json", "arithmetic", "right-recursion"])
def test_ten_times_the_input(timed, load, length):
    source, make_text, _ = LONG_LOADS[load]
    grammar, text = Grammar.from_text(source), make_text(length, random.Random(1))
    assert timed(f"growth: {load}", lambda: grammar.accepts(text))
