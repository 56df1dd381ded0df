"""One long string. A peer is left out of a load that it cannot take, or that takes it minutes."""

import random

import pytest
from contestants import CONTESTANTS

from gramga import Grammar
from gramga.experiments.loads import LONG_LOADS

COMPILED = ["gramga", "kbnf", "llguidance", "xgrammar"]
ENTRANTS = {
    "json": [*COMPILED, "lark-lalr"],
    "arithmetic": [*COMPILED, "lark-lalr"],
    "right-recursion": ["gramga", "kbnf", "xgrammar", "lark-lalr"],
    "palindrome": [*COMPILED, "lark-earley", "nltk"],
    "ambiguous-200": COMPILED,
    "ambiguous-1000": ["gramga", "llguidance", "xgrammar"],
}


@pytest.mark.parametrize(("load", "name"), [(load, name) for load, names in ENTRANTS.items() for name in names])
def test_long_input(timed, load, name):
    if name == "xgrammar":
        pytest.importorskip("xgrammar")
    source, make_text, length = LONG_LOADS[load]
    accepts, rng = CONTESTANTS[name](Grammar.from_text(source)), random.Random(1)
    short, text = make_text(10, rng), make_text(length, rng)
    assert accepts(short)
    assert not accepts(short[:-1] + "b" * (short[-1] != "b"))
    slow = name in ("lark-lalr", "lark-earley", "nltk") or (name != "gramga" and load == "ambiguous-1000")
    assert timed(f"{load}, {len(text):,} symbols", lambda: accepts(text), rounds=1 if slow else 5)


@pytest.mark.parametrize("length", [1_000_000, 10_000_000])
@pytest.mark.parametrize("load", ["json", "arithmetic", "right-recursion"])
def test_ten_times_the_input(timed, load, length):
    source, make_text, _ = LONG_LOADS[load]
    grammar, text = Grammar.from_text(source), make_text(length, random.Random(1))
    assert timed(f"growth: {load}", lambda: grammar.accepts(text))
